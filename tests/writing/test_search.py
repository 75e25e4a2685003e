from itertools import product

import numpy as np
import pytest
from fake_engine import END, FakeEngine, random_logits
from writing.scripted import bigrams

from keywright import KeywrightError, ModelError
from keywright.prompts.building import Prompt
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.jobs import run_alone
from keywright.writing.policy import Policy
from keywright.writing.sampler import log_softmax
from keywright.writing.search import search
from keywright.writing.settings import Settings

TOY = (" Ann", " Bob", " Cy")


def toy_logits(engine, tokens):
    """Three names, a full stop and the end, with odds that depend on all that came before."""
    possible = [*engine.encode("".join(TOY) + "."), END]
    logits = np.full(len(engine.vocabulary.pieces), -100.0)
    logits[possible] = random_logits(engine, tokens)[possible] / 2
    return logits


@pytest.mark.parametrize(
    "record",
    [
        {"keywords": ["Bob"], "words": [1, 3]},
        {"keywords": ["Bob@50-100", "Cy"], "words": [3, 4]},
        {"keywords": ["Cy", "Ann Bob"], "words": [3, 4], "ordered": True, "max_uses": 1},
        {"keywords": [{"text": "Ann", "min_uses": 2}], "words": [4, 4], "avoid": ["Bob Ann"]},
    ],
)
def test_a_wide_search_at_temperature_0_finds_the_best_text_that_there_is(record):
    engine, planned = FakeEngine(toy_logits, TOY), plan(parse_request(record))
    policy = Policy(planned.layout, planned.lengths, engine.vocabulary)
    words = [name + stop for name in TOY for stop in ("", ".")]
    texts = ["".join(chosen) for size in range(1, 5) for chosen in product(words, repeat=size)]
    valid = [text for text in texts if planned.check(text).satisfied]
    assert len(valid) > 10

    for prompt in ([1], [2]):

        def merit(text, prompt=prompt):
            tokens = [*engine.encode(text), END]
            return np.mean([log_softmax(engine.start(prompt + tokens[:at]).logits)[t] for at, t in enumerate(tokens)])

        wide = Settings(temperature=0, beams=10_000)
        job = search(engine, Prompt(prompt), policy, ("", policy.start), wide, None, (), lambda *_: None)
        assert run_alone(job) == max(valid, key=merit).strip()


def test_the_model_chooses_where_a_keyword_goes(writer_of):
    """One that wants "cat" only after "the" gets it there, and not at its deadline."""
    usual = dict.fromkeys(["The", ".", " dog", " red", " ice", " of", " to", " the"], 0)
    writer = writer_of(bigrams(lambda last: usual | {" cat": -4 if last == " the" else -14}))
    results = [writer.story(["cat@20-90"], words=20, seed=seed) for seed in range(6)]
    assert all(result.text[: result.keywords[0].start].endswith("the ") for result in results)
    assert max(result.keywords[0].percent for result in results) < 80


def test_a_model_that_wants_only_to_stop_still_gives_distinct_drafts(writer_of):
    writer = writer_of(bigrams(lambda last: {"": 0}))
    drafts = writer.story(["cat", "dog"], words=(3, 3), n=3, beams=1, temperature=0)
    assert len({draft.text for draft in drafts}) == 3


def test_more_drafts_than_there_are_texts_is_an_error(writer_of):
    with pytest.raises(KeywrightError, match="distinct texts"):
        writer_of(bigrams(lambda last: {".": 0})).story(["Bob"], words=(1, 1), max_chars=4, n=9)


def test_a_text_that_is_all_keywords(writer_of):
    words = [f"w{number}" for number in range(50)]
    assert writer_of(FakeEngine()).story(words, words=(50, 50), ordered=True, beams=2, seed=0).satisfied


def test_an_opening_that_meets_everything_is_the_text(writer_of):
    assert writer_of(FakeEngine()).story(["cat"], begin="A  cat.", words=(2, 2), max_chars=6).text == "A cat."


@pytest.mark.parametrize("chats", [False, True])
def test_a_window_is_either_refused_as_too_short_or_enough(writer_of, chats):
    served = []
    for window in range(10, 260, 10):
        try:
            writer_of(FakeEngine(window=window, chats=chats)).story(["cat@90"], words=(20, 20), beams=2, seed=0)
            served.append(True)
        except ModelError as error:
            served.append(False)
            assert "window" in str(error)
    assert served == sorted(served)
    assert served[-1] > served[0]
