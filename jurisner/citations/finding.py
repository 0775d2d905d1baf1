"""Find every reference in a text, in one pass."""

import re
from functools import cache

from jurisner.citations import norms, precedents, provisions
from jurisner.citations.cases import find_bare_numbers, read_cases
from jurisner.citations.knowledge import knowledge
from jurisner.citations.phrases import any_of
from jurisner.citations.plain import Plain
from jurisner.citations.references import Precedent, Statute
from jurisner.citations.statutes import read_statutes


def find_references(
    plain: Plain, *, latest_year: int, any_case: bool = False
) -> tuple[list[Statute], list[Precedent]]:
    """Each list is in the order of the text."""
    text = plain.text
    statutes: list[Statute] = []
    found: list[Precedent] = []
    pattern, roles = _first_words()
    at = 0
    for word in pattern.finditer(text):
        start = word.start(1)
        if start < at:
            continue
        role = roles.get(word[1], "case statute")
        read: list[Precedent] = []
        if "series" in role:
            read = precedents.read_precedents(text, start, latest_year=latest_year)
        if "case" in role and not read:
            read = read_cases(plain, start, any_case=any_case)
        if read:
            found += read
            at = read[-1].end
        elif "statute" in role:
            more, at = read_statutes(plain, start, latest_year=latest_year)
            statutes += more
    return statutes, sorted([*found, *find_bare_numbers(text)], key=lambda each: each.start)


@cache
def _first_words() -> tuple[re.Pattern[str], dict[str, str]]:
    """The words that a reference can start with, and what each can start."""
    tables = knowledge()
    starters = {
        "series": precedents.FIRST_WORDS,
        "case": tables.class_names.first_words(),
        "statute": (
            *tables.norm_names.first_words(),
            *tables.kind_names.first_words(),
            *norms.FIRST_WORDS,
            *provisions.FIRST_WORDS,
        ),
    }
    roles = {"§": "statute"}
    for role, words in starters.items():
        for word in set(words):
            roles[word] = f"{roles.get(word, '')} {role}"
    dotted = r"[a-z](?=\.[a-z])"
    return re.compile(rf"[^a-z0-9]({any_of(roles.keys() - {'§'})}(?![a-z])|§|{dotted})"), roles
