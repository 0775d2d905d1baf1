from typing import Annotated

from typer import Option

from jurisner.cli.filters import Index, StoreOrNone


def serve(
    store: StoreOrNone = None,
    index: Index = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, Option(help="Any but loopback needs JURISNER_TOKEN.")] = "127.0.0.1",
    people: Annotated[
        bool, Option("--people", help="Show people in suggestions and facets.")
    ] = False,
) -> None:
    """Serve the search page at / and the API under /api.

    \b
    jurisner serve --store store
    """
    from jurisner.web import app

    app.serve(store=store, index=index, host=host, port=port, people=people)
