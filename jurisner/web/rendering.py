"""Templates, in the reader's language."""

import datetime
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from jurisner.citations.keys import is_citation
from jurisner.citations.wording import name_of
from jurisner.documents import Mention
from jurisner.indexing.entry import NOT_GIVEN
from jurisner.indexing.ranking import Ranked
from jurisner.indexing.searching import Hit
from jurisner.indexing.terms import label_term

_HERE = Path(__file__).parent
LANGUAGES = ("pt", "en")
_PREFERENCE = re.compile(r"\b(pt|en)(?:-\w+)?\s*(?:;\s*q=(\d(?:\.\d+)?))?(?:,|$)", re.IGNORECASE)
_YEARS_CHARTED = 60


def language_of(request: Request) -> str:
    wishes = _PREFERENCE.findall(request.headers.get("accept-language", "")[:200])
    return str(max(wishes, key=lambda wish: float(wish[1] or 1), default=LANGUAGES)[0].lower())


def render(request: Request, template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
    def changed(
        path: str = "",
        *,
        add: dict[str, str] | None = None,
        without: tuple[str, str] | None = None,
        **parameters: object,
    ) -> str:
        """This view's URL with some parameters changed. A change starts again from page 1."""
        kept = [
            pair
            for pair in request.query_params.multi_items()
            if pair[1] and pair[0] not in (*parameters, "page") and pair != without
        ]
        new = [(name, value) for name, value in {**parameters, **(add or {})}.items() if value]
        return f"{path or request.url.path}?{urlencode([*kept, *new])}"

    page = _templates(language_of(request)).get_template(template)
    html = page.render(
        values, status=status, changed=changed, given=request.query_params, path=request.url.path
    )
    return HTMLResponse(html, status, {"Vary": "Accept-Language"})


@cache
def _templates(language: str) -> Environment:
    words = tomllib.loads((_HERE / "words.toml").read_text(encoding="utf-8"))
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    in_portuguese = language == "pt"

    def day(date: datetime.date) -> str:
        return f"{date:%d/%m/%Y}" if in_portuguese else date.isoformat()

    templates.globals |= {
        "t": {name: pair[LANGUAGES.index(language)] for name, pair in words.items()},
        "language": "pt-BR" if in_portuguese else "en",
        "link": _link,
    }
    templates.filters |= {
        "number": lambda count: f"{count:,}".replace(",", "." if in_portuguese else ","),
        "day": day,
        "name": name_of,
        "label": label_term,
        "marks": _marks,
        "mention_link": _mention_link,
        "years": _years,
    }
    return templates


def _link(path: str, **parameters: object) -> str:
    return f"{path}?{urlencode(parameters)}"


def _mention_link(mention: Mention) -> str:
    if len(mention.keys) == 1 and is_citation(mention.keys[0]):
        return _link("/citation", key=mention.keys[0])
    if mention.keys and not mention.keys[0].startswith("pessoa:"):
        return f"/?{urlencode([('cites', key) for key in mention.keys[:10]])}"
    return _link("/", q='"{}"'.format(" ".join(mention.text.replace('"', " ").split())[:300]))


def _marks(hit: Hit) -> Iterator[tuple[str, bool]]:
    edges = [0, *(edge for place in hit.highlights for edge in place), len(hit.snippet)]
    return ((hit.snippet[edges[at] : edges[at + 1]], bool(at % 2)) for at in range(len(edges) - 1))


def _years(rows: Sequence[Ranked]) -> list[tuple[int, int]]:
    """With the empty years between."""
    counts = {int(row.key): row.documents for row in rows if row.key != NOT_GIVEN}
    if not counts or max(counts) - min(counts) > _YEARS_CHARTED:
        return sorted(counts.items())
    return [(year, counts.get(year, 0)) for year in range(min(counts), max(counts) + 1)]
