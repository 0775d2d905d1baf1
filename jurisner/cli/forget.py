from typing import Annotated

from typer import Argument, Option

from jurisner.cli import common


def forget(
    ids: Annotated[list[str], Argument(metavar="ID...", help="As `search` shows them.")],
    store: common.StoreFolder,
    abandon: Annotated[
        list[str] | None, Option(metavar="URL", help="An old index that no longer exists.")
    ] = None,
) -> None:
    """Remove rulings from the store and every index, and keep them out.

    \b
    jurisner forget ficticio-03 --store demo-store
    """
    from jurisner.pipelines import forgetting

    removed = forgetting.forget(ids, store=store, abandon=abandon or ())
    for copy in sorted(set(removed) - set(ids)):
        print(common.one_line(f"Also removed {copy}, which had the same text."))
    print(f"Forgot {len({*removed, *ids}):,}.")
