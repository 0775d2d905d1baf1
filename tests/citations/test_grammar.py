"""Text and the keys that it must give. F: stands for urn:lex:br:federal:."""

import datetime

import pytest

from jurisner.citations.resolving import resolve
from jurisner.citations.typed import cite
from jurisner.citations.wording import name_of
from jurisner.documents import Document
from jurisner.errors import UsageError

SHORT = {
    "CF": "F:constituicao:1988;1988",
    "CLT": "F:decreto.lei:1943;5452",
    "CP": "F:decreto.lei:1940;2848",
    "CDC": "F:lei:1990;8078",
    "CPC73": "F:lei:1973;5869",
    "CPC15": "F:lei:2015;13105",
    "CC16": "F:lei:1916;3071",
    "CC02": "F:lei:2002;10406",
    "LIC": "F:lei:1993;8666",
}


def expand(expected):
    keys, norm = [], ""
    for key in expected.split():
        norm = key.partition("!")[0] or norm
        whole = SHORT.get(norm, norm) + "".join(key.partition("!")[1:])
        keys.append(whole.replace("F:", "urn:lex:br:federal:"))
    return keys


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


def keys_in(text, court=None, date=None):
    day = datetime.date.fromisoformat(date) if date else None
    mentions = resolve(Document("d", text, court or None, day)).mentions
    return list(dict.fromkeys(key for mention in mentions for key in mention.keys))


CITATIONS = table("""
Lei nº 8.666/93 | LIC
lei 8666 | LIC
art. 157, 2º, I, do CP | CP!art157_par2_inc1
art. 37, 5º e 6º, da CF | CF!art37_par5 !art37_par6
art. 37 e 5º da CF | CF!art37 !art5
arts. 37, 5º e 6º da CF | CF!art37 !art5 !art6
art. 1º, 2º e 3º da CLT | CLT!art1 !art2 !art3
Lei n. 8.666, de 21 de junho de 1993 | LIC
Lei Federal n.º 8.666⁄1993 | LIC
Lei no 9.784, de 29.01.99 | F:lei:1999;9784
Lei 9.784 | F:lei:1999;9784
Leis nºs 8.666/93 e 10.520/02 | LIC F:lei:2002;10520
Lei 3.071/16 | CC16
parágrafo primeiro do artigo quinto da Constituição | CF!art5_par1
AI 791.292 | caso:stf:ai:791292
LC 101/00 | F:lei.complementar:2000;101
Decreto 20.910/32 | F:decreto:1932;20910
Decreto-lei nº 911/69 | F:decreto.lei:1969;911
MP 2.200-2/2001 | F:medida.provisoria:2001;2200-2
EC 45/2004 | F:emenda.constitucional:2004;45
Lei Maria da Penha | F:lei:2006;11340
Código de Processo Penal Militar | F:decreto.lei:1969;1002
art. 5º, LIV e LV, da CF/88 | CF!art5_cpt_inc54 !art5_cpt_inc55
inciso LV do artigo 5° da Constituição Federal | CF!art5_cpt_inc55
CF, art. 5o, inc. LV | CF!art5_cpt_inc55
art 5 lv cf | CF!art5_cpt_inc55
Constituição Federal, em seu art. 5.º, inciso LV | CF!art5_cpt_inc55
art. 5º, LV, da C.F. | CF!art5_cpt_inc55
art. 896, § 1º-A, I, da CLT | CLT!art896_par1-1_inc1
inciso I do § 1º-A do art. 896 da CLT | CLT!art896_par1-1_inc1
alíneas "a" e "c" do artigo 896 da CLT | CLT!art896_cpt_ali1 !art896_cpt_ali3
art. 42, parágrafo único, do CDC | CDC!art42_par1u
art. 42, p. único, CDC | CDC!art42_par1u
art. 105, III, "a", da Constituição | CF!art105_cpt_inc3_ali1
art. 105, III, a e c, da CF | CF!art105_cpt_inc3_ali1 !art105_cpt_inc3_ali3
art. 102, I, e, da CF | CF!art102_cpt_inc1_ali5
art. 102, I, d e e, da CF | CF!art102_cpt_inc1_ali4 !art102_cpt_inc1_ali5
art. 102, I, l, da CF | CF!art102_cpt_inc1_ali12
alínea a do inciso III do art. 105 da CF | CF!art105_cpt_inc3_ali1
art. 37, caput, da Carta Magna | CF!art37_cpt
art. 37, caput e § 6º, da CF | CF!art37_cpt !art37_par6
caput e §§ 5º e 6º do art. 461 do CPC/73 | CPC73!art461_cpt !art461_par5 !art461_par6
arts. 5º, XXXV e LV, e 93, IX, da CF | CF!art5_cpt_inc35 !art5_cpt_inc55 !art93_cpt_inc9
arts. 2º, § 2º, e 5º do CDC | CDC!art2_par2 !art5
arts. 489, §§ 1º e 2º, e 1.022, II, do CPC/2015 | CPC15!art489_par1 !art489_par2 !art1022_cpt_inc2
artigo 10, § 1º, e inciso II do artigo 12 do CDC | CDC!art10_par1 !art12_cpt_inc2
inciso III do art. 1º e inciso IV do art. 3º da CF | CF!art1_cpt_inc3 !art3_cpt_inc4
arts. 12 a 14 do CDC | CDC!art12 !art13 !art14
art. 14, §§ 1º a 3º, do CDC | CDC!art14_par1 !art14_par2 !art14_par3
art. 6º, incisos VI a VIII, do CDC | CDC!art6_cpt_inc6 !art6_cpt_inc7 !art6_cpt_inc8
art. 121, § 2º, I e IV, c/c o art. 14, II, ambos do Código Penal | CP!art121_par2_inc1 !art121_par2_inc4 !art14_cpt_inc2
art. 14 do CDC c/c art. 186 do CC/02 | CDC!art14 CC02!art186
arts. 5º, LV, da CF, 14 do CDC e 186 do CC/02 | CF!art5_cpt_inc55 CDC!art14 CC02!art186
§ 3o. do art. 20 do CPC/73 | CPC73!art20_par3
art. 2º da Lei 924/2015 do Município de Candeias/BA | urn:lex:br;bahia;candeias:municipal:lei:2015;924!art2
arts. 311 e seguintes do CP | CP!art311
art. 543-C do CPC | CPC73!art543-3
art. 1.022 do NCPC | CPC15!art1022
art. 177 do Código Civil de 1916 | CC16!art177
art. 153 da CF/67 | F:constituicao:1967;1967!art153
art. 255, § 4º, do RISTJ | urn:lex:br:superior.tribunal.justica:regimento.interno!art255_par4
Resolução CNJ nº 121/2010 | urn:lex:br:conselho.nacional.justica:resolucao:2010;121
Lei nº 11.608/2003 do Estado de São Paulo | urn:lex:br;sao.paulo:estadual:lei:2003;11608
Súmula 7/STJ | sumula:stj:7
SÚMULA Nº 07 DO SUPERIOR TRIBUNAL DE JUSTIÇA | sumula:stj:7
enunciado n. 691 da Súmula do Supremo Tribunal Federal | sumula:stf:691
Súmula STJ 7 | sumula:stj:7
STJ, Súmula 7 | sumula:stj:7
Súmulas 5 e 7/STJ e 282 e 356 do STF | sumula:stj:5 sumula:stj:7 sumula:stf:282 sumula:stf:356
Súmula 331, IV e V, do C. TST | sumula:tst:331
Súmula Vinculante 10 | sumula.vinculante:stf:10
SV 10 | sumula.vinculante:stf:10
Tema 1.076 do STJ | tema:stj:1076
Tema Repetitivo nº 1076 | tema:stj:1076
Tema 810 da repercussão geral | tema:stf:810
OJ 111 da SBDI-1 | oj:tst.sbdi1:111
Orientação Jurisprudencial nº 351, da SDI-I, do TST | oj:tst.sbdi1:351
AgRg no REsp 1.044.558/RS | caso:stj:resp:1044558
resp 1044558 | caso:stj:resp:1044558
EDcl no AgInt no Agravo em Recurso Especial nº 123.456 - SP | caso:stj:aresp:123456
REsps 1.111.111/SP, 222.222/RJ e 333.333/MG | caso:stj:resp:1111111 caso:stj:resp:222222 caso:stj:resp:333333
RE 123.456-AgR/SP | caso:stf:re:123456
RE-AgR 123.456-7 | caso:stf:re:123456
ADIs 4.357 e 4.425 | caso:stf:adi:4357 caso:stf:adi:4425
STF, HC 126.292 | caso:stf:hc:126292
HC 123.456/SP, Rel. Min. Fulano, Quinta Turma | caso:stj:hc:123456
AgR-REspe nº 388-12/PB | caso:tse:respe:38812
Acórdão 1.160/2016-TCU-Plenário | caso:tcu:acordao.plenario:1160/2016
Acórdãos 10/2015 e 20/2016, ambos da 1ª Câmara do TCU | caso:tcu:acordao.primeira.camara:10/2015 caso:tcu:acordao.primeira.camara:20/2016
TST-AIRR-373-18.2014.5.06.0141 | cnj:0000373-18.2014.5.06.0141
00003731820145060141 | cnj:0000373-18.2014.5.06.0141
""")


@pytest.mark.parametrize(("text", "expected"), CITATIONS)
def test_citations(text, expected):
    assert cite(text) == expand(expected)
    assert keys_in(f"Decidiu-se com base em: {text}. Nego provimento.") == expand(expected)


@pytest.mark.parametrize(("text", "expected"), CITATIONS)
def test_a_keys_name_reads_back_as_the_key(text, expected):
    for key in expand(expected):
        assert cite(name_of(key)) == cite(key) == [key]


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
7 de agosto de 2006 | data:2006-08-07
1º.8.2006 | data:2006-08-01
agosto de 2006 | data:2006-08
art. 535 do CPC | CPC15!art535
Superior Tribunal de Justiça | org:stj
lc 101 | F:lei.complementar:2000;101
"""),
)
def test_typed_only(text, expected):
    assert cite(text) == expand(expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "dano moral",
        "art. 5º",
        "Súmula 7",
        "HC 123.456",
        "Lei Municipal nº 8.666/93",
        "Lei Estadual 8.666/93",
        "Lei 1.234/2010",
        "art. 483 do Código Civil português",
        "art. 5º da Constituição Estadual",
        "373-19.2014.5.06.0141",
        "Acórdão 1.160/2016",
        "art. 5º da CF e art. 7º",
        "01/01/2020 " + "1" * 900 + "!",
        "31 de fevereiro de 2006",
    ],
)
def test_what_cannot_be_resolved_is_an_error_with_examples(text):
    with pytest.raises(UsageError, match="Examples"):
        cite(text)


@pytest.mark.parametrize(
    ("text", "court", "date", "expected"),
    table("""
Viola o art. 535 do CPC. | | 2015-12-01 | CPC73!art535
Viola o art. 535 do CPC. | | 2016-03-18 | CPC15!art535
Viola o art. 535 do CPC. | | |
Viola o art. 535 do CPC. Brasília, 3 de maio de 2012. | | | CPC73!art535
Rege o CPC/1973. Viola o art. 535 do CPC. | | 2020-01-01 | CPC73 !art535
Art. 20 do CPC/73 e art. 85 do CPC/15. O art. 20 do CPC, e o art. 9º do CPC. | | 2020-01-01 | CPC73!art20 CPC15!art85 !art9
O art. 177 do antigo Código Civil e o art. 205 do novo Código Civil. | | 2008-01-01 | CC16!art177 CC02!art205
O art. 3º da Lei de Licitações. | | 2022-01-01 |
O art. 3º da Lei de Licitações. | | 2019-01-01 | LIC!art3
O art. 14 do CDC afasta o art. 18 do mesmo diploma legal. | | | CDC!art14 !art18
A Lei Municipal 12/90 e o art. 2º da referida lei. | | |
A Lei Estadual nº 9.784/99, isto é, a Lei 9.784. | STJ | |
A Lei Estadual nº 9.784/99. | TJ-SC | | urn:lex:br;santa.catarina:estadual:lei:1999;9784
CPC/15, art. 5º; CF, art. 6º. | | | CPC15!art5 CF!art6
A constituição do crédito, cf. fls. 12, no CC. Foi ao 5 de maio. | | |
Como decide o STJ, incide a Súmula 54. | TJSP | | sumula:stj:54
Incide a Súmula 54. Depois, a Súmula 54 do STJ. | TJSP | | sumula:stj:54
Condenação, pela Lei 8.429/92, do Município de Petrópolis/RJ. | | | F:lei:1992;8429
A Lei 7.243, de 30.10.2014, do Município de Petrópolis/RJ. | | | urn:lex:br;rio.janeiro;petropolis:municipal:lei:2014;7243
O art. 6º do CDC - se aplicável - e o dever, pelo art. 196 da CF, do Estado. | | | CDC!art6 CF!art196
Incide a Súmula 54. | TJSP | |
Não cabe habeas corpus. 6. Nem ADI. 7. É a lei. 8. Nego. | STF | |
Incide a Súmula 54 (e-STJ fl. 3). | TJSP | |
Há repercussão geral. Veja o Tema 810. | STJ | |
Incide a Súmula 7. | STJ | | sumula:stj:7
Incide a Súmula 284. | STJ | |
Incide a Súmula 5 desta Corte. | TJSP | | sumula:tjsp:5
Incide a Súmula 7 do STJ, 15 dias depois. | | | sumula:stj:7
Veja o HC 123.456/SP. | STF | | caso:stf:hc:123456
Veja o CC 103.025/SC e o CC 2002. | STJ | | caso:stj:cc:103025 CC02
Veja o Agravo de Instrumento 905.942/RS. | STJ | | caso:stj:ag:905942
(TJRS, Apelação Cível nº 70012345678, rel. Des. Fulano) | TJSC | | caso:tjrs:apelacao:70012345678
Veja o Acórdão 946/2013-Plenário. | TCU | | caso:tcu:acordao.plenario:946/2013
"""),
)
def test_the_document_fills_in_what_a_citation_leaves_out(text, court, date, expected):
    assert keys_in(text, court, date) == expand(expected)


def test_also_does_not_part_provisions_from_their_norm():
    assert keys_in("art. 14, §§ 3º e 4º, também do CDC") == expand("CDC!art14_par3 !art14_par4")


@pytest.mark.parametrize("heading", ["Art. 2º A", "Art. 12. A", "Art. 2º - A", "§ 1º A"])
def test_the_heading_of_an_article_is_not_of_the_law_that_it_amends(heading):
    assert keys_in(f"{heading} Lei nº 8.666/93 passa a vigorar") == expand("LIC")


def test_a_state_is_not_a_code():
    assert keys_in("Fortaleza/CE, art. 5º") == []
    assert keys_in("CE, art. 5º") == expand("F:lei:1965;4737!art5")


def test_a_quoted_court_of_appeal_is_not_the_high_court_that_quotes_it():
    text = "Súmulas 44 e 45 deste Tribunal de Justiça"
    assert keys_in(text, "STJ") == []
    assert keys_in(text, "TJPR") == ["sumula:tjpr:44", "sumula:tjpr:45"]
    assert keys_in("Súmula 44 deste Superior Tribunal de Justiça", "STJ") == ["sumula:stj:44"]
