import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.errors import UsageError
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.cpf import mask_cpf
from jurisner.indexing.passages import snippet_for
from jurisner.indexing.query import Query
from jurisner.indexing.terms import located_terms, text_terms


@pytest.mark.parametrize(
    "spellings",
    [
        "decisão decisões decisoes DECISAO decisa\u0303o deci\u00adsão",
        "tribunal tribunais",
        "ação ações",
        "imóvel imóveis",
        "civil civis",
        "útil úteis",
        "lei leis",
        "réu réus",
        "bem bens",
        "juiz juízes",
        "mês meses",
        "país países",
        "autor autora autores autoras",
        "recorrido recorrida recorridos",
        "acórdão acórdãos",
        "8.666 8666 nº8.666 N° 8666 n. 8.666 n.º 8.666 no 8666",
        "5º 5o 5",
    ],
)
def test_spellings_that_meet(spellings):
    assert len(set(text_terms(spellings))) == 1


@pytest.mark.parametrize(
    "words", ["caso casa", "juiz juízo", "civil cível", "1.5 15", "pena penal"]
)
def test_words_that_stay_apart(words):
    first, second = map(text_terms, words.split())
    assert first != second


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("nº 000.111.222-33.", "nº ***.***.***-**."),
        ("portador do 11144477735", "portador do ***********"),
        ("CPF/MF nº 000111222-\n33", "CPF/MF nº *********-\n**"),
        ("111 444 777/35", "*** *** ***/**"),
        ("protocolo 11144477736", None),
        ("0000373-18.2014.5.06.0141, R$ 111.444.777,35, CNPJ 11.444.777/0001-61", None),
    ],
)
def test_cpf(text, masked):
    assert mask_cpf(text) == (masked or text)


@given(st.text("ab é.\n", max_size=400), st.text("ab é.\n", max_size=400))
def test_highlights_point_at_the_match(before, after):
    snippet = snippet_for({"text": f"{before} Dano\nMoral {after}"}, Query('"danos morais"'))
    assert [snippet.text[start:end] for start, end in snippet.highlights] == ["Dano Moral"]


@given(st.lists(st.sampled_from([*"nNoas.º° \n15_-\u0301\u00ad", "000", "nº "])).map("".join))
def test_highlights_and_the_index_see_the_same_terms(text):
    assert text_terms(text) == [term for term, _, _ in located_terms(text)]


def test_a_query_of_only_symbols_is_an_error():
    with pytest.raises(UsageError, match="nothing to search for"):
        Query("§")


@pytest.mark.parametrize(
    ("url", "whole"),
    [
        ("http://localhost:9200", "http://localhost:9200/jurisner"),
        ("https://localhost/es/rulings/", "https://localhost:443/es/rulings"),
        ("http://[::1]:9200/a", "http://[::1]:9200/a"),
    ],
)
def test_addresses(url, whole):
    assert str(ServerAddress.parse(url)) == whole


@pytest.mark.parametrize(
    "url", ["localhost:9200", "http://localhost/*", "http://u:secret@localhost"]
)
def test_bad_addresses(url):
    with pytest.raises(UsageError) as error:
        ServerAddress.parse(url)
    assert "secret" not in str(error.value)
