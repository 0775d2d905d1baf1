"""A whole run: plan, tag, commit and index, wave by wave."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path

from jurisner.citations.knowledge import grammar_fingerprint
from jurisner.indexing.backend import Sharding, check_target
from jurisner.pipelines.engine import Engine
from jurisner.pipelines.index_update import IndexUpdater
from jurisner.pipelines.model_copies import open_model, share_model
from jurisner.pipelines.planning import Planner
from jurisner.pipelines.pruning import departed, refuse_doubtful_input
from jurisner.pipelines.rekeying import refresh_keys
from jurisner.pipelines.tagging import TagShard
from jurisner.pipelines.walking import InputWalk
from jurisner.pipelines.waves import WaveWork
from jurisner.progress import log
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.reader import Reader
from jurisner.store.layout import NO_INDEX, Store, StoreSettings
from jurisner.store.ledger import Ledger
from jurisner.store.reports import RunLog, RunReport
from jurisner.store.writer import open_writer


def run(
    inputs: Iterable[str | Path] | str | Path,
    *,
    store: str | Path,
    index: str | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    workers: int | None = None,
    replace: bool = False,
    prune: bool = False,
    text_field: Sequence[str] | str | None = None,
    id_field: str | None = None,
    court_field: str | None = None,
    date_field: str | None = None,
    include_sealed: bool = False,
    show_cpf: bool = False,
    shards: int | None = None,
    replicas: int | None = None,
    beam_options: Sequence[str] = (),
) -> RunReport:
    """Tag what is new in `inputs`, store it and index it.

    `index` and `model` default to what the store last used. Inputs that fail are in the report;
    anything that stops the run raises a `JurisnerError`, and the next run takes up the work.
    """
    started = time.monotonic()
    target = Store(store)
    choices = FieldChoices(text_field, id_field, court_field, date_field, include_sealed)
    reader = Reader(
        [inputs] if isinstance(inputs, str | Path) else inputs, choices, outside=target.path
    )
    if prune:
        refuse_doubtful_input(reader)
    last_used = target.settings() if target.exists() else StoreSettings()
    sharding = Sharding(shards, replicas)
    index = check_target(index or last_used.index, sharding, target)
    folder, model_place = open_model(model or last_used.model)
    engine = Engine(beam_options, scratch=target.staging, device=device)
    tag_shard = TagShard(model_place, folder.fingerprint, grammar_fingerprint(), device, workers)
    report = RunReport(device=device, model=folder.fingerprint, index=index)
    feeders = None
    if engine.is_local:  # otherwise only the workers need the device
        recognizer, feeders = tag_shard.load()
        report.device = recognizer.network.device
        log.info("Tagging on %s with model %s.", report.device, folder.fingerprint)

    with (
        open_writer(target, create=True) as writer,
        closing(Ledger(target)) as ledger,
        closing(reader),
        closing(engine),
        closing(feeders) if feeders else nullcontext(),
        RunLog(target, report, started) as run_log,
    ):
        refresh_keys(writer, engine)
        updater = None
        if index != NO_INDEX:
            updater = IndexUpdater(writer, index, engine, show_cpf=show_cpf, sharding=sharding)
        settings = target.settings()
        # A request lapses with its model, so an upgrade of the package never tags all again.
        retagging = model is not None or settings.retagging == folder.fingerprint
        writer.update_settings(
            index=index,
            model=model_place,
            labels=sorted({*settings.labels, *folder.labels}),
            retagging=folder.fingerprint if retagging else None,
        )
        if not engine.is_local:
            tag_shard = share_model(tag_shard, folder, target)
        number = settings.finished_runs + 1
        planner = Planner(
            writer.catalog,
            ledger,
            report,
            staging=target.staging,
            run=number,
            replace=replace,
            retagging=retagging,
        )
        walk = InputWalk(reader, planner, ledger, run_log)

        def removals() -> Iterator[None]:
            for document_id in departed(writer.catalog, ledger, reader.roots, walk.failed_paths):
                planner.remove(document_id)
                yield

        work = WaveWork(writer, ledger, planner, engine, tag_shard, report, updater)
        work.run(walk.steps(), "Tagging", reader.total_bytes, lambda: reader.bytes_read)
        if prune:
            work.run(removals(), "Pruning")
        if retagging:
            total = writer.catalog.count
            work.run(planner.retag_all(), "Tagging again", total, lambda: planner.retagged)
        writer.update_settings(finished_runs=number, retagging=None)
        writer.tidy()
        ledger.save()
        report.stored = writer.catalog.count()
        if updater:
            updater.finish(report.stored)
    return report
