import io
import sys
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Annotated, cast

from typer import Argument, Exit, Option

from jurisner.cli import common
from jurisner.cli.field_options import with_fields
from jurisner.documents import Document
from jurisner.sources.field_names import FieldChoices


@with_fields
def tag(
    *,
    inputs: Annotated[list[str], Argument(help="Files, folders or globs; - is standard input.")],
    as_json: common.AsJson = False,
    model: Annotated[
        str | None, Option(metavar="DIR", help="A model folder.  [default: bundled]")
    ] = None,
    device: common.Device = "auto",
    workers: common.Workers = None,
    fields: FieldChoices,
) -> None:
    """Show the entities in documents. Nothing is stored.

    \b
    jurisner tag ruling.txt
    echo "Súmula 7 do STJ" | jurisner tag - --json
    """
    from jurisner import annotating
    from jurisner.recognition.session import load_recognizer
    from jurisner.sources.outcomes import Failed, Read, Skipped
    from jurisner.sources.reader import Reader

    readers = [
        Reader([], fields).read_stream(cast(io.BufferedIOBase, sys.stdin.buffer))
        if is_stdin
        else iter(Reader(given, fields))
        for is_stdin, given in groupby(inputs, "-".__eq__)
    ]
    recognizer = load_recognizer(model, device=device, workers=workers)
    if device == "auto":
        common.tell(f"Tagging on {recognizer.network.device}.")
    failures = 0

    def documents() -> Iterator[Document]:
        nonlocal failures
        for outcome in chain(*readers):
            match outcome:
                case Read(document, _, warning):
                    if warning:
                        common.tell(f"Warning for {document.source}: {warning}")
                    yield document
                case Skipped(source, reason):
                    common.tell(f"Skipped {source}: {reason}")
                case Failed(source, reason):
                    failures += 1
                    common.tell(f"Failed {source}: {reason}")

    for document in annotating.tag(documents(), model=recognizer):
        if as_json:
            common.print_json(document.to_dict())
        else:
            _show(document)
    if failures:
        raise Exit(common.SOME_INPUTS_FAILED)


def _show(document: Document) -> None:
    print(common.one_line(f"{document.source} ({document.id}): {len(document.mentions)} mentions"))
    for mention in document.mentions:
        place = f"{f'p. {mention.page}, ' if mention.page else ''}{mention.start}:{mention.end}"
        line = (
            f"{place:>15}  {mention.label:<15} {mention.score:.2f}  {common.one_line(mention.text)}"
        )
        if mention.label in ("LEGISLACAO", "JURISPRUDENCIA") and mention.keys:
            line += f"  [{'own number: ' * mention.own}{' '.join(mention.keys)}]"
        print(line)
