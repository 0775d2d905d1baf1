"""A whole run: plan, tag, commit and index, wave by wave."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from jurisner.citations.knowledge import grammar_fingerprint
from jurisner.indexing.backend import Sharding, check_target
from jurisner.pipelines.engine import Engine
from jurisner.pipelines.index_update import IndexUpdater
from jurisner.pipelines.planning import FIRST_WAVE_CHARACTERS, Planner
from jurisner.pipelines.rekeying import refresh_keys
from jurisner.pipelines.tagging import TagShard
from jurisner.progress import log, progress
from jurisner.recognition.model_folder import BUNDLED, ModelFolder
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.reader import Reader
from jurisner.store.layout import NO_INDEX, Store, StoreSettings
from jurisner.store.reports import RunLog, RunReport
from jurisner.store.writer import StoreWriter, open_writer

# A kill loses one wave at most, so waves are sized to take about this long.
_WAVE_SECONDS = 90
_MAX_WAVE_CHARACTERS = 200_000_000


def run(
    inputs: Iterable[str | Path] | str | Path,
    *,
    store: str | Path,
    index: str | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    workers: int | None = None,
    replace: bool = False,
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
    reader = Reader(
        [inputs] if isinstance(inputs, str | Path) else inputs,
        FieldChoices(text_field, id_field, court_field, date_field, include_sealed),
        outside=target.path,
    )
    last_used = target.settings() if target.exists() else StoreSettings()
    sharding = Sharding(shards, replicas)
    index = check_target(index or last_used.index, sharding)
    folder = ModelFolder.open(model or last_used.model)
    model_path = None if folder.path == BUNDLED else str(folder.path)
    tag_shard = TagShard(model_path, folder.fingerprint, grammar_fingerprint(), device, workers)
    engine = Engine(beam_options, scratch=target.staging)
    report = RunReport(device=device, model=folder.fingerprint, index=index)
    if engine.is_local:  # otherwise only the workers need the device
        network = tag_shard.recognizer().network
        report.device = network.device
        log.info("Tagging on %s with model %s.", network.device, folder.fingerprint)

    with open_writer(target) as writer:
        updater = None
        if index != NO_INDEX:
            updater = IndexUpdater(target, index, engine, show_cpf=show_cpf, sharding=sharding)
        refresh_keys(writer, engine)
        settings = target.settings()
        labels = sorted({*settings.labels, *folder.labels})
        settings = dataclasses.replace(settings, index=index, model=model_path, labels=labels)
        target.save_settings(settings)

        run_log = RunLog(target, report)
        number = settings.finished_runs + 1
        planner = Planner(
            writer.catalog,
            run_log,
            staging=target.staging,
            run=number,
            retag=model is not None,
            replace=replace,
        )
        catch_up = updater.catch_up if updater else lambda: None
        _work_through(reader, planner, engine, tag_shard, writer, report, catch_up)
        target.save_settings(dataclasses.replace(settings, finished_runs=number))
        catch_up()
        report.stored = writer.catalog.count()
        report.seconds = round(time.monotonic() - started, 2)
        run_log.save()
    return report


def _work_through(
    reader: Reader,
    planner: Planner,
    engine: Engine,
    tag_shard: TagShard,
    writer: StoreWriter,
    report: RunReport,
    catch_up: Callable[[], None],
) -> None:
    """Each wave is indexed while the next is tagged."""
    indexing: Future[None] | None = None
    bytes_done = 0

    def show_share_of_wave(share: float) -> None:
        done = bytes_done + share * (reader.bytes_read - bytes_done)
        show(done, f"{report.words:,} words committed")

    with progress("Tagging", reader.total_bytes()) as show, ThreadPoolExecutor(1) as background:
        for wave in planner.waves(reader):
            began = time.monotonic()
            shards = list(map(str, wave.shards))
            summaries = engine.run("Tag", tag_shard, shards, on_progress=show_share_of_wave)
            pace = int(wave.size * _WAVE_SECONDS / max(time.monotonic() - began, 1e-3))
            planner.wave_characters = min(max(pace, FIRST_WAVE_CHARACTERS), _MAX_WAVE_CHARACTERS)

            # A commit removes files that indexing may be reading, so it waits. It goes ahead even
            # if indexing failed, to keep the model's work.
            index_error = indexing.exception() if indexing else None
            tagged = [Path(summary["file"]) for summary in summaries]
            writer.commit(tagged, deleted_ids=wave.deleted_ids, whole_files=wave.whole_files)
            if index_error:
                raise index_error
            indexing = background.submit(catch_up)

            for summary in summaries:
                report.words += summary["words"]
                report.citations += summary["citations"]
                report.resolved += summary["resolved"]
                report.device = summary["device"]
            bytes_done = reader.bytes_read
        show_share_of_wave(1.0)
        if indexing:
            indexing.result()
