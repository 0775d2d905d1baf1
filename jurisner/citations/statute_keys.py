"""Give statute references their keys, from their own words and then from the document."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jurisner.citations.context import Context
from jurisner.citations.knowledge import FEDERAL, Body, Edition, NamedNorm, knowledge
from jurisner.citations.numbers import from_letter
from jurisner.citations.references import HERE, STATUTE, Norm, Resolved, Statute

_SAME_REACH = 1500

Choice = tuple[str | None, str | None]
"""A norm's key and, for a code with editions, what chose it: text, document or date."""


def resolve_statutes(statutes: Sequence[Statute], context: Context) -> Iterator[Resolved]:
    resolver = _Resolver(statutes, context)
    before: tuple[Statute, Choice] | None = None
    for statute in statutes:
        norm = statute.norm
        if norm.repeats:
            choice = before[1] if before and _may_repeat(norm, before[0]) else (None, None)
        else:
            choice = resolver.choose(statute)
        doubtful = norm.weak and not statute.provisions
        if not doubtful and not norm.repeats:
            before = (statute, choice)
        key, edition = choice
        whole = (statute.start, statute.end)
        if key and statute.provisions:
            for fragment, start, end in statute.provisions:
                yield Resolved(f"{key}!{fragment}", STATUTE, start, end, whole, edition=edition)
        elif key:
            yield Resolved(key, STATUTE, *whole, whole, needs_mention=doubtful, edition=edition)


def _may_repeat(same: Norm, before: Statute) -> bool:
    if same.start - before.end > _SAME_REACH:
        return False
    if same.special in ("codigo", "codex", "carta"):
        return before.norm.named is not None
    if same.special in ("lei", "decreto", "resolucao") and before.norm.kind:
        return same.special in before.norm.kind.word
    return (same.special == "regimento") == (before.norm.special == "regimento.interno")


class _Resolver:
    def __init__(self, statutes: Sequence[Statute], context: Context) -> None:
        self._context = context
        self._tables = knowledge()
        self._namesakes: defaultdict[tuple[str, str], dict[object, Norm]] = defaultdict(dict)
        self._editions_named: defaultdict[NamedNorm, set[str]] = defaultdict(set)
        self._article_editions: defaultdict[tuple[NamedNorm, str], set[str]] = defaultdict(set)
        for norm in (statute.norm for statute in statutes):
            if norm.kind:
                told = self._namesakes[norm.kind.word, norm.number]
                if len(told) < 8:
                    told[norm.year, norm.sphere, norm.state, norm.town, norm.issuer] = norm
        for statute in statutes:
            key = (
                self._numbered(statute.norm)
                if statute.norm.kind
                else self._as_written(statute.norm)
            )
            if key and (named := self._tables.known_norms.get(key)):
                self._editions_named[named].add(key)
                for article in _articles(statute):
                    self._article_editions[named, article].add(key)

    def choose(self, statute: Statute) -> Choice:
        norm = statute.norm
        if norm.kind:
            return self._numbered(norm), None
        if norm.special == "regimento.interno":
            body = self._context.court if norm.issuer == HERE else norm.issuer
            return (
                f"urn:lex:br:{body.authority}:regimento.interno" if isinstance(body, Body) else None
            ), None
        if norm.special == "constituicao":
            state = self._tables.states.get(self._state_of(norm) or "")
            year = state and state.constitution
            return (self._of_state(norm, f"constituicao:{year};{year}") if year else None), None
        if not norm.named or norm.sphere not in (None, "federal"):
            return None, None
        if key := self._as_written(norm):
            return key, "text" if len(norm.named.editions) > 1 else None
        if not norm.named.default:
            return self._edition(statute, norm.named)
        date = self._context.date
        if (
            date
            and not norm.age
            and len(current := _in_force(norm.named.editions, date)) == 1
            and current[0] != norm.named.default
        ):
            return current[0], "date"
        return (None if norm.age else norm.named.default), None

    def _as_written(self, norm: Norm) -> str | None:
        if not (norm.age and norm.named):
            return norm.key
        # "Novo" is relative: a ruling of 1980 means the code of 1973.
        horizon = self._context.date.year if self._context.date else datetime.MAXYEAR
        passed = [edition for edition in norm.named.editions if edition.year <= horizon]
        wanted = passed[-1:] if norm.age == "newer" else passed[-2:-1]
        return wanted[0].key if wanted else None

    def _edition(self, statute: Statute, named: NamedNorm) -> Choice:
        articles = _articles(statute)
        possible = [e for e in named.editions if not e.by_name_only]
        fitting = [e for e in possible if _has_lettered(e, articles)] or [
            e for e in possible if _reaches(e, articles)
        ]
        if len(fitting) == 1:
            return fitting[0].key, "text"
        same_article = {key for a in articles for key in self._article_editions.get((named, a), ())}
        for told in (same_article, self._editions_named[named]):
            if len(told) == 1:
                return min(told), "document"
        date = self._context.date or self._context.signed_date
        if (
            not date
            and (earliest := self._context.earliest_date)
            and earliest >= possible[-1].since
        ):
            date = earliest
        current = _in_force(possible, date) if date else []
        return (current[0], "date") if len(current) == 1 else (None, None)

    def _numbered(self, norm: Norm) -> str | None:
        assert norm.kind
        kind, number = norm.kind, int(norm.number.partition("-")[0])
        # What one mention leaves out, another of the same number may say.
        others = [
            o
            for o in self._namesakes[kind.word, norm.number].values()
            if not (norm.year and o.year and o.year != norm.year)
        ]
        year = norm.year or _only(o.year for o in others)
        alike = [o for o in (norm, *others) if norm.sphere in (None, o.sphere)]
        told = max(alike, key=lambda o: (bool(o.town or o.state or o.issuer), bool(o.sphere)))
        if kind.issued:
            body = self._context.court if told.issuer == HERE else told.issuer
            if not (year and isinstance(body, Body)):
                return None
            return f"urn:lex:br:{body.authority}:{kind.word}:{year};{norm.number}"
        if told.sphere not in (None, "federal"):
            return self._of_state(told, f"{kind.word}:{year};{norm.number}") if year else None
        if not year:
            suffix, prefix = f";{norm.number}", f"{FEDERAL}{kind.word}:"
            known = (
                k for k in self._tables.known_norms if k.endswith(suffix) and k.startswith(prefix)
            )
            for key in known:
                return str(key)
            year = kind.year_of(number)
        if not year:
            return None
        is_future = self._context.date and year > self._context.latest_year
        if not is_future and (told.sphere or kind.may_be_federal(number, year)):
            return f"{FEDERAL}{kind.word}:{year};{norm.number}"
        older = f"{FEDERAL}{kind.word}:{year - 100};{norm.number}"  # as in Lei 3.071/16
        return older if older in self._tables.known_norms else None

    def _state_of(self, norm: Norm) -> str | None:
        court = self._context.court
        return norm.state or (court.state if court else None)

    def _of_state(self, norm: Norm, rest: str) -> str | None:
        """Or of one of its towns. The place may come from the document."""
        town, uf = norm.town, self._state_of(norm)
        if (
            norm.sphere == "municipal"
            and (named := self._context.only_town)
            and town in (None, named[0])
        ):
            town, uf = named[0], named[1] or uf
        if not uf or norm.sphere not in ("estadual", "municipal"):
            return None
        place = f"urn:lex:br;{self._tables.states[uf].place}"
        if norm.sphere == "municipal":
            return f"{place};{town}:municipal:{rest}" if town else None
        return f"{place}:{'distrital' if uf == 'df' else 'estadual'}:{rest}"


def _only(years: Iterator[int | None]) -> int | None:
    distinct = set(years) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _articles(statute: Statute) -> set[str]:
    return {p.fragment.partition("_")[0].removeprefix("art") for p in statute.provisions}


def _reaches(edition: Edition, articles: set[str]) -> bool:
    last = edition.last_article
    return not last or all(int(article.partition("-")[0]) <= last for article in articles)


def _has_lettered(edition: Edition, articles: set[str]) -> bool:
    return any(f"{own[:-1]}{from_letter(own[-1].lower())}" in articles for own in edition.lettered)


def _in_force(editions: Sequence[Edition], date: datetime.date) -> list[str]:
    ends = [*(edition.since for edition in editions[1:]), datetime.date.max]
    return [
        e.key for e, end in zip(editions, ends, strict=True) if e.since <= date < (e.until or end)
    ]
