"""Decide what each incoming record is: new, unchanged, a revision or a clash of ids.

The driver decides alone and in input order, so the result cannot depend on shards or workers.
"""

import os
import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from jurisner.documents import Document, text_hash
from jurisner.pipelines.spool import Wave
from jurisner.sources.outcomes import Failed, Outcome, Read, Skipped
from jurisner.store.catalog import Catalog
from jurisner.store.reports import RunLog
from jurisner.store.rows import Version, fields_hash, metadata_json, to_row

FIRST_WAVE_CHARACTERS = 6_000_000


def is_revision(before: str, after: str) -> bool:
    """Whether most of the longer text's word pairs are also in the other."""
    old, new = Counter(pairwise(before.split())), Counter(pairwise(after.split()))
    return 2 * (old & new).total() > max(old.total(), new.total())


class Planner:
    def __init__(
        self,
        catalog: Catalog,
        log: RunLog,
        *,
        staging: Path,
        run: int,
        retag: bool,
        replace: bool,
    ) -> None:
        """With `retag`, documents that another model tagged count as changed."""
        self.wave_characters = FIRST_WAVE_CHARACTERS
        self._catalog = catalog
        self._log = log
        self._report = log.report
        self._run = run
        self._retag = retag
        self._replace = replace
        self._wave = Wave(staging)
        self._scratch = sqlite3.connect("")  # on disk, and gone when closed
        self._scratch.executescript(
            "CREATE TABLE seen (id TEXT PRIMARY KEY) WITHOUT ROWID; CREATE TABLE held (document)"
        )

    def waves(self, outcomes: Iterable[Outcome]) -> Iterator[Wave]:
        """Commit each wave before asking for the next."""
        with closing(self._scratch):
            for _ in self._steps(outcomes):
                if self._wave.size >= self.wave_characters:
                    yield self._take_wave()
            if self._wave:
                yield self._take_wave()

    def _take_wave(self) -> Wave:
        wave, self._wave = self._wave, Wave(self._wave.folder)
        wave.close_shard()
        return wave

    def _steps(self, outcomes: Iterable[Outcome]) -> Iterator[None]:
        for outcome in outcomes:
            match outcome:
                case Failed(source, reason):
                    self._log.fail(source, reason)
                case Skipped(_, reason):
                    self._log.skip(reason)
                case Read(document) if not document.text.strip():
                    self._log.skip("no text")
                case Read(document, whole_file, warning):
                    if warning:
                        self._log.warn(str(document.source), warning)
                    if whole_file:
                        self._follow_file(document)
                    self._place(document, all_read=False)
            yield
        for (held,) in self._scratch.execute("SELECT document FROM held ORDER BY rowid"):
            self._place(pickle.loads(held), all_read=True)
            yield

    def _place(self, document: Document, *, all_read: bool) -> None:
        digest = text_hash(document.text)
        fields = fields_hash(document.court, document.date, metadata_json(document))
        new = Version(document.id, document.id, digest, (), fields, self._report.model, self._run)
        if same := self._catalog.with_text(document.id, digest):
            return self._refresh(same, document, new)
        if not (namesakes := self._catalog.namesakes(document.id)):
            return self._queue(document, new)

        # An archive keeps old versions beside new ones. An old text comes back only if the newer
        # one has left the input, which is not known until all of it is read.
        if newer := next((v for v in namesakes if digest in v.earlier_texts), None):
            if not all_read:
                self._scratch.execute("INSERT INTO held VALUES (?)", (pickle.dumps(document),))
                return None
            if self._was_seen(newer.id):
                return self._log.skip("an older version of a stored document")

        if old := next((v for v in namesakes if self._gives_way(v, document)), None):
            self._report.replaced += 1
            earlier = tuple(h for h in (*old.earlier_texts, old.text_hash) if h != digest)
            revised = replace(new, id=old.id, record_id=old.record_id, earlier_texts=earlier)
            return self._queue(document, revised)
        self._report.clashes += 1
        free_id = f"{document.id}~{digest}"
        while self._catalog.version(free_id):
            free_id += "~"
        return self._queue(document, replace(new, id=free_id))

    def _refresh(self, stored: Version, document: Document, new: Version) -> None:
        """The text is stored already. Its first appearance in a run supplies the other fields."""
        version = replace(stored, fields_hash=new.fields_hash)
        if not self._see(stored.id):
            self._report.unchanged += 1
        elif self._retag and stored.model != new.model:
            self._queue(document, replace(version, model=new.model))
        elif version != stored:
            mentions = self._catalog.document(stored.id).mentions
            self._queue(replace(document, mentions=mentions), version, tagged=True)
        else:
            self._report.unchanged += 1

    def _follow_file(self, document: Document) -> None:
        """A single-document file's id is its text's hash, so only its path shows an edit."""
        path = str(document.source)
        before = self._catalog.whole_file_id(path)
        if before == document.id:
            return
        self._catalog.plan_whole_file(path, document.id)
        self._wave.note_whole_file(path, document.id)
        old = self._catalog.version(before) if before else None
        if not old or any(map(os.path.exists, self._catalog.whole_files_with(old.id))):
            return
        if not self._was_seen(old.id) and self._gives_way(old, document):
            self._report.replaced += 1
            self._catalog.plan_deletion(old.id)
            self._wave.deleted_ids.add(old.id)

    def _gives_way(self, stored: Version, document: Document) -> bool:
        return self._replace or (
            stored.run < self._run
            and is_revision(self._catalog.document(stored.id).text, document.text)
        )

    def _queue(self, document: Document, version: Version, *, tagged: bool = False) -> None:
        self._see(version.id)
        self._catalog.plan_version(version)
        self._wave.add(to_row(document, version, tagged=tagged))
        self._report.processed += 1

    def _see(self, document_id: str) -> bool:
        """True the first time in this run."""
        added = self._scratch.execute("INSERT OR IGNORE INTO seen VALUES (?)", (document_id,))
        return added.rowcount == 1

    def _was_seen(self, document_id: str) -> bool:
        found = self._scratch.execute("SELECT 1 FROM seen WHERE id = ?", (document_id,))
        return found.fetchone() is not None
