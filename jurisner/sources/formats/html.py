"""The text of HTML: a whole page, or the markup inside a field."""

import html
import re

from jurisner.sources.text import decode

_BLOCKS = (
    "p|div|br|hr|li|ul|ol|dl|dt|dd|tr|table|h[1-6]|blockquote|pre|section|article|header|footer"
    "|center|fieldset|caption|address"
)
_HIDDEN = (
    "script",
    "style",
    "head",
    "title",
    "template",
    "noscript",
    "select",
    "svg",
    "xml",
    "nav",
)
_OTHERS = (
    "a|b|i|u|s|em|strong|span|font|sup|sub|small|big|mark|img|td|th|tbody|thead|col|colgroup|html"
    "|body|meta|link|o:p|ins|del|strike"
)
_IS_BLOCK = re.compile(_BLOCKS)
_KNOWN = (
    rf"(?:/?(?:{_BLOCKS}|{_OTHERS}|{'|'.join(_HIDDEN)})(?:\s[^<>]*)?/?>|!--|!doctype|\?xml|!\[)"
)
_TAG = re.compile(f"<{_KNOWN}", re.IGNORECASE)
# In a field, "<nome do réu>" is text. Names with an underscore or a colon are a program's own tags.
_NOT_A_TAG = re.compile(rf"<(?!{_KNOWN}|/?[a-z]+[_:]\w+(?:\s[^<>]*)?/?>)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{2,6}|#[xX][0-9a-fA-F]{2,5}|[a-zA-Z]{2,8});")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_AROUND_BREAK = re.compile(r"[ \t\xa0]+")


def read_html(data: bytes) -> str:
    return _text_of(decode(data), keep_lines=False)


def without_markup(text: str) -> str:
    """Text with no tags or entities comes back as it is."""
    if _TAG.search(text):
        return _text_of(
            _NOT_A_TAG.sub("&lt;", text), keep_lines=not re.search("<(?:p|div)[ >]", text, re.I)
        )
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _text_of(markup: str, *, keep_lines: bool) -> str:
    from lxml import etree  # most inputs never need it

    parser = etree.HTMLParser(
        target=_Collector(keep_lines), huge_tree=True, no_network=True, encoding="utf-8"
    )
    parser.feed(markup.encode(errors="replace") or b" ")
    lines = (_AROUND_BREAK.sub(" ", line).strip() for line in str(parser.close()).splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Collector:
    """Takes the parser's events, so no tree is built and no depth of nesting loses text."""

    def __init__(self, keep_lines: bool) -> None:
        self._parts: list[str] = []
        self._hidden = 0
        self._preformatted = int(keep_lines)

    def start(self, tag: str, attributes: object) -> None:
        self._cross(tag, +1)
        if tag == "br":
            self._parts.append("\n")

    def end(self, tag: str) -> None:
        self._cross(tag, -1)

    def _cross(self, tag: str, step: int) -> None:
        self._hidden += step * (tag in _HIDDEN)
        self._preformatted += step * (tag == "pre")
        if tag in ("td", "th"):
            self._parts.append(" ")
        elif tag != "br" and _IS_BLOCK.fullmatch(tag):
            self._parts.append("\n")

    def data(self, text: str) -> None:
        if not self._hidden:
            self._parts.append(text if self._preformatted else _SPACES.sub(" ", text))

    def close(self) -> str:
        return "".join(self._parts)
