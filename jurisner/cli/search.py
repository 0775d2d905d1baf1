import datetime
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from jurisner.errors import UsageError


def search(
    text: Annotated[
        list[str] | None, Argument(help='Words that must all occur; "double quotes" make a phrase.')
    ] = None,
    store: Annotated[Path | None, Option(help="The store; not needed with a URL.")] = None,
    index: Annotated[
        str | None, Option(help="embedded or a server's URL.  [default: the store's last]")
    ] = None,
    entity: Annotated[
        list[str] | None, Option(metavar="LABEL[:TEXT]", help="A mention to require; repeatable.")
    ] = None,
    court: Annotated[str | None, Option(help="Only this court.")] = None,
    date_from: Annotated[
        str | None, Option("--from", metavar="DATE", help="YYYY-MM-DD or DD/MM/YYYY, included.")
    ] = None,
    date_to: Annotated[
        str | None, Option("--to", metavar="DATE", help="Last day, included.")
    ] = None,
    limit: Annotated[int, Option(min=1, help="Most hits to show.")] = 10,
    everything: Annotated[bool, Option("--all", help="Every hit, newest first.")] = False,
    output_format: Annotated[
        Literal["table", "jsonl", "csv", "parquet"], Option("--format", help="How to print hits.")
    ] = "table",
) -> None:
    """Find rulings by words, phrases, entities, court and date.

    \b
    jurisner search '"dano moral" voo' --store store
    jurisner search --store store --entity "PESSOA:helena quaresma" --from 2023-01-01
    """
    from jurisner.cli.hits import WRITERS
    from jurisner.indexing import searching
    from jurisner.indexing.query import Entity, Query

    query = Query(
        " ".join(text or []),
        [Entity.parse(written) for written in entity or []],
        court,
        _day("--from", date_from),
        _day("--to", date_to),
    )
    results = searching.search(query, store=store, index=index, limit=None if everything else limit)
    WRITERS[output_format](results)


def _day(option: str, written: str | None) -> datetime.date | None:
    from jurisner.sources.dates import parse_date

    day = None if written is None else parse_date(written)
    if written is not None and day is None:
        raise UsageError(f"{option} {written!r} is not a date. Write 2023-12-31 or 31/12/2023.")
    return day
