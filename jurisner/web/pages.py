"""The pages."""

from collections.abc import Iterator
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi import Query as Parameter
from fastapi.concurrency import run_in_threadpool

from jurisner.documents import Document, Mention
from jurisner.errors import NotFoundError
from jurisner.indexing.query import Order, Query
from jurisner.indexing.rulings import look_up
from jurisner.indexing.searching import find
from jurisner.web.asking import MAX_OFFSET, Search
from jurisner.web.library import Library
from jurisner.web.rendering import render

HITS_A_PAGE = 20
LAST_PAGE = MAX_OFFSET // HITS_A_PAGE + 1
PART_CHARACTERS = 60_000

Page = Annotated[int, Parameter(ge=1, le=LAST_PAGE)]


def page_routes(library: Library) -> APIRouter:
    pages = APIRouter()

    @pages.get("/")
    def search(
        request: Request, asked: Search, sort: Order = "relevance", page: Page = 1
    ) -> Response:
        query, parts = asked.query(index := library.index())
        results = find(index, query, limit=HITS_A_PAGE, offset=_offset(page), order=sort)
        facets = library.facets(index, query) if results.total else {}
        order = query.order(sort, HITS_A_PAGE)
        paging = _paging(page, results.total)
        return render(
            request,
            "search.html",
            results=results,
            parts=parts,
            facets=facets,
            query=query,
            order=order,
            paging=paging,
        )

    @pages.get("/ruling")
    def ruling(
        request: Request,
        document_id: Annotated[str, Parameter(alias="id")],
        part: int = 1,
        page: Page = 1,
    ) -> Response:
        found = look_up(library.index(), document_id, limit=HITS_A_PAGE, offset=_offset(page))
        edges = list(_part_edges(found.document))
        if not 1 <= part < len(edges):
            raise NotFoundError(f"This ruling has {len(edges) - 1} parts.")
        return render(
            request,
            "ruling.html",
            ruling=found,
            pieces=_pieces(found.document, edges[part - 1], edges[part]),
            parts=(part, len(edges) - 1),
            paging=_paging(page, found.cited_by.total),
        )

    @pages.get("/citation")
    def citation(request: Request, key: str, page: Page = 1) -> Response:
        authority = library.authority(index := library.index(), key)
        results = find(index, Query(cites=[authority.key]), limit=HITS_A_PAGE, offset=_offset(page))
        return render(
            request,
            "citation.html",
            authority=authority,
            results=results,
            paging=_paging(page, results.total),
        )

    @pages.api_route("/tag", methods=["GET", "POST"])
    async def tag(request: Request) -> Response:
        text = parse_qs((await request.body()).decode("latin-1")).get("text", [""])[0]
        document = await run_in_threadpool(library.tag, text) if text.strip() else Document("", "")
        pieces = _pieces(document, 0, len(document.text))
        return render(request, "tag.html", document=document, pieces=pieces)

    @pages.get("/runs")
    def runs(request: Request) -> Response:
        return render(request, "runs.html", runs=library.runs())

    @pages.get("/api")
    def api(request: Request) -> Response:
        return render(request, "api.html", paths=request.app.openapi()["paths"])

    return pages


def _offset(page: int) -> int:
    return (page - 1) * HITS_A_PAGE


def _paging(page: int, total: int) -> tuple[int, int]:
    return page, min(LAST_PAGE, -(-total // HITS_A_PAGE))


def _part_edges(document: Document) -> Iterator[int]:
    """A long ruling is shown in parts, cut after a line and never inside a mention."""
    text, edge = document.text, 0
    mentions = iter(document.mentions)
    yield edge
    while len(text) - edge > 1.5 * PART_CHARACTERS:
        low, high = edge + PART_CHARACTERS // 2, edge + PART_CHARACTERS
        edge = text.rfind("\n", low, high) + 1 or text.rfind(" ", low, high) + 1 or high
        if (
            next_one := next((m for m in mentions if m.end > edge), None)
        ) and next_one.start < edge:
            edge = next_one.end
        yield edge
    yield len(text)


def _pieces(document: Document, start: int, end: int) -> Iterator[str | Mention]:
    for mention in document.mentions:
        if start <= mention.start and mention.end <= end:
            yield document.text[start : mention.start]
            yield mention
            start = mention.end
    yield document.text[start:end]
