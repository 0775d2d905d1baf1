"""Tag and commit what the planner queues, a wave at a time, and index each beside the next."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from jurisner.pipelines.engine import Engine
from jurisner.pipelines.index_update import IndexUpdater
from jurisner.pipelines.planning import Planner
from jurisner.pipelines.tagging import TagShard
from jurisner.progress import progress
from jurisner.store.ledger import Ledger
from jurisner.store.reports import RunReport
from jurisner.store.writer import StoreWriter


@dataclass(frozen=True)
class Pace:
    """A kill loses one wave at most, so waves are sized to take about `seconds`."""

    seconds: float
    least_characters: int
    most_characters: int
    most_rows: int


LOCAL_PACE = Pace(90, 6_000_000, 400_000_000, 50_000)
# Each wave is a job, and a cluster may take minutes to start one.
CLUSTER_PACE = Pace(1200, 100_000_000, 20_000_000_000, 500_000)


@dataclass
class WaveWork:
    writer: StoreWriter
    ledger: Ledger
    planner: Planner
    engine: Engine
    tag_shard: TagShard
    report: RunReport
    updater: IndexUpdater | None

    def run(
        self,
        steps: Iterable[None],
        title: str,
        total: Callable[[], int] = lambda: 1,
        done: Callable[[], int] = lambda: 0,
    ) -> None:
        """`total` and `done` measure progress, and are asked only if there is work."""
        pace = LOCAL_PACE if self.engine.is_local else CLUSTER_PACE
        wave_characters = pace.least_characters
        whole = cache(lambda: max(1, total()))
        committed = 0
        indexing: Future[None] | None = None

        def show_share_of_wave(share: float) -> None:
            amount = committed + share * (done() - committed)
            show(amount / whole(), f"{self.report.words:,} words committed")

        def finish_wave() -> None:
            nonlocal wave_characters, committed, indexing
            began, wave = time.monotonic(), self.planner.take_wave()
            summaries = self.engine.run(
                "Tag",
                self.tag_shard,
                wave.shards,
                at_once=self.tag_shard.at_once,
                on_progress=show_share_of_wave,
            )
            fitting = int(wave.size * pace.seconds / max(time.monotonic() - began, 1e-3))
            wave_characters = min(max(fitting, pace.least_characters), pace.most_characters)

            # A commit removes files that indexing may be reading, so it waits. It goes ahead even
            # if indexing failed, to keep the model's work.
            index_error = indexing.exception() if indexing else None
            self.writer.commit([summary["file"] for summary in summaries], wave.changes)
            self.ledger.save()
            for summary in summaries:
                self.report.add_shard(summary)
            committed = done()
            if index_error:
                raise index_error
            if self.updater:
                indexing = background.submit(self.updater.catch_up)

        with progress(title, 1) as show, ThreadPoolExecutor(1) as background:
            for _ in steps:
                wave = self.planner.wave
                if wave.size >= wave_characters or wave.rows >= pace.most_rows:
                    finish_wave()
            if self.planner.wave:
                finish_wave()
            self.ledger.save()
            show(1)
            if indexing:
                indexing.result()
