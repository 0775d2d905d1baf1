from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from jurisner.errors import UsageError

data = Typer(no_args_is_help=True, rich_markup_mode=None, help="Get and prepare labelled corpora.")


@data.command()
def fetch(
    corpora: Annotated[
        list[str] | None, Argument(help="lener-br or harem.  [default: both]")
    ] = None,
    out: Annotated[Path, Option(help="Each corpus gets a folder in this one.")] = Path("data"),
    mirror: Annotated[
        str | None,
        Option(metavar="URL", help="Serves OWNER/REPOSITORY/COMMIT/PATH as GitHub does."),
    ] = None,
) -> None:
    """Download public corpora from their publishers, pinned and checksummed.

    \b
    jurisner data fetch lener-br --out data
    """
    from jurisner.training import downloads

    for path in downloads.fetch(corpora or list(downloads.CORPORA), out=out, mirror=mirror):
        print(path)


@data.command()
def convert(
    file: Annotated[Path, Argument(help="CoNLL, span JSONL or HAREM's JSON.")],
    out: Annotated[Path, Option(help="The file to write.")],
    to: Annotated[
        Literal["conll", "spans", "harem"] | None,
        Option(help="[default: spans for .jsonl, harem for .json, conll for .conll or .txt]"),
    ] = None,
    scheme: Annotated[
        Literal["iob1", "iob2", "io", "bioes"], Option(case_sensitive=False, help="CoNLL's tags.")
    ] = "iob2",
    merge: Annotated[
        list[str] | None, Option(metavar="OLD[,OLD]=NEW", help="Rename labels. Repeatable.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Leave a label out. Repeatable.")
    ] = None,
) -> None:
    """Write a corpus in another format, or with other labels.

    \b
    jurisner data convert train.conll --out train.jsonl --merge PER=PESSOA --drop VALOR
    """
    from jurisner.training import conversion

    renamed: dict[str, str] = {}
    for rule in merge or ():
        old, _, new = rule.partition("=")
        if not (old.strip() and new.strip()):
            raise UsageError(f"--merge {rule!r} is not OLD=NEW, as in --merge PER=PESSOA.")
        renamed |= dict.fromkeys(map(str.strip, old.split(",")), new.strip())
    examples = conversion.convert(
        file, out=out, to=to, scheme=scheme, merge=renamed, drop=drop or ()
    )
    entities = sum(len(example.spans) for example in examples)
    print(f"Wrote {len(examples):,} texts with {entities:,} entities to {out}.")
