"""Tell what a file is: by its first bytes where they say, and else by its name."""

import re
import zipfile
from pathlib import PurePosixPath

from jurisner.errors import InputError

HEAD_BYTES = 1024
_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"PAR1": "parquet",
    b"{\\rtf": "rtf",
    b"%PDF-": "pdf",
}
_ENDINGS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".parquet": "parquet",
}
_MUST_SHOW = (".pdf", ".docx", ".odt", ".rtf", ".xlsx", ".zip", ".tar", ".tgz")
_PACKED = re.compile(r"(?:\.(?:gz|zst|zstd))+$")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_HTML_START = re.compile(
    rb"\W{0,20}<(?:!doctype html|html|\?xml[^<]*<(?:!doctype )?html)", re.IGNORECASE
)
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
STANDARD_INPUT = "stdin"


def kind_of(name: str, head: bytes) -> str:
    ending = PurePosixPath(_PACKED.sub("", name.lower())).suffix
    if kind := next((k for start, k in _SIGNATURES.items() if head.startswith(start)), None):
        return kind
    if head[257:262] == b"ustar":
        return "tar"
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    if b"%PDF-" in head:
        return "pdf"
    if head.startswith(_OLD_OFFICE):
        if ending in (".docx", ".xlsx"):
            raise InputError("encrypted, or in Office's old format; save it again with no password")
        newer = "xlsx" if ending == ".xls" else "docx"
        raise InputError(
            f"in Office's old format; convert it with: soffice --headless --convert-to {newer} FILE"
        )
    if ending in _MUST_SHOW:
        what = "a web page" if _HTML_START.match(head) else "something else" if head else "nothing"
        raise InputError(f"named {ending} but holds {what}; download or save it again")
    if _HTML_START.match(head):
        return "html"
    if _JSON_START.match(head):
        return "json"
    if name == STANDARD_INPUT:
        return "text"
    raise InputError(
        "unsupported kind of file; give text, PDF, HTML, DOCX, ODT, RTF, CSV, XLSX, JSON or "
        "Parquet, alone or in zip, tar, gzip or zstd"
    )


def kind_of_zip(package: zipfile.ZipFile) -> str:
    names = set(package.namelist())
    if "[Content_Types].xml" in names:
        if "xl/workbook.xml" in names:
            return "xlsx"
        if any(name.startswith("word/document") for name in names):
            return "docx"
    elif not {"mimetype", "content.xml"} <= names:
        return "zip"
    elif b"opendocument.text" in package.open("mimetype").read(100):
        return "odt"
    raise InputError("unsupported kind of office file; save it as DOCX, ODT, XLSX or CSV")
