"""Show search hits on a terminal."""

import typer

from jurisner.cli import common
from jurisner.indexing.searching import Hit, Results


def show_hits(results: Results) -> None:
    shown = 0
    for hit in results:
        shown += 1
        heading = "  ".join(str(part) for part in (hit.id, hit.court, hit.date, hit.source) if part)
        typer.secho(common.one_line(heading), bold=True)
        typer.echo(f"    {_highlighted(hit)}\n")
    common.tell(f"{shown:,} of {results.total:,} matching rulings shown.")


def _highlighted(hit: Hit) -> str:
    """Brackets as well as colour, which a pipe or a file loses."""
    snippet = common.harmless(hit.snippet)
    for start, end in reversed(hit.highlights):
        marked = typer.style(f"«{snippet[start:end]}»", fg="yellow", bold=True)
        snippet = snippet[:start] + marked + snippet[end:]
    return snippet
