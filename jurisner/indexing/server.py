"""An index on Elasticsearch or OpenSearch, behind an alias."""

import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from jurisner.errors import SearchIndexError
from jurisner.indexing import bodies
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.backend import IndexState, SearchIndex, Sharding, Shown
from jurisner.indexing.connection import Connection, ServerError, connect
from jurisner.indexing.entry import Entry
from jurisner.indexing.query import Order, Query

BULK_DOCUMENTS = 500
BULK_BYTES = 5 * 2**20
_PAGE = 200
_SEARCH_RETRIES = 2
_NOT_FOUND = 404
_CONFLICT = 409
_FAILED = 500
DRAFT_SUFFIX = ".draft"


class ServerIndex:
    def __init__(self, address: ServerAddress, connection: Connection | None = None) -> None:
        self.target = str(address)
        self._address = address
        self._alias = address.name
        self._connection = connection or connect(address)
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
        if state := self.state():
            self._apply(sharding)
        else:
            self._create(self._alias, blank, sharding)
        self._send(bodies.probe_actions(self._alias), tolerated=_CONFLICT)
        self.publish(state or blank)
        return state or blank

    def _create(self, stem: str, blank: IndexState, sharding: Sharding) -> None:
        name = f"{stem}-{uuid.uuid4().hex[:8]}"
        body = bodies.creation_body(self._alias, blank, sharding)
        self._call(partial(self._client.indices.create, index=name, body=body), retries=0)

    def _served(self) -> tuple[str, Sharding]:
        """The index behind the alias."""
        found = self._call(partial(self._client.indices.get_settings, index=self._alias))
        [(name, described)] = dict(found).items()
        settings = described["settings"]["index"]
        fixed = settings.get("auto_expand_replicas") == "false"
        replicas = int(settings["number_of_replicas"]) if fixed else None
        return name, Sharding(int(settings["number_of_shards"]), replicas)

    def _apply(self, sharding: Sharding) -> None:
        if sharding.shards and (shards := self._served()[1].shards) != sharding.shards:
            raise SearchIndexError(
                f"{self._address} has {shards} shards, which cannot become {sharding.shards}. "
                "Use `jurisner reindex --shards`."
            )
        if sharding.replicas is not None:
            body = bodies.replica_settings(sharding)
            self._call(partial(self._client.indices.put_settings, index=self._alias, body=body))

    def _unfinished_draft(self) -> "ServerIndex":
        address = replace(self._address, name=f"{self._alias}{DRAFT_SUFFIX}")
        return ServerIndex(address, self._connection)

    def draft(self, blank: IndexState, sharding: Sharding) -> "ServerIndex":
        draft = self._unfinished_draft()
        if earlier := draft.state():
            if earlier.store != blank.store:
                raise SearchIndexError(f"{draft.target} is another store's. Use another --index.")
            self._call(partial(self._client.indices.delete, index=draft._served()[0]))
        kept = self._served()[1]
        replicas = kept.replicas if sharding.replicas is None else sharding.replicas
        draft._create(self._alias, blank, Sharding(sharding.shards or kept.shards, replicas))
        return draft

    def adopt(self, draft: SearchIndex) -> None:
        assert isinstance(draft, ServerIndex)
        old, new = self._served()[0], draft._served()[0]
        actions = [
            {"add": {"index": new, "alias": self._alias}},
            {"remove": {"index": new, "alias": draft._alias}},
            {"remove_index": {"index": old}},
        ]
        self._call(
            partial(self._client.indices.update_aliases, body={"actions": actions}), retries=0
        )

    def write(self, entries: Iterable[Entry], *, deleted: Iterable[str] = ()) -> None:
        actions = chain(
            (bodies.delete_action(self._alias, document_id) for document_id in deleted),
            (bodies.index_action(self._alias, entry) for entry in entries),
        )
        while some := list(islice(actions, BULK_DOCUMENTS)):
            self._send(some)

    def erase(self, ids: Collection[str], *, store: str) -> None:
        """From this index and from any draft of it, if they are still that store's."""
        for index in (self, self._unfinished_draft()):
            if (state := index.state()) and state.store == store:
                index.write([], deleted=ids)
                self._call(partial(self._client.indices.refresh, index=index._alias))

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

    def search(
        self, query: Query, limit: int | None, *, offset: int = 0, order: Order | None = None
    ) -> tuple[int, Iterator[Shown]]:
        size = min(limit or _PAGE, _PAGE)
        body = bodies.search_body(query, size=size, order=query.order(order, limit))
        # One copy of each shard serves all pages, since scores differ between copies.
        page = partial(self._page, preference=uuid.uuid4().hex)
        first = page(body | {"from": offset})["hits"]

        def pages(hits: list[Any]) -> Iterator[Shown]:
            while hits:
                yield from (hit["_source"] for hit in hits)
                after = {"search_after": hits[-1]["sort"], "track_total_hits": False}
                hits = page(body | after)["hits"]["hits"] if len(hits) == size else []

        return first["total"]["value"], islice(pages(first["hits"]), limit)

    def count(self, query: Query, field: str, *, size: int, depth: int, prefix: str | None) -> Any:
        body = bodies.count_body(query, field, size=size, depth=depth, prefix=prefix)
        return self._page(body)["aggregations"]["values"]

    def _page(self, body: bodies.Body, *, preference: str | None = None) -> Any:
        request = partial(
            self._client.search,
            index=self._alias,
            body=body,
            preference=preference,
            allow_partial_search_results=False,
        )
        try:
            return self._call(request, retries=_SEARCH_RETRIES)
        except ServerError as error:
            if error.status not in (_NOT_FOUND, _FAILED):
                raise
        return self._call(request, retries=0)  # `reindex` may have swapped the alias this instant
