"""The options that choose rulings, for `search` and `top`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from jurisner.cli import common
from jurisner.cli.groups import option_group

if TYPE_CHECKING:
    from jurisner.indexing.query import Query

Words = Annotated[
    list[str] | None, Argument(help='Words that must all occur; "double quotes" make a phrase.')
]
StoreOrNone = Annotated[str | None, Option(metavar="DIR", help="The store; not needed with a URL.")]
Index = Annotated[
    str | None, Option(help="embedded or a server's URL.  [default: the store's last]")
]
Format = Annotated[
    Literal["table", "jsonl", "csv", "parquet"], Option("--format", help="How to print rows.")
]


@dataclass(frozen=True)
class Filters:
    cites: Sequence[str] | None = None
    entity: Sequence[str] | None = None
    where: Sequence[str] | None = None
    court: str | None = None
    date_from: str | None = None
    date_to: str | None = None

    def query(self, words: Sequence[str] | None) -> "Query":
        from jurisner.indexing.query import Entity, Query, parse_day, parse_where

        query = Query(
            " ".join(words or []),
            [Entity.parse(written) for written in self.entity or []],
            self.court,
            parse_day("--from", self.date_from),
            parse_day("--to", self.date_to),
            self.cites or (),
            parse_where(self.where or ()),
        )
        if query.keys:
            from jurisner.citations.wording import name_of

            common.tell(f"Citing: {'; '.join(map(name_of, query.keys))}")
        return query


with_filters = option_group(
    "filters",
    Filters(),
    {
        "cites": Annotated[
            list[str] | None, Option(metavar="CITATION", help="As typed, or a key; repeatable.")
        ],
        "entity": Annotated[
            list[str] | None,
            Option(metavar="LABEL[:TEXT]", help="A mention to require; repeatable."),
        ],
        "where": Annotated[
            list[str] | None, Option(metavar="FIELD=VALUE", help="Of the metadata; repeatable.")
        ],
        "court": Annotated[str | None, Option(help="Only this court.")],
        "date_from": Annotated[
            str | None, Option("--from", metavar="DATE", help="YYYY-MM-DD or DD/MM/YYYY, included.")
        ],
        "date_to": Annotated[
            str | None, Option("--to", metavar="DATE", help="Last day, included.")
        ],
    },
)
