import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from jurisner.cli import common
from jurisner.cli.run import show_report
from jurisner.cli.search import search
from jurisner.cli.top import top
from jurisner.errors import UsageError

_SAMPLE_ID_PREFIX = "ficticio-"
_TEXT = '"dano moral"'
_FILTERS = {"entity": "PESSOA:helena quaresma", "cites": "art. 5º, LV, da CF"}


def demo(
    store: Annotated[Path, Option(help="Where to keep the demo's store.")] = Path("demo-store"),
) -> None:
    """Run and search a bundled sample of fictional rulings.

    \b
    jurisner demo
    """
    from jurisner.pipelines.batch_run import run
    from jurisner.sample import SAMPLE

    if _holds_other_documents(store):
        raise UsageError(f"{store} holds real documents. Give the demo a --store of its own.")
    _show_command("run", str(SAMPLE), "--store", str(store))
    # On the CPU, so that the demo works before any CUDA library is installed.
    show_report(run(SAMPLE, store=store, index="embedded", device="cpu"))
    _show_command("search", _TEXT, "--store", str(store), "--limit", "3")
    search(text=[_TEXT], store=store, limit=3)
    for option, value in _FILTERS.items():
        _show_command("search", f"--{option}", value, "--store", str(store), "--limit", "3")
        search(store=store, limit=3, **{option: [value]})
    _show_command("top", "laws", "--store", str(store), "--limit", "5")
    top(label="laws", store=store, limit=5)


def _holds_other_documents(store: Path) -> bool:
    from jurisner.store.layout import Store
    from jurisner.store.parquet_files import ids_in

    return any(
        not document_id.startswith(_SAMPLE_ID_PREFIX)
        for file in Store(store).files()
        for document_id in ids_in(file)
    )


def _show_command(*arguments: str) -> None:
    print(f"\n$ jurisner {common.harmless(shlex.join(arguments))}", flush=True)
