"""The guarantee under a tense, and in other languages, with a model that babbles."""

from random import Random

import pytest
from request_strategies import mixed_request
from writing.babbler import Babbler

import keywright
from keywright import InputError, ModelError


def test_a_tense_leads_to_no_dead_end(writer_of):
    writer, written = writer_of(Babbler(chats=False)), 0
    for seed in range(24):
        random = Random(seed)
        record = mixed_request(random) | {"tense": random.choice(["past", "present"]), "beams": 1, "allow_new": True}
        record["keywords"] += random.sample(["they", "walk", "went", "is", "she"], 2)
        try:
            drafts = writer.run(record)
        except InputError:
            continue
        written += all(result.satisfied for result in drafts)
    assert written > 4


@pytest.mark.parametrize("chats", [False, True])
@pytest.mark.parametrize("tense", ["past", "present"])
def test_a_french_text_keeps_its_rules_or_is_not_returned(writer_of, chats, tense):
    keywords, rules = ["se lever@start", "l'école", "content@end"], {"language": "fr", "tense": tense, "level": "A1"}
    try:
        result = writer_of(Babbler(chats=chats)).story(keywords, words=12, seed=1, beams=1, **rules)
    except ModelError as error:
        assert "it is in English" in str(error)
    else:
        assert keywright.check(result.text, keywords, words=12, **rules).satisfied


def test_bare_words_are_never_a_success(writer_of):
    with pytest.raises(ModelError, match="conjugated"):
        writer_of(Babbler(chats=False)).story(
            ["Ana", "comprar", "manzana", "barato"], language="es", inflect=False, ordered=True, words=(4, 4), seed=1
        )
