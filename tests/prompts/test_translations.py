import pytest

import keywright
from keywright.prompts.translations import examples_for, word_examples
from keywright.rules.parsing import parse_request
from keywright.rules.request import parse_keyword

CASES = [("es", "present"), ("es", "past"), ("fr", "present"), ("fr", "past"), ("de", None), ("it", None), ("pt", None)]


@pytest.mark.parametrize("inflect", [True, False])
@pytest.mark.parametrize(("language", "tense"), CASES)
def test_the_examples_keep_the_rules_that_they_teach(language, tense, inflect):
    rules = {"language": language, "tense": tense, "inflect": inflect}
    request = parse_request({"keywords": [], **rules})
    shown = [(sentence, [word]) for word, sentence in word_examples(request).items()]
    for example in examples_for(request):
        shown.append((" ".join(example.sentences), [parse_keyword(own).text for own in example.request["keywords"]]))
    assert len(shown) > 7
    assert [fault for text, words in shown for fault in keywright.check(text, words, **rules).faults] == []
