import pytest

from keywright.errors import InputError
from keywright.rules.inflection import content_words, inflect, lemma_of, word_family
from keywright.rules.languages import LANGUAGE


@pytest.mark.parametrize(
    ("language", "listed", "counted", "not_counted"),
    [
        ("es", "comprar", "compra,compro,compró,compraban,comprado", "comprador,compre ya"),
        ("es", "comer", "come,comí", "como,comida"),
        ("es", "barato", "barata,baratos,baratas", "barata tienda"),
        ("es", "puerto", "puertos", "puerta"),
        ("es", "la manzana", "manzana,manzanas", "la"),
        ("es", "levantarse", "levanta,levantó,levantar", "se"),
        ("es", "tener hambre", "tiene hambre,tenía hambre", "hambre"),
        ("es", "ir", "va,fue,iba", "es"),
        ("es", "Ana", "Ana", "Anas,ana"),
        ("fr", "fermer", "ferme,ferment,fermé,fermait", "fermier"),
        ("fr", "s'habiller", "habille,habillée", "habit"),
        ("fr", "lent", "lente,lentes", "lentement"),
        ("fr", "port", "ports", "porte"),
        ("fr", "la pomme de terre", "pommes de terre", "pomme"),
        ("de", "das Mädchen", "Mädchen", "mädchen"),
        ("de", "der Apfel", "Apfel,Äpfel", "der"),
        ("de", "aufstehen", "aufgestanden,steht auf,stand auf", "steht"),
        ("de", "Angst haben", "hat Angst,Angst hatte", "Angst"),
        ("de", "weiß", "weiße", "wusste"),
        ("it", "alzarsi", "alza,alzato", "si"),
        ("it", "giocare", "gioco,gioca", "giocatore"),
        ("pt", "levantar-se", "levanta,levantou", "se"),
        ("pt", "barato", "barata,baratas", "baratear"),
        ("nl", "kopen", "koopt,kocht", "koper"),
    ],
)
def test_a_listed_word_has_its_own_forms_and_no_others(language, listed, counted, not_counted):
    forms = inflect(listed, language)
    assert forms[0] == listed
    assert set(counted.split(",")) <= set(forms)
    assert set(not_counted.split(",")).isdisjoint(forms)


def test_a_word_leads_to_its_lemma_and_its_family():
    assert lemma_of("compró", "es") == lemma_of("comprarla", "es") == "comprar"
    assert "compraron" in word_family("compró", "es")
    assert "äpfel" in word_family("apfel", "de")
    assert content_words("la casa de mi abuela", "es") == ["casa", "abuela"]


@pytest.mark.parametrize(("typed", "code"), [("ES", "es"), ("Spanish", "es"), ("français", "fr"), ("nl", "nl")])
def test_a_language_is_given_by_its_code_or_name(typed, code):
    assert LANGUAGE.parse(typed, "language") == code


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("ja", "Japanese does not part its words by spaces"),
        ("Thai", "Thai does not part"),
        ("zh-TW", "Chinese does not part"),
        ("pt-BR", "takes no region or script; give pt"),
        ("esp", 'a code such as "es"'),
        ("", 'a code such as "es"'),
        (3, 'a code such as "es"'),
    ],
)
def test_any_other_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        LANGUAGE.parse(typed, "language")
