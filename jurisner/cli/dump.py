from typing import Annotated, Literal

from typer import Argument, Option

from jurisner.cli import common


def dump(
    what: Annotated[Literal["documents", "mentions", "citations"], Argument()],
    store: common.StoreFolder,
    output_format: Annotated[
        Literal["jsonl", "csv", "parquet"], Option("--format", help="How to print rows.")
    ] = "jsonl",
    show_cpf: common.ShowCpf = False,
) -> None:
    """Print all of a store as flat rows.

    \b
    jurisner dump citations --store store --format csv > citations.csv
    """
    from jurisner.cli.output import WRITERS
    from jurisner.indexing import dumping

    rows = dumping.dump(what, store=store, show_cpf=show_cpf)
    WRITERS[output_format](rows, dumping.COLUMNS[what])
