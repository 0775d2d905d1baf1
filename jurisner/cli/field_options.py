"""The options that say how records are read."""

from typing import Annotated

from typer import Option

from jurisner.cli.groups import option_group
from jurisner.sources.field_names import FieldChoices

_BY_NAME = "  [default: found by name]"

with_fields = option_group(
    "fields",
    FieldChoices(),
    {
        "text_field": Annotated[
            list[str] | None, Option(help=f"The text's field; repeat to join several.{_BY_NAME}")
        ],
        "id_field": Annotated[str | None, Option(help=f"The id's field.{_BY_NAME}")],
        "court_field": Annotated[str | None, Option(help=f"The court's field.{_BY_NAME}")],
        "date_field": Annotated[str | None, Option(help=f"The date's field.{_BY_NAME}")],
        "include_sealed": Annotated[
            bool, Option("--include-sealed", help="Also read records that are flagged as sealed.")
        ],
    },
)
