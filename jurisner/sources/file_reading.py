"""Read one file of any kind, and all that is packed inside it."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from lzma import LZMAError
from typing import IO

from jurisner.documents import Document, text_hash
from jurisner.errors import InputError
from jurisner.sources import limits, stj_archive
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.field_text import checked_text
from jurisner.sources.fields import read_record
from jurisner.sources.formats.delimited import read_delimited
from jurisner.sources.formats.json_values import read_json
from jurisner.sources.formats.page_furniture import join_pages
from jurisner.sources.formats.parquet import read_parquet
from jurisner.sources.isolation import ParserProcess
from jurisner.sources.kinds import HEAD_BYTES, kind_of, kind_of_zip
from jurisner.sources.listing import is_clutter, printable
from jurisner.sources.outcomes import Failed, Found, Outcome, Read, Skipped
from jurisner.sources.replies import records_in
from jurisner.sources.text import decode, refuse_binary
from jurisner.sources.unpacking import (
    Allowance,
    ExpansionError,
    WholeTarHeader,
    buffered,
    decompressed,
    seekable,
)

_FORMATS = "jurisner.sources.formats"
PARSERS = {
    "pdf": f"{_FORMATS}.pdf:read_pdf",
    "html": f"{_FORMATS}.html:read_html",
    "docx": f"{_FORMATS}.word_processors:read_docx",
    "odt": f"{_FORMATS}.word_processors:read_odt",
    "rtf": f"{_FORMATS}.word_processors:read_rtf",
    "xlsx": f"{_FORMATS}.workbook:read_workbook",
}
_DAMAGED = (EOFError, zlib.error, LZMAError, zipfile.BadZipFile, tarfile.TarError)
_ENCRYPTED = 1


@dataclass(frozen=True)
class FileReading:
    choices: FieldChoices
    parsers: ParserProcess
    allowance: Allowance
    descriptions: stj_archive.Descriptions
    depth: int = 0

    def outcomes(self, stream: io.BufferedReader, name: str) -> Iterator[Outcome]:
        """A fault costs what is left of this file, and no other."""
        is_empty = True
        try:
            for outcome in self._read(stream, name):
                is_empty = False
                yield outcome
            if is_empty:
                yield Skipped(name, "no records")
        except InputError as error:
            if self.depth and isinstance(error, ExpansionError):
                raise
            yield Failed(name, str(error))
        except _DAMAGED as error:
            yield Failed(name, f"the packed data is damaged or cut short: {error}")
        except OSError as error:
            yield Failed(name, f"cannot be read: {error.strerror or error}")

    def _read(self, stream: io.BufferedReader, name: str) -> Iterator[Outcome]:
        kind = kind_of(name, stream.peek(HEAD_BYTES)[:HEAD_BYTES])
        if kind in ("gzip", "zstd"):
            yield from self._deeper()._read(decompressed(stream, kind, self.allowance), name)
        elif kind == "tar":
            yield from self._deeper()._tar(stream, name)
        elif kind == "zip":
            yield from self._zip(stream, name)
        elif kind == "json":
            yield from self._records(read_json(stream, name))
        elif kind == "csv":
            yield from self._records(read_delimited(stream, name, self.choices))
        elif kind == "parquet":
            with seekable(stream) as file:
                yield from self._records(read_parquet(file, name, self.choices))
        else:
            yield self._document(kind, stream, name)

    def _deeper(self) -> "FileReading":
        if self.depth >= limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"packed over {limits.MAX_ARCHIVE_DEPTH} levels deep; unpack it first")
        return replace(self, depth=self.depth + 1)

    def _records(self, found: Iterable[Found | Failed | Skipped]) -> Iterator[Outcome]:
        for each in found:
            if not isinstance(each, Found):
                yield each
                continue
            try:
                records = records_in(each.value, self.choices)
            except InputError as error:
                yield Failed(each.source, str(error))
                continue
            for number, record in enumerate(records, 1):
                source = each.source if record is each.value else f"{each.source} (record {number})"
                yield read_record(record, source, self.choices)

    def _document(self, kind: str, stream: IO[bytes], name: str) -> Outcome:
        data = _whole(
            stream, limits.MAX_RECORD_BYTES if kind in ("text", "html") else limits.MAX_FILE_BYTES
        )
        pages: tuple[int, ...] = ()
        metadata = {}
        if kind == "text":
            text = refuse_binary(decode(data))
            if record := self.descriptions.get(stj_archive.text_number(name) or ""):
                return stj_archive.described_text(text, record, name, self.choices)
        elif kind == "pdf":
            text, pages, furniture = join_pages(list(self.parsers.call(PARSERS[kind], data)))
            text = text.encode(errors="replace").decode()
            metadata = {"running_lines": furniture} if furniture else {}
        else:
            [text] = self.parsers.call(PARSERS[kind], data)
        digest = text_hash(checked_text(text))
        return Read(
            Document(digest, text, metadata=metadata, source=name, pages=pages), whole_file=True
        )

    def _zip(self, stream: IO[bytes], name: str) -> Iterator[Outcome]:
        with seekable(stream) as file, zipfile.ZipFile(file) as package:
            # A member gives no more than its stated size, so a bomb shows before it is opened.
            self.allowance.spend(sum(member.file_size for member in package.infolist()))
            if (kind := kind_of_zip(package)) == "zip":
                yield from self._deeper()._members(package, name)
                return
            file.seek(0)
            if kind == "xlsx":
                data = _whole(file, limits.MAX_FILE_BYTES)
                yield from self._records(self.parsers.call(PARSERS[kind], data, name, self.choices))
            else:
                yield self._document(kind, file, name)

    def _members(self, package: zipfile.ZipFile, name: str) -> Iterator[Outcome]:
        members = [m for m in package.infolist() if not m.is_dir() and not is_clutter(m.filename)]
        numbers = set(filter(None, (stj_archive.text_number(m.filename) for m in members)))
        described = dict(self.descriptions)
        for member in [m for m in members if numbers and m.filename.lower().endswith(".json")]:
            with _member(package, member) as head, _member(package, member) as whole:
                if stj_archive.describes_texts(head):
                    described |= stj_archive.read_descriptions(whole, member.filename)
                    members.remove(member)
        reading = replace(self, descriptions=described)
        for member in sorted(members, key=lambda member: member.filename):
            inner = f"{name}/{member.filename}"
            try:
                with _member(package, member) as stream:
                    yield from reading.outcomes(buffered(stream), inner)
            except ExpansionError:
                raise
            except InputError as error:
                yield Failed(inner, str(error))
        for number in described.keys() - numbers if numbers else ():
            yield Skipped(f"{name}/{number}.txt", "listed in the metadata, with no text file")

    def _tar(self, stream: IO[bytes], name: str) -> Iterator[Outcome]:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=WholeTarHeader) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would list them all
                inner = f"{name}/{printable(member.name)}"
                if member.isfile() and not is_clutter(member.name):
                    allowance = self.allowance if member.issparse() else None
                    yield from self.outcomes(
                        buffered(archive.extractfile(member), allowance), inner
                    )
                elif member.issym() or member.islnk():
                    yield Skipped(inner, "a link inside an archive")


@contextmanager
def _member(package: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    if member.flag_bits & _ENCRYPTED:
        raise InputError("encrypted; pack it again with no password")
    try:
        stream = package.open(member)
    except (NotImplementedError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot be unpacked: {error}; pack it again") from error
    with stream:
        yield stream


def _whole(stream: IO[bytes], limit: int) -> bytes:
    blocks = []
    while block := stream.read(2**22):
        blocks.append(block)
        if sum(map(len, blocks)) > limit:
            raise InputError(f"over the limit of {limit >> 20} MB a document; split it")
    return b"".join(blocks)
