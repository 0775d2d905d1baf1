"""Decide what each incoming record is: new, unchanged, a revision, a clash of ids, or barred.

The driver decides alone and in input order, so the result cannot depend on shards or workers.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from jurisner.documents import Document, text_hash
from jurisner.files import locate
from jurisner.pipelines.spool import Wave
from jurisner.sources.outcomes import Sealed
from jurisner.store.bars import FORGOTTEN, bar_on_id, bar_on_record
from jurisner.store.catalog import Catalog
from jurisner.store.ledger import Ledger
from jurisner.store.reports import RunReport
from jurisner.store.rows import Version, fields_hash, metadata_json, to_row

# Courts put a notice of about this length in the place of a text that they seal.
_LONGEST_NOTICE = 200


class InputFile(NamedTuple):
    number: int
    path: str


class Placed(Enum):
    DONE = "done"
    OLDER = "older"
    """Its text was replaced by a revision that is also in the input."""
    UNDECIDED = "undecided"
    """Ask again once all the input is read."""
    SEALED = "sealed"
    FORGOTTEN = FORGOTTEN


def is_revision(before: str, after: str) -> bool:
    """Whether most of the longer text's word pairs are also in the other."""
    old, new = Counter(pairwise(before.split())), Counter(pairwise(after.split()))
    return 2 * (old & new).total() > max(old.total(), new.total())


class Planner:
    def __init__(
        self,
        catalog: Catalog,
        ledger: Ledger,
        report: RunReport,
        *,
        staging: Path,
        run: int,
        replace: bool,
        retagging: bool,
    ) -> None:
        self.wave = Wave(staging)
        self.retagged = 0
        self._retagging = retagging
        self._catalog = catalog
        self._ledger = ledger
        self._report = report
        self._run = run
        self._replace = replace
        self._sealed_now: tuple[int, set[str]] = (0, set())

    def take_wave(self) -> Wave:
        wave, self.wave = self.wave, Wave(self.wave.folder)
        wave.close_shard()
        return wave

    def place(
        self, document: Document, file: InputFile, *, all_read: bool, include_sealed: bool
    ) -> Placed:
        digest = text_hash(document.text)
        fields = fields_hash(document.court, document.date, metadata_json(document))
        new = Version(document.id, document.id, digest, (), fields, self._report.model, self._run)
        namesakes = self._catalog.namesakes(document.id)
        if namesakes and (same := self._catalog.with_text(document.id, digest)):
            self._refresh(same, document, new, file)
            return Placed.DONE
        if barred := self._barred(document.id, digest, file, include_sealed):
            return barred
        if not namesakes:
            self._queue(document, new, file)
            return Placed.DONE

        # An archive keeps old versions beside new ones. An old text comes back only if the newer
        # one has left the input, which is not known until all of it is read.
        if newer := next((v for v in namesakes if digest in v.earlier_texts), None):
            if self._ledger.was_seen(newer.id):
                self._ledger.hold_older(file.number, newer.id)
                return Placed.OLDER
            if not all_read:
                return Placed.UNDECIDED

        if old := next((v for v in namesakes if self._gives_way(v, document)), None):
            self._report.replaced += 1
            self._ledger.note_revision(old.id)
            earlier = tuple(h for h in (*old.earlier_texts, old.text_hash) if h != digest)
            new = replace(new, id=old.id, record_id=old.record_id, earlier_texts=earlier)
        elif self._catalog.version(document.id):
            self._report.clashes += 1
            new = replace(new, id=f"{document.id}~{digest}")
            while self._catalog.version(new.id):
                new = replace(new, id=f"{new.id}~")
        self._queue(document, new, file)
        return Placed.DONE

    def _refresh(self, stored: Version, document: Document, new: Version, file: InputFile) -> None:
        """The text is stored already. Its first appearance in a run supplies the other fields."""
        if stored.fields_hash == new.fields_hash or self._ledger.was_seen(stored.id):
            self._ledger.hold(file.number, stored.id)
            self._report.unchanged += 1
        else:
            mentions = self._catalog.document(stored.id).mentions
            version = replace(stored, fields_hash=new.fields_hash)
            self._queue(replace(document, mentions=mentions), version, file, tagged=True)

    def _barred(
        self, record_id: str, digest: str, file: InputFile, include_sealed: bool
    ) -> Placed | None:
        if not self._catalog.has_bars:
            return None
        if self._catalog.bar(digest) or self._catalog.bar(bar_on_id(record_id)):
            return Placed.FORGOTTEN
        token = bar_on_record(record_id, digest)
        if include_sealed or not (cause := self._catalog.bar(token)):
            return None
        if cause != file.path or (
            self._sealed_now[0] == file.number and token in self._sealed_now[1]
        ):
            return Placed.SEALED
        self._bar(token, None)  # the file that sealed it no longer does
        return None

    def seal(self, sealed: Sealed, file: InputFile) -> None:
        """Remove what was stored of the record, and keep older files from bringing it back."""
        if not (record := sealed.document):
            return
        digest = text_hash(record.text)
        digests = {digest}
        for stored in self._catalog.namesakes(record.id):
            texts = {stored.text_hash, *stored.earlier_texts}
            if digest in texts or self._is_same_ruling(stored, record):
                digests |= texts
                self.remove(stored.id)
        if self._sealed_now[0] != file.number:
            self._sealed_now = (file.number, set())
        for token in (bar_on_record(record.id, each) for each in digests):
            self._sealed_now[1].add(token)
            if self._catalog.bar(token) != file.path:
                self._bar(token, file.path)

    def _is_same_ruling(self, stored: Version, sealed: Document) -> bool:
        """An id may be a mere row number, so it alone removes nothing."""
        if not self._catalog.is_committed(stored.id):
            return False
        document = self._catalog.document(stored.id)
        same_court = not (document.court and sealed.court) or document.court == sealed.court
        is_notice = (
            len(sealed.text) < _LONGEST_NOTICE and stored.id == sealed.id and stored.run < self._run
        )
        return (is_notice and same_court) or is_revision(document.text, sealed.text)

    def follow_file(self, document: Document) -> None:
        """A single-document file's id is its text's hash, so only its path shows an edit."""
        path = str(document.source)
        before = self._catalog.whole_file_id(path)
        if before == document.id:
            return
        self._catalog.plan_whole_file(path, document.id)
        self.wave.note_whole_file(path, document.id)
        old = self._catalog.version(before) if before else None
        if not old or any(locate(copy).exists() for copy in self._catalog.whole_files_with(old.id)):
            return
        if not self._ledger.was_seen(old.id) and self._gives_way(old, document):
            self._report.replaced += 1
            self._delete(old.id)

    def retag_all(self) -> Iterator[None]:
        """Queue every document that another model tagged, yielding after each."""
        for stored in self._catalog.tagged_by_others(self._report.model):
            version = replace(stored, model=self._report.model)
            self.wave.add(to_row(self._catalog.document(stored.id), version, tagged=False))
            self._report.processed += 1
            self._report.unchanged -= self._ledger.was_seen(stored.id)
            self.retagged += 1
            yield

    def remove(self, document_id: str) -> None:
        self._report.removed += 1
        self._delete(document_id)

    def _delete(self, document_id: str) -> None:
        self._catalog.plan_deletion(document_id)
        self._ledger.note_removal(document_id)
        self.wave.delete(document_id)

    def _bar(self, token: str, cause: str | None) -> None:
        self._catalog.plan_bar(token, cause)
        self.wave.bar(token, cause)

    def _gives_way(self, stored: Version, document: Document) -> bool:
        return self._replace or (
            stored.run < self._run
            and is_revision(self._catalog.document(stored.id).text, document.text)
        )

    def _queue(
        self, document: Document, version: Version, file: InputFile, *, tagged: bool = False
    ) -> None:
        if tagged and self._retagging and version.model != self._report.model:
            version, tagged = replace(version, model=self._report.model), False
        self._ledger.hold(file.number, version.id)
        self._catalog.plan_version(version)
        self.wave.add(to_row(document, version, tagged=tagged))
        self._report.processed += 1
