"""An index on Elasticsearch or OpenSearch, behind an alias."""

import uuid
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from jurisner.errors import SearchIndexError
from jurisner.indexing import bodies
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.backend import IndexState, Sharding, Shown
from jurisner.indexing.connection import ServerError, connect
from jurisner.indexing.entry import Entry
from jurisner.indexing.query import Query

BULK_DOCUMENTS = 500
BULK_BYTES = 5 * 2**20
_PAGE = 200
_SEARCH_RETRIES = 2
_NOT_FOUND = 404
_CONFLICT = 409


class ServerIndex:
    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._alias = address.name
        self._connection = connect(address)
        self._client = self._connection.client
        self._call = self._connection.call

    def state(self) -> IndexState | None:
        try:
            found = self._call(partial(self._client.indices.get_mapping, index=self._alias))
        except ServerError as error:
            if error.status == _NOT_FOUND:
                return None
            raise
        match list(dict(found).values()):
            case [{"mappings": {"_meta": {"jurisner": saved}}}]:
                return IndexState.from_saved(saved)
        raise SearchIndexError(
            f"{self._address} exists, but jurisner did not create it. Give --index another name."
        )

    def prepare(self, blank: IndexState, sharding: Sharding) -> IndexState:
        indices = self._client.indices
        if state := self.state():
            self._apply(sharding)
        else:
            name = f"{self._alias}-{uuid.uuid4().hex[:8]}"
            body = bodies.creation_body(self._alias, blank, sharding)
            self._call(partial(indices.create, index=name, body=body), retries=0)
        self._send(bodies.probe_actions(self._alias), tolerated=_CONFLICT)
        self.publish(state or blank)
        return state or blank

    def _apply(self, sharding: Sharding) -> None:
        indices = self._client.indices
        if sharding.shards:
            [found] = dict(self._call(partial(indices.get_settings, index=self._alias))).values()
            if (shards := int(found["settings"]["index"]["number_of_shards"])) != sharding.shards:
                raise SearchIndexError(
                    f"{self._address} has {shards} shards, which cannot become {sharding.shards}. "
                    "Give --index a new name; it is filled from the store."
                )
        if sharding.replicas is not None:
            body = bodies.replica_settings(sharding)
            self._call(partial(indices.put_settings, index=self._alias, body=body))

    def start_over(self, blank: IndexState) -> None:
        self.publish(blank)

    def write(self, entries: Iterable[Entry], *, deleted: Iterable[str] = ()) -> None:
        actions = chain(
            (bodies.delete_action(self._alias, document_id) for document_id in deleted),
            (bodies.index_action(self._alias, entry) for entry in entries),
        )
        while some := list(islice(actions, BULK_DOCUMENTS)):
            self._send(some)

    def _send(self, actions: list[bodies.Body], *, tolerated: int | None = None) -> None:
        """Each retry carries only what the server has not yet taken."""
        unsent = dict(enumerate(actions))

        def attempt() -> None:
            results = self._connection.streaming_bulk(
                self._client,
                list(unsent.values()),
                chunk_size=BULK_DOCUMENTS,
                max_chunk_bytes=BULK_BYTES,
                raise_on_error=False,
                require_alias=True,  # or a write to a deleted index would make an unmapped one
            )
            refusal = None
            for position, (taken, result) in zip(list(unsent), results, strict=True):
                [item] = result.values()
                if taken or item["status"] == tolerated or item.get("result") == "not_found":
                    del unsent[position]
                else:
                    cause = f"{item['error']['type']} for document {item['_id']!r}"
                    refusal = refusal or ServerError(self._address, item["status"], cause)
            if refusal:
                raise refusal

        self._call(attempt)

    def publish(self, state: IndexState) -> None:
        indices = self._client.indices
        self._call(partial(indices.refresh, index=self._alias))
        self._call(partial(indices.put_mapping, index=self._alias, body=bodies.state_body(state)))

    def search(self, query: Query, limit: int | None) -> tuple[int, Iterator[Shown]]:
        size = min(limit or _PAGE, _PAGE)
        body = bodies.search_body(query, size=size, by_relevance=bool(limit and query.phrases()))
        # One copy of each shard serves all pages, since scores differ between copies.
        page = partial(self._page, preference=uuid.uuid4().hex)
        first = page(body)

        def pages(hits: list[Any]) -> Iterator[Shown]:
            while hits:
                yield from (hit["_source"] for hit in hits)
                after = {"search_after": hits[-1]["sort"], "track_total_hits": False}
                hits = page(body | after)["hits"] if len(hits) == size else []

        return first["total"]["value"], islice(pages(first["hits"]), limit)

    def _page(self, body: bodies.Body, *, preference: str) -> Any:
        request = partial(
            self._client.search,
            index=self._alias,
            body=body,
            preference=preference,
            allow_partial_search_results=False,
        )
        return self._call(request, retries=_SEARCH_RETRIES)["hits"]
