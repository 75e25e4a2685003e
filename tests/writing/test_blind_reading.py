import pytest
import torch
from writing.texts import WordVocabulary, written

from keywright.rules.parsing import parse_request
from keywright.writing.blind_reading import BlindReading, keyword_places

REQUEST = parse_request({"keywords": ["take long", "cat"]})


def test_the_hidden_places_are_the_requests_own_keywords_and_the_token_after_each():
    vocabulary = WordVocabulary()
    prompt = vocabulary.prompt("Example cat ends Words: Take long , catalog or cat . Story:", preamble_size=3)
    assert keyword_places(prompt, REQUEST.keywords, vocabulary) == (4, 5, 6, 9, 10)


def test_every_token_of_a_new_keyword_is_read_blind_once_and_charged():
    vocabulary, blind = WordVocabulary(), BlindReading((1,), last_prompt_token=9)
    placed, waiting = (written(REQUEST, text, vocabulary) for text in ("We take long", "We take it"))
    rereads = blind.ask([waiting, placed], foresight=0)
    assert [(row, back, vocabulary.pieces[token]) for row, back, token, _ in rereads] == [
        (1, 1, b" take"),
        (1, 2, b" We"),
    ]

    assert blind.hear([waiting, placed], torch.zeros(2, 1000)) == {}
    assert placed.blind_log_prob == placed.parent.blind_log_prob == pytest.approx(-6.91, abs=0.01)
    assert placed.weight < -8 < waiting.weight == 0
    assert blind.expected_surcharge(waiting) == pytest.approx(-placed.weight)
    assert blind.ask([placed], foresight=0) == []


def test_a_keyword_that_opens_the_text_is_read_after_the_prompt():
    (reread,) = BlindReading((1,), 9).ask([written(REQUEST, "cat", WordVocabulary())], foresight=0)
    assert (reread.back, reread.token) == (1, 9)


def test_candidates_plan_only_early_and_while_they_owe_a_keyword():
    vocabulary, blind = WordVocabulary(), BlindReading((1,), 9)
    texts = ("cat take long now", "One day", "a b c d e f g h i j")
    candidates = [written(REQUEST, text, vocabulary) for text in texts]
    assert [(reread.row, reread.back) for reread in blind.ask(candidates, foresight=0.2)] == [(1, 0)]
    assert list(blind.hear(candidates, torch.zeros(1, 1000))) == [1]
    assert BlindReading((), 9).ask(candidates, foresight=1) == []
