"""Join provisions to their norm, which may come after them or before."""

import re

from jurisner.citations.norms import read_norms
from jurisner.citations.plain import Plain
from jurisner.citations.provisions import FIRST_WORDS, read_provisions
from jurisner.citations.references import Statute

_TO_PROVISIONS = re.compile(
    r"(?:,? ?\(|[,:]? |,| - )(?:(?:em|n[oa]s?) (?:seus? |suas? )?)?(?=art|§|inciso|paragrafo)"
)
_TO_MORE_ARTICLES = re.compile(r"(?:[,;]? (?:e|c/c)|[,;]) (?:(?:d|n|a)?os? )?(?=\d)")
_BEFORE_NORM = re.compile(r"[(-] ?|(?:propri[oa]|noss[oa]|entao vigente|entao) ")
_OPENS_A_SENTENCE = re.compile(r"[ .-]{1,3}[AO][Ss]? ")


def read_statutes(plain: Plain, at: int, *, latest_year: int) -> tuple[list[Statute], int]:
    """The references that start at `at`, and where reading may go on."""
    text = plain.text
    if norms := read_norms(plain, at, latest_year=latest_year):
        statutes = [Statute(norm.start, norm.end, norm) for norm in norms]
        last = statutes[-1]
        if link := _TO_PROVISIONS.match(text, last.end):
            listed = read_provisions(plain, link.end())
            # In "CF, art. 5º da Lei 8.666" the article is the law's.
            claimed = listed.link == "of" and (
                read_norms(plain, listed.next_word, latest_year=latest_year)
                or plain.cased[listed.next_word : listed.next_word + 1].isupper()
            )
            if listed.provisions and not claimed:
                last.provisions, last.end = listed.provisions, listed.end
        return statutes, last.end
    if not text.startswith((*FIRST_WORDS, "§"), at):
        return [], at
    statutes = []
    while True:
        listed = read_provisions(plain, at, after_articles=bool(statutes))
        gap = _BEFORE_NORM.match(text, listed.next_word)
        links = ("of",) if statutes else ("of", "")
        # In "Art. 2º A Lei nº 6.015 passa a vigorar", the article is another law's.
        is_heading = _OPENS_A_SENTENCE.fullmatch(plain.cased, listed.end, listed.next_word)
        if listed.provisions and listed.link in links and not is_heading:
            norms = read_norms(
                plain, gap.end() if gap else listed.next_word, latest_year=latest_year
            )
        if not norms:
            return statutes, statutes[-1].end if statutes else listed.end
        statutes.append(Statute(at, norms[0].end, norms[0], listed.provisions))
        statutes += [Statute(norm.start, norm.end, norm) for norm in norms[1:]]
        if not (more := _TO_MORE_ARTICLES.match(text, norms[-1].end)):
            return statutes, norms[-1].end
        at, norms = more.end(), []
