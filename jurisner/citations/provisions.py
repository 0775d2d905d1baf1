"""Read a list of articles and their parts, in either order, as LexML fragments.

    art. 5º, LIV e LV            art5_cpt_inc54, art5_cpt_inc55
    inciso I do § 1º-A do art. 896    art896_par1-1_inc1

The values are gathered into groups of one unit each, which `fragments` then orders and joins.
"""

import re
from dataclasses import dataclass

from jurisner.citations.fragments import Group, Unit, fragments, in_order
from jurisner.citations.numbers import MARK, ROMAN, digits, from_letter, from_roman
from jurisner.citations.plain import Plain
from jurisner.citations.references import Provision

FIRST_WORDS = (
    "art",
    "arts",
    "artigo",
    "artigos",
    "paragrafo",
    "paragrafos",
    "inciso",
    "incisos",
    "inc",
    "incs",
    "alinea",
    "alineas",
    "caput",
    "item",
    "letra",
)

_ORDINALS = "primeiro segundo terceiro quarto quinto sexto setimo oitavo nono".split()  # noqa: SIM905
_TOKEN = re.compile(
    r" ?(?:"
    r"(?P<sole>(?:paragrafo|parag\.?|par\.?|p\.?|§) ?(?:unico\b|un\b\.?|u\b\.?))"
    r'|(?P<caput>"?(?:caput|cabeca)\b"?)'
    r"|(?P<aside>(?:e )?(?:seguintes|segs?\b\.?|ss\b\.?)|in fine|(?:primeira|segunda|ultima|\dº) "
    r"(?:parte|figura)|parte (?:final|inicial)"
    r"|amb[oa]s\b|tod[oa]s\b|(?:est[ae]s? )?(?:tambem|igualmente)\b|respectivamente"
    r"|combinado\b(?! com)|seus?\b|suas?\b"
    r"|\((?:duas|tres|\d+) (?:vezes|x)\))"
    r"|(?P<article>art(?:igo)?s?(?:\b|(?=\d))\.?)"
    r"|(?P<paragraph>§(?: ?§|s\b)?|paragrafos?\b|par(?:ag)?\.)"
    r"|(?P<inciso>inc(?:iso)?s?\b\.?)"
    r"|(?P<alinea>alineas?\b|letras?\b|al\.)"
    r"|(?P<item>ite(?:m|ns)\b)"
    r"|(?P<conjunction>c ?/ ?c\b\.?|c\.c\.(?= (?:os? )?(?:art|\d))|combinad[oa]s? com\b"
    r"|na forma d[oa]s?\b|n/f\b|bem como\b|ou\b|;)"
    rf"|(?P<mark>{MARK}(?=\d))"
    r"|(?P<number>(?P<arabic>\d\.\d{3}|\d{1,4})(?![\d/%]|\.\d)(?P<ordinal>(?:\.? ?º|o\b)"
    r"(?:\.(?=,| d[oa] | e ))?)?(?:\.?(?:-| - (?=[a-z][, ]d))(?P<arabic_letter>[a-z])\b)?"
    r"(?![a-z]))"
    rf"|(?P<ordinal_word>(?:{'|'.join(_ORDINALS)})\b)"
    r'|(?P<quoted>" ?(?P<inside>[a-z]{1,7}) ?")'
    rf"|(?P<roman>(?P<numeral>{ROMAN})(?:-(?P<roman_letter>[a-z]))?\b)"
    r"|(?P<of>d[oa]s?\b|de\b)"
    r"|(?P<letter>[a-z]\b(?!\.[a-z]))"
    r"|(?P<filler>,|n[oa]s?\b|[oa]s\b|aos?\b|ate\b|em\b|pel[oa]s?\b)"
    r")"
)
_UNIT_WORDS = {unit.name.lower(): unit for unit in Unit}
_IS_ROMAN = re.compile(ROMAN)
_RANGE_END = re.compile(rf' (?:o )?(?:art\. |§ ?)?(?:\d|"[a-z]"|[b-z]\b|{ROMAN}\b)')
_LETTER_END = re.compile(r"\)|[,;.]| (?:d[oa]s?|e|ou|c/c|ambos|todos|a [b-z])\b| $")
_AFTER_ALINEA_E = re.compile(r",? d[oa] |\)|[;.]| e [a-z]\b|, [a-z]\b")
_NOT_AN_ARTICLE = re.compile(
    r" (?:de [a-z]+ de \d|\(?[a-z]+\)? (?:dias|anos|meses)|dias|anos|meses|horas|vezes|turma"
    r"|camara|vara|salarios)"
)
_LONGEST_RANGE = 60
_MOST_TOKENS = 400
_MOST_IDLE_TOKENS = 6


@dataclass(frozen=True, slots=True)
class ProvisionList:
    provisions: list[Provision]
    end: int
    link: str
    """What joins it to the next word: `of`, `and`, or nothing."""
    next_word: int


def read_provisions(plain: Plain, at: int, *, after_articles: bool = False) -> ProvisionList:
    """With `after_articles`, a bare number is an article, as in "arts. 5º da CF e 186 do CC"."""
    reader = _Reader(plain, at)
    if after_articles:
        reader.groups.append(Group(Unit.ARTICLE, "", plural=True))
    reader.read()
    groups = [group for group in reader.groups if group.values]
    next_word = reader.at + plain.text.startswith(" ", reader.at)
    return ProvisionList(fragments(in_order(groups)), reader.end, reader.link, next_word)


class _Reader:
    def __init__(self, plain: Plain, at: int) -> None:
        self.text, self.cased = plain.text, plain.cased
        self.at = self.end = at
        self.groups: list[Group] = []
        self.link = ""
        self._in_range = False
        self._word_start: int | None = None

    def read(self) -> None:
        idle = 0
        for _ in range(_MOST_TOKENS):
            token = _TOKEN.match(self.text, self.at)
            if not token or idle > _MOST_IDLE_TOKENS or not self._take(token):
                return
            self.at = token.end()
            idle = 0 if self.end == self.at else idle + 1

    def _take(self, token: re.Match[str]) -> bool:
        kind = str(token.lastgroup)
        word = token[kind]
        if kind in _UNIT_WORDS:
            plural = word.rstrip(".").endswith("s") or word.count("§") > 1
            self.groups.append(Group(_UNIT_WORDS[kind], self.link, plural))
            self._word_start = token.start(kind)
        elif kind in ("sole", "caput"):
            self.groups.append(Group(Unit.PARAGRAPH, self.link))
            self._add(Unit.PARAGRAPH, "1u" if kind == "sole" else "cpt", token)
        elif kind == "number":
            return self._take_number(token)
        elif kind == "ordinal_word":
            if not self.groups or (self.groups[-1].values and not self.groups[-1].plural):
                return False
            self._add(self.groups[-1].unit, str(_ORDINALS.index(word) + 1), token)
        elif kind in ("roman", "quoted", "letter"):
            return self._take_letters(token, kind)
        elif kind in ("of", "conjunction"):
            self.link = "of" if kind == "of" and self.link != "and" else "and"
        elif kind == "aside":
            self.link = ""
        elif word in ("ao", "ate") and not self.link:
            self._in_range = bool(_RANGE_END.match(self.text, token.end()))
        elif word in ("no", "na", "nos", "nas") and not self.link and self.text[self.at - 1] != ",":
            self.link = "of"
        return bool(self.groups)

    def _take_number(self, token: re.Match[str]) -> bool:
        if not self.groups or (self.link == "of" and self.groups[-1].values):
            return False
        number, last = int(digits(token["arabic"])), self.groups[-1]
        unit = last.unit
        if last.values:
            if _NOT_AN_ARTICLE.match(self.text, token.end()) or self.at == self.end:
                return False
            unit = unit if self._in_range or self._goes_on(last, number) else Unit.ARTICLE
            if (
                unit == Unit.ARTICLE
                and last.unit == Unit.ALINEA
                and number < 10
                and not token["ordinal"]
            ):
                unit = Unit.ITEM
            elif token["ordinal"] and self._lacks_its_sign(last, number):
                unit = Unit.PARAGRAPH
        self._add(unit, _lettered(number, token["arabic_letter"]), token)
        return True

    def _lacks_its_sign(self, last: Group, number: int) -> bool:
        """As in "art. 37, 6º": a list of articles would be plural, or would ascend."""
        if last.unit != Unit.ARTICLE or last.plural or len(last.values) > 1 or self.link:
            return False
        return number < int(last.values[0].fragment.partition("-")[0])

    def _goes_on(self, last: Group, number: int) -> bool:
        """Whether a bare number is one more of the last unit, and not the next article."""
        before = last.values[-1].fragment.partition("-")[0]
        if not before.isdigit() or number < int(before) or last.closed:
            return False
        if last.unit == Unit.PARAGRAPH:
            articles = next((g for g in reversed(self.groups) if g.unit == Unit.ARTICLE), None)
            if last.plural:
                return number <= max(20, int(before) + 10)
            return number <= int(before) + 8 and not (articles and articles.plural)
        return last.unit == Unit.ITEM

    def _take_letters(self, token: re.Match[str], kind: str) -> bool:
        """A letter may be an alínea, an inciso, or one of the words a, e and o."""
        if not self.groups:
            return False
        last = self.groups[-1]
        word = token["inside"] or token["numeral"] or token["letter"]
        awaited = None if last.values else last.unit
        if kind == "letter" and awaited != Unit.ALINEA and self._take_as_word(word, token):
            return True
        if awaited == Unit.ARTICLE:
            return False
        if _IS_ROMAN.fullmatch(word) and not self._is_alinea(word, token, kind):
            unit, value = Unit.INCISO, _lettered(from_roman(word), token["roman_letter"])
        elif len(word) == 1 and (awaited or kind == "quoted" or self._stands_alone(token)):
            unit, value = Unit.ALINEA, str(from_letter(word))
        else:
            return False
        self._add(unit, value, token)
        return True

    def _take_as_word(self, word: str, token: re.Match[str]) -> bool:
        follows_a_value = self.at == self.end
        may_be_alinea = not follows_a_value and self._stands_alone(token)
        if word == "a" and follows_a_value and _RANGE_END.match(self.text, token.end()):
            self._in_range = True
            return True
        if word == "e":
            # "I, e, da CF" has an alínea; "I, e, ainda" and "I, e 93" have a conjunction.
            goes_on = _AFTER_ALINEA_E.match(self.text, token.end())
            if not (may_be_alinea and goes_on and self.groups[-1].unit >= Unit.INCISO):
                self.link = "and"
                return True
        return word == "o" or (word == "a" and not may_be_alinea)

    def _stands_alone(self, token: re.Match[str]) -> bool:
        return _LETTER_END.match(self.text, token.end()) is not None

    def _is_alinea(self, word: str, token: re.Match[str], kind: str) -> bool:
        """For i, l, v and x, which are Roman numerals too."""
        last = self.groups[-1]
        if len(word) > 1 or not last.values:
            return len(word) == 1 and last.unit == Unit.ALINEA
        if kind == "quoted":
            return last.unit >= Unit.INCISO
        if word == "l" and last.unit > Unit.PARAGRAPH and len(last.values[-1].fragment) == 1:
            return True  # the 50th inciso does not follow one of the first nine
        is_small = self.cased[token.end() - 1].islower()
        after_capital = self.cased[last.values[-1].end - 1].isupper()
        return is_small and (
            last.unit == Unit.ALINEA or (last.unit == Unit.INCISO and after_capital)
        )

    def _add(self, unit: Unit, value: str, token: re.Match[str]) -> None:
        if self.groups[-1].unit != unit:
            plural = unit == Unit.ARTICLE
            self.groups.append(Group(unit, self.link, plural))
        group = self.groups[-1]
        start = self._word_start or token.start(str(token.lastgroup))
        if self._in_range:
            ranged = next((g for g in reversed(self.groups[-2:]) if g.values), group)
            between = (
                _between(ranged.values[-1].fragment, value)
                if ranged.unit == unit and ranged.values
                else []
            )
            group.values += [Provision(each, start, token.end()) for each in between]
        group.closed = bool(group.values) and self.link == "and"
        group.values.append(Provision(value, start, token.end()))
        self.end, self.link, self._in_range, self._word_start = token.end(), "", False, None


def _lettered(number: int, letter: str | None) -> str:
    return f"{number}-{from_letter(letter)}" if letter else str(number)


def _between(first: str, last: str) -> list[str]:
    """Inside a range: 3 to 6, or 475-A to 475-D."""
    stem, _, low = first.rpartition("-")
    other_stem, _, high = last.rpartition("-")
    if stem != other_stem:
        stem, low, high = "", stem or low, other_stem or high
    if not (low.isdigit() and high.isdigit()) or int(high) - int(low) > _LONGEST_RANGE:
        return []
    return [f"{stem}-{n}" if stem else str(n) for n in range(int(low) + 1, int(high))]
