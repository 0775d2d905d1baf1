from typing import Annotated

from typer import Argument, Option

from jurisner.cli import common
from jurisner.cli.filters import Index, StoreOrNone


def show(
    document_id: Annotated[str, Argument(metavar="ID", help="A ruling's id.")],
    store: StoreOrNone = None,
    index: Index = None,
    limit: Annotated[int, Option(min=1, help="Most citing rulings to show.")] = 10,
    everything: Annotated[bool, Option("--all", help="Every citing ruling.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Show what a ruling cites, and which rulings cite it.

    \b
    jurisner show ficticio-02 --store demo-store
    """
    from jurisner.citations.wording import name_of
    from jurisner.cli.hits import show_hits
    from jurisner.indexing.rulings import ruling

    found = ruling(document_id, store=store, index=index, limit=None if everything else limit)
    if as_json:
        common.print_json(found.to_dict())
        return
    numbers = "; ".join(map(name_of, found.own_keys)) or "not found"
    print(common.one_line(f"{found.document.id}. Own number: {numbers}."))
    print("\nCites:")
    for citation in found.cites:
        print(f"{citation.mentions:5,}  {citation.name}")
    print("\nCited by:", flush=True)
    show_hits(found.cited_by)
