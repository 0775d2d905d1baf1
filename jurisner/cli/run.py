from dataclasses import asdict
from itertools import takewhile
from typing import Annotated

from typer import Argument, Exit, Option

from jurisner.cli import common
from jurisner.cli.field_options import with_fields
from jurisner.errors import UsageError
from jurisner.sources.field_names import FieldChoices
from jurisner.store.reports import RunReport


@with_fields
def run(
    *,
    inputs: Annotated[
        list[str], Argument(help="Files, folders or globs. Beam's options go last, after --.")
    ],
    store: common.StoreFolder,
    index: common.IndexToWrite = None,
    model: Annotated[
        str | None,
        Option(metavar="DIR", help="A model folder, or bundled.  [default: the store's last]"),
    ] = None,
    device: common.Device = "auto",
    workers: common.Workers = None,
    replace: Annotated[
        bool, Option("--replace", help="Let other text under a stored id always replace it.")
    ] = False,
    prune: Annotated[
        bool, Option("--prune", help="Remove the documents that have left the input.")
    ] = False,
    fields: FieldChoices,
    show_cpf: common.ShowCpf = False,
    shards: common.Shards = None,
    replicas: common.Replicas = None,
    as_json: common.AsJson = False,
) -> None:
    """Tag what is new, store it as Parquet and index it.

    \b
    jurisner run rulings/ --store store
    jurisner run "2024/*.jsonl.gz" --store store --index http://localhost:9200/rulings
    """
    from jurisner.pipelines import batch_run

    paths = list(takewhile(lambda given: not given.startswith("-"), inputs))
    beam_options = inputs[len(paths) :]
    if not paths or "-" in beam_options:
        raise UsageError("Give files, folders or globs to run on. Only `tag` reads standard input.")
    report = batch_run.run(
        paths,
        store=store,
        index=index,
        model=model,
        device=device,
        workers=workers,
        replace=replace,
        prune=prune,
        **vars(fields),
        show_cpf=show_cpf,
        shards=shards,
        replicas=replicas,
        beam_options=beam_options,
    )
    _list_problems(report)
    if as_json:
        common.print_json(asdict(report))
    else:
        show_report(report)
    if report.failed:
        raise Exit(common.SOME_INPUTS_FAILED)


def show_report(report: RunReport) -> None:
    print(
        f"{report.processed:,} processed, {report.unchanged:,} unchanged, "
        f"{report.skipped:,} skipped, {report.failed:,} failed."
    )
    for reason, count in report.skip_reasons.items():
        print(f"Skipped {count:,}: {reason}.")
    if report.replaced:
        print(f"{report.replaced:,} replaced an earlier version.")
    if report.removed:
        print(f"{report.removed:,} were removed, as sealed or pruned.")
    if report.clashes:
        print(f"{report.clashes:,} had the id of another document, and were kept as ID~HASH.")
    print(f"{report.words:,} words in {report.seconds:.1f} s on {report.device}.")
    if report.citations:
        share = report.resolved / report.citations
        print(f"{share:.1%} of {report.citations:,} citations were resolved to keys.")
    print(f"The store holds {report.stored:,} documents.")
    print(f"Model: {report.model}. Index: {report.index}.")


def _list_problems(report: RunReport) -> None:
    for kind, problems in (("Warning for", report.warnings), ("Failed", report.failures)):
        for problem in problems:
            common.tell(f"{kind} {problem['source']}: {problem['reason']}", "warning")
    if report.problems_file:
        common.tell(f"All failures and warnings are in {report.problems_file}")
