"""A search as a URL gives it, for the page and the API alike."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from fastapi import Query as Parameter

from jurisner.indexing.access import OpenIndex
from jurisner.indexing.free_text import Part, read_query
from jurisner.indexing.query import Entity, Query, parse_day, parse_where

MAX_OFFSET = 9_900
_LONGEST = 1000
_MOST = 20


@dataclass
class Asked:
    q: Annotated[
        str, Parameter(max_length=_LONGEST, description='Words, "phrases", names and citations.')
    ] = ""
    cites: Annotated[
        list[str] | None, Parameter(max_length=_MOST, description="Citations or keys.")
    ] = None
    entity: Annotated[
        list[str] | None, Parameter(max_length=_MOST, description="LABEL or LABEL:TEXT.")
    ] = None
    where: Annotated[list[str] | None, Parameter(max_length=_MOST, description="FIELD=VALUE.")] = (
        None
    )
    court: Annotated[str, Parameter(max_length=_LONGEST)] = ""
    date_from: Annotated[
        str, Parameter(alias="from", max_length=40, description="First day, included.")
    ] = ""
    date_to: Annotated[
        str, Parameter(alias="to", max_length=40, description="Last day, included.")
    ] = ""

    def query(self, index: OpenIndex) -> tuple[Query, list[Part]]:
        reading = read_query(self.q, index)
        query = Query(
            reading.text,
            [Entity.parse(written) for written in self.entity or () if written],
            self.court or None,
            parse_day("from", self.date_from or None),
            parse_day("to", self.date_to or None),
            [*reading.keys, *filter(None, self.cites or ())],
            parse_where(self.where or ()),
        )
        return query, reading.parts


Search = Annotated[Asked, Depends()]
