"""What a document tells of itself, for references that leave things unsaid."""

import datetime
import re
from functools import cache, cached_property

from jurisner.citations.dates import full_dates
from jurisner.citations.knowledge import Body, knowledge
from jurisner.citations.norms import read_town
from jurisner.citations.phrases import any_of
from jurisner.citations.plain import Plain

# Two-digit years need a ceiling. It is fixed, so that keys do not depend on the day of the run.
LAST_YEAR = 2030
_HEADING = 300
_NUMBERING_YEAR = re.compile(r"(?:/|-\d\d\.)(20\d\d)(?!\d)")
_SIGNATURE = re.compile(r"[,)] (?:em )?(\d\d?º? de [a-z]+ de \d{4})")


class Context:
    def __init__(self, plain: Plain, *, court: str | None, date: datetime.date | None) -> None:
        self.plain = plain
        self.date = date
        self.latest_year = date.year + 1 if date else LAST_YEAR
        self._court = court

    @cached_property
    def court(self) -> Body | None:
        """From the record, or else from a line of its own in the heading."""
        lines = self.plain.original[:_HEADING].splitlines()
        names = [self._court] if self._court else lines * (len(lines) > 1)
        bodies = map(knowledge().body_names.whole, names)
        return next((body for body in bodies if body and body.court), None)

    @cached_property
    def earliest_date(self) -> datetime.date | None:
        """A ruling is no older than the dates in it, or the years of its laws and cases."""
        years = [int(year) for year in _NUMBERING_YEAR.findall(self.plain.text)]
        starts = [datetime.date(year, 1, 1) for year in years if year <= LAST_YEAR]
        return max([*full_dates(self.plain.text), *starts], default=None)

    @cached_property
    def signed_date(self) -> datetime.date | None:
        """The latest date in the text, if it stands as in "Brasília, 3 de maio de 2012"."""
        signed = full_dates(" ".join(_SIGNATURE.findall(self.plain.text)))
        return self.earliest_date if self.earliest_date in signed else None

    @cached_property
    def only_town(self) -> tuple[str, str | None] | None:
        """The town and its state, if the text names one town and no other."""
        places = (found.end() for found in re.finditer(" municipio", self.plain.text))
        towns = [town for at in places if (town := read_town(self.plain, at))]
        if len({name for name, _, _ in towns}) != 1:
            return None
        return towns[0][0], next((state for _, state, _ in towns if state), None)

    @cached_property
    def names_the_tcu(self) -> bool:
        return re.search(r"\btcu\b|tribunal de contas da uniao", self.plain.text) is not None

    @cached_property
    def speaks_of_stf_temas(self) -> bool:
        return "repercussao geral" in self.plain.text

    def courts_between(self, start: int, end: int) -> list[Body]:
        text, courts, at = self.plain.text, [], 0
        for word in _court_words().finditer(text, max(0, start - 1), end):
            named = (
                knowledge().body_names.read(text, word.start(1)) if word.start(1) >= at else None
            )
            # "e-STJ fls. 12" is a page of the file.
            if named and named[0].court and not text.endswith("e-", 0, word.start(1)):
                courts.append(named[0])
                at = named[1]
        return courts


@cache
def _court_words() -> re.Pattern[str]:
    return re.compile(rf"[^a-z]({any_of(knowledge().body_names.first_words())})(?![a-z])")
