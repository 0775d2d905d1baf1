"""Build a store's index anew, with fresh keys and without the model."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from jurisner.indexing.backend import Sharding, check_target
from jurisner.pipelines.engine import Engine
from jurisner.pipelines.index_update import IndexUpdater
from jurisner.pipelines.rekeying import refresh_keys
from jurisner.store.layout import NO_INDEX, Store
from jurisner.store.writer import open_writer


def reindex(
    *,
    store: str | Path,
    index: str | None = None,
    show_cpf: bool = False,
    shards: int | None = None,
    replicas: int | None = None,
    beam_options: Sequence[str] = (),
) -> int:
    """The old index serves until the new one takes its place. Gives the number of documents."""
    target, sharding = Store(store), Sharding(shards, replicas)
    last_used = target.settings().index
    index = check_target(index or last_used, sharding, target)
    engine = Engine(beam_options, scratch=target.staging)
    with open_writer(target) as writer, closing(engine):
        refresh_keys(writer, engine)
        if index != NO_INDEX:
            IndexUpdater(
                writer, index, engine, show_cpf=show_cpf, sharding=sharding, anew=True
            ).catch_up()
        writer.update_settings(index=index)
        return writer.catalog.count()
