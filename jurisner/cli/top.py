from itertools import groupby
from typing import Annotated, Literal

from typer import Argument, Option

from jurisner.cli import common
from jurisner.cli.filters import Filters, Format, Index, StoreOrNone, Words, with_filters


@with_filters
def top(
    *,
    label: Annotated[
        str, Argument(help="A label, or provisions, articles, laws, precedents, people or bodies.")
    ],
    text: Words = None,
    store: StoreOrNone = None,
    index: Index = None,
    filters: Filters,
    by: Annotated[
        Literal["year", "month", "court"] | None, Option(help="Rank within each.")
    ] = None,
    limit: Annotated[int, Option(min=1, help="Rows in each ranking.")] = 10,
    output_format: Format = "table",
) -> None:
    """Rank what rulings cite, by the number of rulings.

    \b
    jurisner top laws --store store --by year
    jurisner top JURISPRUDENCIA --store store --cites "art. 14 do CDC"
    """
    from jurisner.cli.output import WRITERS
    from jurisner.indexing import ranking

    rows = ranking.top(label, filters.query(text), store=store, index=index, by=by, limit=limit)
    if output_format != "table":
        columns = [*([by] if by else []), "key", "name", "documents"]
        named = ({str(by): row.group} | vars(row) for row in rows)
        WRITERS[output_format](({name: row[name] for name in columns} for row in named), columns)
        return
    for group, members in groupby(rows, lambda row: row.group):
        if group:
            print(common.one_line(f"{by} {group}"))
        for row in members:
            print(f"{row.documents:9,}  {common.one_line(row.name)}")
    if not rows:
        common.tell("The matching rulings have none.")
