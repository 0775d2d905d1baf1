"""Remove rulings from a store and from every index that it ever had, for good."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from jurisner.errors import NotFoundError, SearchIndexError, UsageError
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.backend import Sharding, check_target, is_url, open_index
from jurisner.indexing.server import ServerIndex
from jurisner.pipelines.engine import Engine
from jurisner.pipelines.index_update import IndexUpdater
from jurisner.pipelines.rekeying import refresh_keys
from jurisner.store.bars import FORGOTTEN, bar_on_id
from jurisner.store.changes import deleted_ids
from jurisner.store.layout import EMBEDDED, Store
from jurisner.store.ledger import Ledger
from jurisner.store.writer import Changes, StoreWriter, open_writer


def forget(
    ids: Iterable[str] | str, *, store: str | Path, abandon: Sequence[str] = ()
) -> list[str]:
    """Gives the ids removed, with those of identical copies. `abandon` names indexes that are gone.

    Raises while an index is out of reach. The store is already clean then: repeat the call.
    """
    target = Store(store)
    engine = Engine((), scratch=target.staging)
    with open_writer(target) as writer:
        refresh_keys(writer, engine)
        settings = target.settings()
        gone = {check_target(url, Sharding(), target) for url in abandon}
        if unknown := gone - set(settings.indexes):
            raise UsageError(f"The store has no index {min(unknown)} to abandon.")
        known = writer.update_settings(indexes=sorted(set(settings.indexes) - gone)).indexes
        removed = _remove(writer, [ids] if isinstance(ids, str) else list(ids))
        failures = []
        for url in filter(is_url, known):
            try:
                ServerIndex(ServerAddress.parse(url)).erase(_absent_ids(writer), store=settings.id)
                if url == settings.index:
                    _bring_level(writer, url, engine)
            except SearchIndexError as error:
                failures.append(str(error))
        # Deleted entries linger in an embedded index's files, so it is built again.
        if target.embedded_index.exists():
            _bring_level(writer, EMBEDDED, engine)
        if failures:
            raise SearchIndexError(
                f"The store is clean, but an index is not. {' '.join(failures)} Run this again; "
                "for an index that no longer exists, add --abandon URL."
            )
    return removed


def _bring_level(writer: StoreWriter, index: str, engine: Engine) -> None:
    if state := open_index(index, writer.store).state():
        options = {"show_cpf": state.show_cpf, "anew": index == EMBEDDED}
        IndexUpdater(writer, index, engine, sharding=Sharding(), **options).catch_up()


def _remove(writer: StoreWriter, ids: list[str]) -> list[str]:
    catalog, changes = writer.catalog, Changes()
    for document_id in ids:
        if not (version := catalog.version(document_id)):
            # One that was sealed or pruned may still be in an old index.
            if document_id not in deleted_ids(writer.store, 0):
                raise NotFoundError(f"No ruling has the id {document_id!r}. Nothing was removed.")
            changes.bars[bar_on_id(document_id)] = FORGOTTEN
            continue
        texts = (version.text_hash, *version.earlier_texts)
        changes.deleted_ids |= {copy for text in texts for copy in catalog.ids_with_text(text)}
        changes.bars |= dict.fromkeys((*texts, bar_on_id(document_id)), FORGOTTEN)
    with closing(Ledger(writer.store)) as ledger:
        for document_id in changes.deleted_ids:
            ledger.note_removal(document_id)
        writer.commit([], changes)
        ledger.save()
    return sorted(changes.deleted_ids)


def _absent_ids(writer: StoreWriter) -> set[str]:
    return {each for each in deleted_ids(writer.store, 0) if not writer.catalog.version(each)}
