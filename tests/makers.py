"""Fictional files of each kind, made from paragraphs or records."""

import csv
import io
import tarfile
import textwrap
import zipfile
from html import escape

import openpyxl
import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

LINES_A_PAGE = 40


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def pdf(paragraphs, *, lines_a_page=LINES_A_PAGE, **options):
    """With a running header, a footer and a page number, all drawn after the body."""
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 90)]
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for page, start in enumerate(range(0, len(lines), lines_a_page), 1):
        canvas.setFont("Helvetica", 10)
        for row, line in enumerate(lines[start : start + lines_a_page]):
            canvas.drawString(60, 760 - 16 * row, line)
        canvas.drawString(60, 810, "Tribunal Fictício")
        canvas.drawString(60, 40, f"Assinado digitalmente sob o código {7000 + page}")
        canvas.drawString(520, 60, str(page))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scanned(data):
    picture = pypdfium2.PdfDocument(data)[0].render(scale=2.5).to_pil()
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.drawImage(ImageReader(picture), 0, 0, 595, 842)
    canvas.drawString(60, 15, "Cópia digitalizada")
    canvas.save()
    return file.getvalue()


def html(paragraphs):
    body = "".join(f"<p class=x>{escape(paragraph)}\n" for paragraph in paragraphs)
    return f"<!doctype html><title>T</title><style>p{{}}</style><script>a<b</script>{body}".encode()


def docx(paragraphs, inside=""):
    runs = "".join(
        f"<p><r><t>{escape(p[:3])}</t></r><r><t>{escape(p[3:])}</t></r></p>" for p in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f'<document xmlns="{space}"><body>{runs}{inside}</body></document>'
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": body})


def odt(paragraphs):
    body = "".join(f"<p>{escape(p[:3])}<span>{escape(p[3:])}</span></p>" for p in paragraphs)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<document-content><body><text>{body}</text></body></document-content>",
        }
    )


def rtf(paragraphs):
    body = "\\par\n".join(paragraphs).encode("cp1252", "replace")
    coded = "".join(chr(byte) if byte < 128 else f"\\'{byte:x}" for byte in body)
    return f"{{\\rtf1\\ansi\\ansicpg1252{{\\fonttbl{{\\f0 Arial;}}}}\\f0 {coded}}}".encode()


def delimited(rows, encoding="utf-8", **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


def workbook(*sheets, formats=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
