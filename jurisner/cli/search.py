from typing import Annotated

from typer import Option

from jurisner.cli.filters import Filters, Format, Index, StoreOrNone, Words, with_filters


@with_filters
def search(
    *,
    text: Words = None,
    store: StoreOrNone = None,
    index: Index = None,
    filters: Filters,
    limit: Annotated[int, Option(min=1, help="Most hits to show.")] = 10,
    everything: Annotated[bool, Option("--all", help="Every hit, newest first.")] = False,
    output_format: Format = "table",
) -> None:
    """Find rulings by words, citations, entities, court and date.

    \b
    jurisner search '"dano moral" voo' --store store
    jurisner search --store store --cites "art. 5º, LV, da CF" --from 2023-01-01
    """
    from jurisner.cli.hits import show_hits
    from jurisner.cli.output import WRITERS
    from jurisner.indexing import searching

    query = filters.query(text)
    results = searching.search(query, store=store, index=index, limit=None if everything else limit)
    if output_format == "table":
        show_hits(results)
    else:
        WRITERS[output_format](map(vars, results), searching.HIT_COLUMNS)
