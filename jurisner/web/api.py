"""The JSON API, on the query code that the command line uses."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body
from fastapi import Query as Parameter
from fastapi.responses import StreamingResponse

from jurisner.citations.typed import cite
from jurisner.citations.wording import name_of
from jurisner.documents import Document, Mention
from jurisner.indexing.query import Order
from jurisner.indexing.ranking import Ranked
from jurisner.indexing.rulings import Citation, look_up
from jurisner.indexing.searching import HIT_COLUMNS, Hit, find
from jurisner.spreadsheets import csv_lines
from jurisner.web.asking import MAX_OFFSET, Search
from jurisner.web.library import Authority, Library, Suggestion

Limit = Annotated[int, Parameter(ge=1, le=100)]
Offset = Annotated[int, Parameter(ge=0, le=MAX_OFFSET)]
Short = Annotated[str, Parameter(max_length=1000)]


@dataclass
class Problem:
    error: str


@dataclass
class Found:
    total: int
    hits: list[Hit]
    read_as: list[dict[str, str]]
    facets: dict[str, list[Ranked]] | None


@dataclass
class RulingInFull:
    document: Document
    own_keys: list[str]
    cites: list[Citation]
    cited_by_total: int
    cited_by: list[Hit]


_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        400: "The request is wrong.",
        401: "A token is needed.",
        404: "No ruling has that id.",
        413: "The request is too large.",
        422: "A parameter has the wrong type or size.",
        503: "The index cannot be reached, or is not built.",
    }.items()
}


def api_routes(library: Library) -> APIRouter:
    api = APIRouter(prefix="/api", responses=_PROBLEMS)

    @api.get("/search")
    def search(
        asked: Search,
        sort: Order = "relevance",
        limit: Limit = 20,
        offset: Offset = 0,
        facets: bool = False,
    ) -> Found:
        """Rulings that match every part of the query, with highlighted passages."""
        query, parts = asked.query(index := library.index())
        results = find(index, query, limit=limit, offset=offset, order=sort)
        counted = library.facets(index, query) if facets else None
        return Found(results.total, list(results), [part._asdict() for part in parts], counted)

    @api.get(
        "/download",
        response_class=StreamingResponse,
        responses={200: {"content": {"text/csv": {}, "application/jsonl": {}}}},
    )
    def download(
        asked: Search, kind: Annotated[Literal["csv", "jsonl"], Parameter(alias="format")] = "csv"
    ) -> StreamingResponse:
        """Every hit of a search, newest first."""
        query, _ = asked.query(index := library.index())
        rows = map(vars, find(index, query, limit=None))
        as_json = (json.dumps(row, default=str) + "\n" for row in rows)
        return StreamingResponse(
            csv_lines(rows, HIT_COLUMNS) if kind == "csv" else as_json,
            media_type="text/csv" if kind == "csv" else "application/jsonl",
            headers={"Content-Disposition": f'attachment; filename="jurisner.{kind}"'},
        )

    @api.get("/top")
    def top(
        asked: Search,
        label: Short = "laws",
        by: Literal["year", "month", "court"] | None = None,
        limit: Limit = 10,
    ) -> list[Ranked]:
        """What the rulings of a search cite most, with exact counts of rulings."""
        query, _ = asked.query(index := library.index())
        return library.top(index, label, query, by=by, limit=limit)

    @api.get("/ruling")
    def ruling(
        document_id: Annotated[str, Parameter(alias="id", max_length=1000)],
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> RulingInFull:
        """A ruling with its mentions, what it cites, and a page of the rulings that cite it."""
        found = look_up(library.index(), document_id, limit=limit, offset=offset)
        return RulingInFull(
            found.document, found.own_keys, found.cites, found.cited_by.total, list(found.cited_by)
        )

    @api.get("/citation")
    def citation(key: Short) -> Authority:
        """How one provision or precedent is cited: when, where, with what, and in which words."""
        return library.authority(library.index(), key)

    @api.get("/cite")
    def keys(q: Short) -> list[Suggestion]:
        """The keys of a typed citation."""
        return [Suggestion(key, name_of(key)) for key in cite(q)]

    @api.get("/suggest")
    def suggest(q: Short) -> list[Suggestion]:
        """Citations and bodies whose names start with the words typed."""
        return library.suggest(q)

    @api.post("/tag")
    def tag(text: Annotated[str, Body(embed=True)]) -> list[Mention]:
        """The mentions in a text. Nothing is stored."""
        return list(library.tag(text).mentions)

    @api.get("/runs")
    def runs() -> list[dict[str, Any]]:
        """The reports of the last runs, newest first."""
        return library.runs() or []

    return api
