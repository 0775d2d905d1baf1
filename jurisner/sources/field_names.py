"""What a record's fields are for, by their usual Portuguese and English names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from jurisner.spelling import fold, squeeze

# In the order in which a ruling is read.
_PARTS = (
    "sumario|summary|resumo",
    "ementa|headnote|syllabus",
    "inteiroteor|integra|teor|conteudo|content|corpo|body|documento|document|texto|text|html",
    "relatorio|report",
    "votos?|opinion|fundamentacao",
    "acordao|decisao|decision|sentenca|despacho|julgado|dispositivo|ruling|judge?ment|tese",
)
_AFFIX = (
    "txt|tx|ds|dsc|des|texto?|html|conteudo|full|raw|plain|clean|complet[oa]|integral|original"
    "|formatad[oa]|semformatacao|limp[oa]|monocratica|d[aoe]|of|the"
)
_TEXT = [re.compile(f"(?:{_AFFIX})*(?:{part})(?:{_AFFIX})*") for part in _PARTS]

_THING = (
    "documento?|doc|acordao|decisao|ementa|julgado|jurisprudencia|sentenca|ruling|decision|record"
    "|comunicacao|publicacao"
)
_CODE = "id|seq|cod|codigo|cd|identificador|identifier|uuid|key"
_DATE = "(?:data|dt|dta|dat|date|datahora|dthr)(?:d[aoe]|of)?"
# Each list is best first.
_ID = [
    "id",
    "key|chave|uuid|guid|identificador|identifier",
    f"(?:{_CODE})(?:d[ao])?(?:{_THING})|(?:{_THING})(?:{_CODE})",
]
_COURT = [
    "court",
    "(?:sigla|sg|sgl)(?:do)?tribunal|tribunalsigla",
    "(?:nome(?:do)?|nm)?tribunal|tribunalnome|court(?:name|id)|corte",
]
_DAY = [
    "date|data",
    *(
        f"{_DATE}(?:{event})|(?:{event})(?:data|date|em|at|on)?"
        for event in (
            "julgamento|julg|sessao|judge?ment|decided",
            "publicacao|publ?|publicad[oa]|publication|published",
            "disponibilizacao|juntada|assinatura|filed",
        )
    ),
]
_DAY.insert(2, f"{_DATE}(?:{_THING}|despacho)|(?:{_THING})(?:data|date)|julgadoem")
_ROLES = [list(map(re.compile, role)) for role in (_ID, _COURT, _DAY)]
_SEALED = re.compile(
    r"(?:ind|is|em|flag|fl|in|st|processo|documento)?"
    r"(?:sealed|confidential|(?:nivel|grau)?(?:de)?sigilo(?:so|sa)?|segredo(?:(?:de)?justica)?)"
)


@dataclass(frozen=True)
class FieldChoices:
    """Fields that the user names, in the place of those found by name."""

    text_field: Sequence[str] | None = None
    id_field: str | None = None
    court_field: str | None = None
    date_field: str | None = None
    include_sealed: bool = False

    def __post_init__(self) -> None:
        named = [self.text_field] if isinstance(self.text_field, str) else self.text_field
        object.__setattr__(self, "text_field", tuple(named) if named else None)


@dataclass(frozen=True)
class Roles:
    """For each role, the fields that may fill it, best first."""

    text: tuple[str, ...]
    id: tuple[str, ...]
    court: tuple[str, ...]
    date: tuple[str, ...]
    sealed: tuple[str, ...]

    @property
    def count(self) -> int:
        return sum(map(bool, vars(self).values()))


@lru_cache(1024)
def roles_of(names: tuple[str, ...], choices: FieldChoices) -> Roles:
    plain = {name: squeeze(name[:80]) for name in names}

    def matching(
        patterns: Sequence[re.Pattern[str]], chosen: Sequence[str] | None
    ) -> tuple[str, ...]:
        if chosen:
            return tuple(n for own in chosen for n in names if fold(n).strip() == fold(own).strip())
        ranked = (
            n for pattern in patterns for n in sorted(names, key=len) if pattern.fullmatch(plain[n])
        )
        return tuple(dict.fromkeys(ranked))

    # The plain form of a record has `text`, and then nothing else is text.
    exact = [name for name in names if name.strip().lower() == "text"]
    ids, courts, dates = (
        matching(patterns, [chosen] if chosen else None)
        for patterns, chosen in zip(
            _ROLES, (choices.id_field, choices.court_field, choices.date_field), strict=True
        )
    )
    texts = matching(_TEXT, choices.text_field or exact[:1])
    return Roles(texts, ids, courts, dates, matching([_SEALED], None))
