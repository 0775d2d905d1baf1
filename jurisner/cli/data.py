from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from jurisner.cli import common
from jurisner.cli.field_options import with_fields
from jurisner.errors import UsageError
from jurisner.sources.field_names import FieldChoices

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
    file: Annotated[Path, Argument(help="CoNLL, spans, HAREM, Label Studio or doccano.")],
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

    examples = conversion.convert(
        file, out=out, to=to, scheme=scheme, merge=_renaming(merge), drop=drop or ()
    )
    entities = sum(len(example.spans) for example in examples)
    print(f"Wrote {len(examples):,} texts with {entities:,} entities to {out}.")


@data.command()
def stats(
    corpora: Annotated[list[Path], Argument(help="The training corpus first.")],
    tokenizer: Annotated[str, Option(help="A model folder, checkpoint or hub name.")] = "bundled",
    plots: Annotated[Path | None, Option(help="A folder for plots.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Count texts, words, labels and pieces, and the overlap with the first corpus.

    \b
    jurisner data stats train.jsonl dev.jsonl test.jsonl --plots plots
    """
    from jurisner.training.corpus_facts import describe

    facts = {
        name: vars(own) for name, own in describe(corpora, tokenizer=tokenizer, plots=plots).items()
    }
    if as_json:
        common.print_json(facts)
        return
    rows: dict[str, dict[str, object]] = {"": {name: name for name in facts}}
    for corpus, own in facts.items():
        for fact, value in own.items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            for part, number in parts:
                rows.setdefault(f"{fact.replace('_', ' ')} {part}", {})[corpus] = number
    for title, cells in rows.items():
        shown = ("-" if cells.get(name) is None else cells[name] for name in facts)
        print(common.harmless(f"{title:<28}{''.join(f'{cell!s:>16}' for cell in shown)}"))


@data.command()
def split(
    corpora: list[Path],
    out: Annotated[Path, Option(help="A folder for train, dev and test.")],
    seed: int = 0,
) -> None:
    """Pool corpora and cut them 70/10/20 by text, with each label shared alike.

    \b
    jurisner data split all.jsonl --out splits
    """
    from jurisner.training.splitting import resplit

    for path, count in resplit(corpora, out=out, seed=seed).items():
        print(f"{path}: {count:,} texts")


@data.command()
@with_fields
def weak_label(
    *,
    documents: Annotated[list[str], Argument(help="As `run` reads them.")],
    values: Annotated[Path, Option(help="A CSV with `id` and a column for each label.")],
    out: Annotated[Path, Option(help="A folder for the splits and the report.")],
    supertype: Annotated[
        list[str] | None, Option(metavar="TYPE[,TYPE]=SUPER", help="For a selective scenario.")
    ] = None,
    fields: FieldChoices,
    seed: int = 0,
) -> None:
    """Make a corpus by finding each document's known values in its text.

    \b
    jurisner data weak-label petitions/ --values seizures.csv --out corpus
    """
    from jurisner.training import weak_labels

    done = weak_labels.weak_label(
        documents, values=values, out=out, fields=fields, supertypes=_renaming(supertype), seed=seed
    )
    print(f"Wrote {done.documents:,} documents with {done.entities:,} entities to {out}.")
    print(f"{done.not_found:,} of {done.values:,} values were not found: see not-found.csv there.")


@data.command()
def sample(
    store: common.StoreFolder,
    out: Annotated[Path, Option(help="The JSON file to import into Label Studio.")],
    count: Annotated[int, Option(min=1, help="Passages to choose.")] = 100,
) -> None:
    """Write the passages that the model is least sure of, pre-labelled, for correction.

    \b
    jurisner data sample --store store --out tasks.json
    """
    from jurisner.training.doubts import sample_doubts

    print(f"Wrote {sample_doubts(store=store, out=out, count=count):,} tasks to {out}.")


def _renaming(rules: list[str] | None) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for rule in rules or ():
        old, _, new = rule.partition("=")
        if not (old.strip() and new.strip()):
            raise UsageError(f"{rule!r} is not OLD=NEW, as in PER=PESSOA.")
        renamed |= dict.fromkeys(map(str.strip, old.split(",")), new.strip())
    return renamed
