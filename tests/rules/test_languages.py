import pytest

import keywright
from keywright.errors import InputError
from keywright.rules.balance import is_balanced
from keywright.rules.capitals import with_only_names_raised
from keywright.rules.checking import Rules
from keywright.rules.foreign import language_fault
from keywright.rules.guard import Guard
from keywright.rules.inflection import content_words, inflect, lemma_of, word_family
from keywright.rules.languages import LANGUAGE
from keywright.rules.meaning import altered_fact
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.text import ends_sentence, split_sentences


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


@pytest.mark.parametrize(("typed", "code"), [("en-GB", "en"), ("Spanish", "es"), ("français", "fr"), ("nl", "nl")])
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


def planned(keywords, **fields):
    return plan(parse_request({"keywords": keywords, **fields}))


def broken(text, keywords=(), **fields):
    verdict = Rules(parse_request({"keywords": keywords, **fields})).check(text)
    return [fault.message for fault in verdict.faults]


def test_outside_english_other_forms_count_unless_they_are_turned_off():
    text, keywords = "Ana compra unas manzanas baratas.", ["comprar", "la manzana", "barato"]
    assert keywright.check(text, keywords, language="es").satisfied
    assert len(broken(text, keywords, language="es", inflect=False)) == 3
    for inflect_ in (None, False):
        request = parse_request({"keywords": keywords, "language": "Spanish", "inflect": inflect_})
        assert parse_request(request.to_dict()) == request


def test_a_word_processors_capitals_make_no_names():
    def read(*keywords, language):
        return [keyword.text for keyword in parse_request({"keywords": keywords, "language": language}).keywords]

    assert read("Comprar", "La manzana", "Madrid", language="es") == ["comprar", "la manzana", "Madrid"]
    assert read("Ana", "Madrid", language="es") == ["Ana", "Madrid"]
    assert read("Essen", "Weg", "Apfel", language="de") == ["Essen", "Weg", "Apfel"]


@pytest.mark.parametrize(
    ("keywords", "advice"),
    [
        ("Ana,comprar,manzana,barato", "--language to es for a text in Spanish"),
        ("la maison,le chien,acheter,pain", "--language to fr"),
        ("Hund,Katze,Apfel,Haus", "--language to de"),
        ("кошка,собака,дом", "--language to ru"),
    ],
)
def test_a_foreign_list_needs_its_language(keywords, advice):
    with pytest.raises(InputError, match=advice):
        planned(keywords.split(","))
    assert planned(keywords.split(","), language="en")


@pytest.mark.parametrize(
    "keywords",
    [
        "tortilla,fiesta,salsa,siesta,piñata,abuela",
        "déjà vu,crème brûlée,faux pas,carte blanche,croissant",
        "José,María,Guadalajara,João,Jürgen",
        "東京,Ярослав,ramen",
        "obsequious,perspicacious,schadenfreude",
    ],
)
def test_loan_words_and_names_do_not(keywords):
    assert planned(keywords.split(","))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Ana comprar manzana barato.", 'in "Ana comprar" the verb is not conjugated'),
        ("Ana, comprar manzana barato.", "it only strings words together, with no conjugated verb"),
        ("Ana quiere comprar manzanas baratas.", None),
        ("Ana went to the shop and she got a manzana.", "it is in English, and must be in Spanish"),
        ("Decidió comprar pan. Al comprar pan, vio a Ana comprar leche.", None),
    ],
)
def test_what_is_not_spanish_is_noticed(text, fault):
    assert language_fault(text, "es") == fault


@pytest.mark.parametrize(
    ("language", "easy", "hard", "word"),
    [
        ("es", "Lucía quiere comprarlo y comía manzanas.", "Ana es muy pusilánime.", "pusilánime"),
        ("fr", "Aujourd'hui, l'enfant va jusqu'à l'école.", "Il aime l'outrecuidance.", "l'outrecuidance"),
        ("de", "Jannik geht über die große Straße.", "Er sieht die Unzulänglichkeit.", "Unzulänglichkeit"),
    ],
)
def test_a_level_follows_the_language(language, easy, hard, word):
    assert not broken(easy, level="A2", language=language)
    assert broken(hard, level="A2", language=language) == [f'"{word}" is too rare a word for level A2']


def test_obscenities_follow_the_language():
    assert not broken("Le train est en retard.", language="fr")
    assert broken("Quelle merde !", language="fr") == ['the avoided "merde" appears']


def test_a_french_text_may_elide_before_a_keyword():
    french, english = planned(["école"], language="fr", level="A1"), planned(["école"])
    assert not Guard(french.layout, french.lengths).after("Il va à l'école.").owed
    assert Guard(english.layout, english.lengths).after("Il va à l'école.") is None


def test_a_german_noun_is_no_name_that_a_source_must_hold():
    facts = "Die Lampe ist aus Messing."
    assert not broken("Ein Geschenk aus Messing.", language="de", facts=facts)
    assert broken("Die Lampe ist aus Berlin.", language="de", facts=facts)


@pytest.mark.parametrize(
    "sentences",
    [
        ["El Sr. García y la Dra. Ruiz llegaron.", "¿Quién llama?", "«¡Hola!», dijo."],
        ["M. Petit et Mme Roy sont là.", "« Bonjour ! » dit-il.", "Elle répond : « Entrez. »"],
        ["Am 3. Mai kam Hr. Weber.", "Er sagte: „Ich bin da.“", "Wir essen z. B. Brot."],
        ["I am 5.", "Tom is 6."],
    ],
)
def test_sentences_and_quotations_end_where_they_should(sentences):
    assert split_sentences(" ".join(sentences)) == sentences
    assert all(map(is_balanced, sentences))
    assert all(map(ends_sentence, sentences))


def test_a_message_is_greeted_in_its_language():
    assert planned([], task="text", prompt="x", form="message", language="fr").frame[0].startswith("Bonjour,")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"language": "zu", "inflect": True}, "no dictionary of Zulu"),
        ({"language": "la", "level": "A1"}, "which words are rare in Latin"),
    ],
)
def test_a_rule_that_cannot_follow_the_language_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        planned(["umfula"], **fields)


def test_a_fit_guards_names_and_negations_but_not_every_capital():
    def altered(sentence, wording):
        fact = altered_fact(*(with_only_names_raised(text, "es") for text in (sentence, wording)))
        return fact and fact.kind

    assert altered("Compró pan en Madrid.", "Compra pan en Madrid.") is None
    assert altered("Compró pan en Madrid.", "Compra pan en Sevilla.") == "name"
    assert altered("Nunca compra pan.", "Compra pan.") == "negation"
