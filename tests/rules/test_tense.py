import pytest

import keywright
from keywright.errors import InputError
from keywright.rules.guard import Guard
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan

SAME_IN_BOTH_TENSES = [
    ("en", "Tom walked to the shop.", "Tom walks to the shop."),
    ("en", "They usually played outside.", "They usually play outside."),
    ("en", "She put on her coat.", "She puts on her coat."),
    ("en", "The old dog was tired and went home.", "The old dog is tired and goes home."),
    ("en", "It wasn't her broken watch.", "It's not her broken watch."),
    ("en", "I had never seen it.", "I have never had one."),
    ("es", "Ana compró una manzana.", "Ana compra una manzana."),
    ("es", "Los niños jugaban en el parque.", "Los niños juegan en el parque."),
    ("es", "Mi amiga ha terminado la cena.", "Mi amiga acaba la cena."),
    ("es", "Hace dos años tuvo un perro.", "No sé si existe ese perro."),
    ("fr", "Léa a fermé la porte.", "Léa ferme la porte."),
    ("fr", "Il s'est levé tôt.", "Il se lève tôt."),
    ("fr", "Elles sont déjà arrivées.", "Elles sont très contentes."),
    ("fr", "Il y a deux ans, il faisait froid.", "La porte est fermée et il fait très froid, je pense."),
]


def faults(text, tense, language="en", keywords=(), **options):
    verdict = keywright.check(text, keywords, tense=tense, language=language, **options)
    return [fault.message for fault in verdict.faults]


@pytest.mark.parametrize(("language", "past", "present"), SAME_IN_BOTH_TENSES)
def test_a_sentence_passes_in_its_own_tense_alone(language, past, present):
    assert not faults(past, "past", language)
    assert not faults(present, "present", language)
    assert faults(past, "present", language)
    assert faults(present, "past", language)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", '"I am hungry," Tom said. Did they walk? He helped Sam paint the walls.'),
        ("es", "Ana dijo: «Tengo hambre»."),
        ("es", "Ana entró.\n—Tengo hambre. Es tarde —dijo."),
        ("fr", "« J'ai faim ! » a dit Léa."),
    ],
)
def test_direct_speech_and_infinitives_are_free(language, text):
    assert not faults(text, "past", language)


def test_the_fault_quotes_the_verb():
    assert faults("Tom ran home. Then he eats.", "past") == ['"Then he eats" is in the present tense, wanted the past']


def test_a_keyword_is_exempt_only_as_it_was_typed():
    assert not faults("Tom says that he went.", "present", keywords=["went"])
    assert faults("Tom says that he went.", "present", keywords=["go"], inflect=True)


def test_the_guard_stops_a_verb_once_it_is_whole():
    planned = plan(parse_request({"keywords": [], "tense": "past", "words": [5, 9]}))
    guard = Guard(planned.layout, planned.lengths)
    assert guard.after("The is").must_grow
    assert guard.after("The island was").safe
    assert guard.after("The island is big") is None


def test_no_keyword_is_laid_out_in_the_wrong_tense():
    planned = plan(parse_request({"keywords": ["se lever"], "tense": "present", "language": "fr"}))
    spellings = {spelling.text for spelling in planned.layout.spellings}
    assert "lève" in spellings
    assert spellings.isdisjoint({"leva", "levait"})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"language": "de"}, "only in English, Spanish, French, and not in German"),
        ({"begin": "Tom is late."}, 'in the opening, "Tom is" is in the present tense'),
    ],
)
def test_refusals(fields, message):
    with pytest.raises(InputError, match=message):
        plan(parse_request({"keywords": [], "tense": "past", **fields}))
