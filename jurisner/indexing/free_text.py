"""Read what someone types into one search box: words, phrases, names and citations."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from jurisner.citations.keys import is_key
from jurisner.citations.knowledge import knowledge
from jurisner.citations.names import body_key, person_key
from jurisner.citations.typed import read_typed
from jurisner.citations.wording import name_of
from jurisner.indexing.access import OpenIndex
from jurisner.indexing.query import Query
from jurisner.indexing.terms import text_terms

_PHRASE = re.compile(r'(?<!\S)["“]([^"“”]{2,})["”]')
_CAPITALISED = re.compile(r"[A-ZÀ-Ý][\w'.&/-]*(?: (?:d[aeo]s? )?[A-ZÀ-Ý][\w'.&/-]*)*")
_MOST_NAMES = 5


class Part(NamedTuple):
    kind: Literal["citation", "name", "phrase", "words"]
    text: str


@dataclass(frozen=True)
class Reading:
    text: str
    keys: list[str]
    parts: list[Part]


def read_query(typed: str, index: OpenIndex) -> Reading:
    phrases = [phrase for phrase in _PHRASE.findall(typed) if text_terms(phrase)]
    words = _PHRASE.sub(" ; ", typed).split()
    keys = [word.lower() for word in words if is_key(word.lower())]
    rest = " ".join(word for word in words if word.lower() not in keys)

    plain, resolved = read_typed(rest)
    # "Constituição" alone is a word, unless it is all that was typed.
    cited = [each for each in resolved if not each.needs_mention or len(words) == 1]
    keys += [each.key for each in cited]
    for reference in {each.reference for each in cited}:
        start, end = plain.original_span(*reference)
        rest = rest[:start] + ";" * (end - start) + rest[end:]

    names = []
    for candidate in [rest.strip("; "), *_CAPITALISED.findall(rest)][:_MOST_NAMES]:
        if not candidate or candidate not in rest:
            continue
        # "União" is a body, but not in "União estável".
        is_acronym = candidate.isupper() and not typed.isupper()
        body = knowledge().body_names.whole(candidate)
        if body and (" " in candidate or is_acronym or len(words) == 1):
            keys.append(f"org:{body.word}")
        elif " " in candidate and _is_a_stored_name(candidate, index):
            names.append(candidate)  # searched as a phrase, in case the model missed a mention
        else:
            continue
        rest = rest.replace(candidate, ";", 1)

    left = [word for word in rest.replace(";", " ").split() if text_terms(word)]
    left = [word for word in left if word != "e" or not keys]
    keys = list(dict.fromkeys(keys))
    parts = [
        *(Part("name" if key.startswith("org:") else "citation", name_of(key)) for key in keys),
        *(Part("name", name) for name in names),
        *(Part("phrase", phrase) for phrase in phrases),
        *([Part("words", " ".join(left))] if left else []),
    ]
    text = " ".join([*(f'"{each}"' for each in (*names, *phrases)), *left])
    return Reading(text if parts else typed, keys, parts)


def _is_a_stored_name(name: str, index: OpenIndex) -> bool:
    keys = filter(None, (person_key(name), body_key(name)))
    return any(index.backend.search(Query(cites=[key]), 1)[0] for key in keys if is_key(key))
