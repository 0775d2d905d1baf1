"""DOCX, ODT and RTF: the body and its tables, then the notes; no deleted text or comments."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree
from striprtf.striprtf import rtf_to_text

from jurisner.errors import InputError
from jurisner.sources.formats.html import read_html

_DOCX_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "instrText"}
_DOCX_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ODT_SKIPPED = {"tracked-changes", "annotation", "note-citation", "binary-data", "desc", "title"}
_ODT_MARKS = {"tab": "\t", "line-break": "\n", "s": " "}


def read_docx(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        names = sorted(package.namelist())
        kinds = ("word/document", "word/footnotes", "word/endnotes")
        parts = [
            _parse(package.read(n))
            for kind in kinds
            for n in names
            if n.startswith(kind) and n.endswith(".xml")
        ]
        # Court systems also wrap whole HTML pages in a DOCX.
        pages = [
            read_html(package.read(n)) for n in names if n.endswith((".htm", ".html", ".xhtml"))
        ]
    return "\n".join(["".join(text for part in parts for text in _docx_text(part)), *pages]).strip()


def _docx_text(element: Any) -> Iterator[str]:
    name = _name(element)
    if name == "t":
        yield element.text or ""
    elif name in _DOCX_MARKS:
        yield _DOCX_MARKS[name]
    elif name not in _DOCX_SKIPPED:
        for child in element:
            yield from _docx_text(child)
        if name == "p":
            yield "\n"


def read_odt(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise InputError("encrypted; save it without a password")
        [body] = _parse(package.read("content.xml")).iterchildren("{*}body")
    notes: list[str] = []
    return "".join([*_odt_text(body, notes), *notes]).strip()


def _odt_text(element: Any, notes: list[str], in_paragraph: bool = False) -> Iterator[str]:
    name = _name(element)
    if name == "note-body":  # kept for the end, so that it does not split its sentence
        notes += [text for child in element for text in _odt_text(child, notes)]
    elif name in _ODT_MARKS:
        yield _ODT_MARKS[name]
    elif name not in _ODT_SKIPPED:
        in_paragraph = in_paragraph or name in ("p", "h")
        yield (element.text or "") * in_paragraph
        for child in element:
            yield from _odt_text(child, notes, in_paragraph)
            yield (child.tail or "") * in_paragraph
        if name in ("p", "h"):
            yield "\n"


def read_rtf(data: bytes) -> str:
    if not data.rstrip(b"\0 \r\n\x1a").endswith(b"}"):
        raise InputError("the RTF does not end; the file is cut short")
    text: str = rtf_to_text(data.decode("cp1252", "replace"), errors="replace")
    # Characters beyond 16 bits are written as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _parse(xml: bytes) -> Any:
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    return etree.fromstring(xml, parser)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
