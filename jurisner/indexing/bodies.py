"""Request bodies, the same for Elasticsearch and OpenSearch."""

from dataclasses import asdict
from typing import Any

from jurisner.indexing.backend import IndexState, Sharding
from jurisner.indexing.entry import FACET_FIELDS, TERM_FIELDS, Entry
from jurisner.indexing.query import Order, Query

Body = dict[str, Any]

_KEPT_UNINDEXED = {"type": "object", "enabled": False}
_NAME = {"type": "keyword", "ignore_above": 1024}

MAPPING: Body = {
    "dynamic": "strict",
    "_source": {"excludes": [*TERM_FIELDS, *FACET_FIELDS]},
    "properties": {
        "id": {"type": "keyword"},
        "court": _NAME,
        "date": {"type": "date", "format": "strict_date"},
        "source": _NAME,
        "text": {"type": "text", "index_options": "offsets"},
        "mentions": _KEPT_UNINDEXED,
        "metadata": _KEPT_UNINDEXED,
        "title": _NAME,
        "own_keys": {"type": "keyword"},
        "rank": {"type": "long"},
        **{name: {"type": "keyword"} for name in FACET_FIELDS},
        **{name: {"type": "text", "analyzer": "whitespace"} for name in TERM_FIELDS},
    },
}


def creation_body(alias: str, state: IndexState, sharding: Sharding) -> Body:
    return {
        "settings": {"number_of_shards": sharding.shards or 1, **replica_settings(sharding)},
        "mappings": MAPPING | state_body(state),
        "aliases": {alias: {}},
    }


def replica_settings(sharding: Sharding) -> Body:
    if sharding.replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"auto_expand_replicas": "false", "number_of_replicas": sharding.replicas}


def state_body(state: IndexState) -> Body:
    return {"_meta": {"jurisner": asdict(state)}}


def index_action(alias: str, entry: Entry) -> Body:
    source = entry.shown | entry.terms | entry.facets | {"rank": entry.rank}
    return {"_op_type": "index", "_index": alias, "_id": entry.id, "_source": source}


def delete_action(alias: str, document_id: str) -> Body:
    return {"_op_type": "delete", "_index": alias, "_id": document_id}


def probe_actions(alias: str) -> list[Body]:
    """A write and a delete that need the right to do so, yet can only end in a conflict."""
    never = {"_index": alias, "_id": "jurisner-probe", "if_seq_no": 2**60, "if_primary_term": 1}
    return [never | {"_op_type": "index", "_source": {"id": ""}}, never | {"_op_type": "delete"}]


def search_body(query: Query, *, size: int, order: Order) -> Body:
    by_date = {"rank": "asc" if order == "oldest" else "desc"}
    return {
        "query": _query(query),
        "sort": [*(["_score"] if order == "relevance" else []), by_date, {"id": "asc"}],
        "size": size,
        "track_total_hits": True,
        "_source": {"excludes": ["rank"]},
    }


def count_body(query: Query, field: str, *, size: int, depth: int, prefix: str | None) -> Body:
    terms = {"field": field, "size": size, "shard_size": depth, "show_term_doc_count_error": True}
    only = {"include": f"{prefix}.*"} if prefix else {}
    return {"query": _query(query), "size": 0, "aggs": {"values": {"terms": terms | only}}}


def _query(query: Query) -> Body:
    must: list[Body] = []
    filters: list[Body] = []
    for clause in query.clauses():
        if clause.scores or (len(clause.terms) > 1 and not clause.any_of):
            part: Body = {"match_phrase": {clause.field: " ".join(clause.terms)}}
        else:
            part = {"terms": {clause.field: clause.terms}}
        (must if clause.scores else filters).append(part)
    if ranks := query.rank_range():
        filters.append({"range": {"rank": {"gte": ranks[0], "lte": ranks[1]}}})
    return {"bool": {"must": must, "filter": filters}}
