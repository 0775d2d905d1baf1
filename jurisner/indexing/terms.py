"""Text to search terms.

Done here rather than by each back end's analyser, so that all find the same documents and a
passage is highlighted for the very reason that it was found.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from jurisner.spelling import COMBINING_MARKS, LETTER_RUN, fold, squeeze

# Lei nº 8.666, Lei n. 8.666 and Lei 8.666 are one phrase.
NUMBER_MARK = re.compile(
    rf"[nN](?<![\w{COMBINING_MARKS}\u00ad].)(?:\.?[º°]s?\.?\s*+|[oO]?\.\s*+|[oO]?\s++)(?=\d)"
)
_TOKEN = re.compile(rf"(?:{NUMBER_MARK.pattern})?(\d{{1,3}}(?:\.\d{{3}})+(?!\d)[ºª]?|{LETTER_RUN})")
_ORDINAL = re.compile(r"(?<=\d)[oa]$")
_MAX_TERM = 64
_CACHED_TERMS = 100_000

# Tried in order on unaccented words; the first that fits applies.
_PLURALS = [
    (re.compile(ending + "$"), singular)
    for ending, singular in [
        ("(?<=..)[oa]es", "ao"),
        ("^((?:in)?ut|fac|dific|(?:in)?hab|frag|deb|projet|text)eis", r"\1il"),
        ("(?<=..)([aeou])is", r"\1l"),
        ("(?<=...)(?<!jur)(?<!tax)is", "il"),
        ("ns", "m"),
        ("^paises", "pai"),  # without its accent, país reads as the plural of pai
        ("s", ""),
    ]
]


@lru_cache(_CACHED_TERMS)
def plain(token: str) -> str:
    """Without case, accents, thousands dots or an ordinal's mark."""
    return _ORDINAL.sub("", squeeze(token))[:_MAX_TERM] or "_"


@lru_cache(_CACHED_TERMS)
def stem(token: str) -> str:
    """`plain`, and without number or gender: decisões is decisão, and autora is autor."""
    word = plain(token)
    if len(word) < 4 or not word.isalpha():
        return word
    for ending, singular in _PLURALS if word.endswith("s") else ():
        word, changed = ending.subn(singular, word)
        if changed:
            break
    if (word[-1] == "e" and len(word) > 3) or (word[-1] in "ao" and len(word) > 5):
        return word[:-1]
    return word


def text_terms(text: str) -> list[str]:
    return joined_terms(text).split()


def joined_terms(text: str) -> str:
    """With spaces between. Looking words up is several times as fast as scanning the text."""
    return "".join(map(_word_terms, NUMBER_MARK.sub(" ", text).split()))


@lru_cache(_CACHED_TERMS)
def _word_terms(word: str) -> str:
    return "".join(f"{stem(token)} " for token in _TOKEN.findall(word))


def located_terms(text: str) -> Iterator[tuple[str, int, int]]:
    for token in _TOKEN.finditer(text):
        yield stem(token[1]), token.start(1), token.end()


@lru_cache(256)
def label_term(label: str) -> str:
    return "_".join(fold(label).split())[:_MAX_TERM]


def entity_terms(label: str, text: str) -> list[str]:
    """Names are not stemmed: Paulo is not Paula."""
    prefix = label_term(label)
    return [f"{prefix}:{plain(token)}" for token in _TOKEN.findall(text)]
