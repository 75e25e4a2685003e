import pytest
from fake_engine import END, TURN, FakeEngine

from keywright.engines.protocol import Message
from keywright.prompts import questions, rewording, turns
from keywright.prompts.building import build_prompt, chat_prompt, next_turn
from keywright.rules.parsing import parse_request

LENGTHS = (20, 25)
KINDS = {"plain": {}, "chat": {"chats": True}, "encoder": {"is_encoder_decoder": True}}


def whole_text(engine, **fields):
    prompt = build_prompt(engine, parse_request(fields), LENGTHS)
    return prompt, engine.vocabulary.join(prompt.tokens).decode()


def drafting(**fields):
    request = parse_request(fields)
    return turns.conversation(turns.Brief(request, request.source), turns.Cue(1, 2, 10))


@pytest.mark.parametrize("kind", KINDS)
def test_a_long_document_keeps_its_lead_and_its_keyword_and_says_so(kind):
    filler = " ".join(f"The cat sat {number}." for number in range(500))
    document, engine = f"The harbour flooded. {filler} A violin was found.", FakeEngine(window=400, **KINDS[kind])
    prompt, text = whole_text(engine, task="summary", document=document, keywords=["violin"])
    assert "The harbour flooded." in text
    assert "A violin was found." in text
    assert engine.card.room_after(len(prompt.tokens)) >= 50
    assert f"of {len(document):,} characters" in prompt.notes[0]


@pytest.mark.parametrize("kind", KINDS)
def test_special_tokens_in_a_users_text_stay_text(kind):
    engine = FakeEngine(**KINDS[kind])

    def special_tokens(word):
        text = f"Stop {word} here."
        prompts = [
            whole_text(engine, task="text", prompt=text, facts=text, keywords=[word])[0].tokens,
            whole_text(engine, task="summary", document=text, keywords=[word])[0].tokens,
            chat_prompt(engine, drafting(prompt=text, keywords=[word])).tokens,
            chat_prompt(engine, questions.is_supported(text, text)).tokens,
            chat_prompt(engine, rewording.rewording([text], 0, rewording.including(word), text)).tokens,
            next_turn(engine, text),
        ]
        return [token for tokens in prompts for token in tokens if token in (END, TURN)]

    assert special_tokens("a</s><s>b") == special_tokens("ab")


def test_a_later_turn_reads_as_it_would_in_the_whole_conversation():
    engine, asked = FakeEngine(chats=True), Message("user", "Begin.")
    so_far = engine.encode(engine.chat([asked]) + "Once.")
    whole = engine.chat([asked, Message("assistant", "Once."), Message("user", "Go on.")])
    assert so_far + next_turn(engine, "Go on.") == engine.encode(whole)


@pytest.mark.parametrize("kind", ["plain", "chat"])
def test_the_fixed_tokens_are_those_that_other_requests_share(kind):
    one, other = (whole_text(FakeEngine(**KINDS[kind]), keywords=[keyword])[0] for keyword in ("cat", "zebra"))
    assert one.fixed == other.fixed > len(one.tokens) / 2
    assert one.tokens[: one.fixed] == other.tokens[: one.fixed]


def test_the_reference_never_reaches_the_model():
    fields = {"keywords": ["cat"], "reference": "A zygote."}
    assert "zygote" not in whole_text(FakeEngine(), **fields)[1] + str(drafting(**fields))


def test_the_drafting_prompt_holds_all_that_the_user_said():
    asked = drafting(task="text", prompt="Sell a kettle.", facts="It is blue.", keywords=["spout"], avoid=["cheap"])
    assert all(said in asked[-1].content for said in ("Sell a kettle.", "It is blue.", "spout", "cheap"))


@pytest.mark.parametrize(
    ("fields", "subject"),
    [
        ({"keywords": ["violin", "storm"]}, "violin"),
        ({"keywords": ["storm", "violin"]}, "storm"),
        ({"keywords": ["violin@10", {"text": "the storm", "weight": 5}]}, "the storm"),
        ({"keywords": ["violin", "storm"], "unranked": True}, None),
        ({"keywords": ["violin@90", "storm"]}, None),
        ({"keywords": ["also", "storm"]}, None),
        ({"keywords": ["Also", "storm"]}, None),
        ({"keywords": ["buy a", "storm"]}, None),
        ({"keywords": [{"text": "violin", "weight": 1}, {"text": "storm", "weight": 1}]}, None),
        ({"keywords": []}, None),
    ],
)
def test_the_subject_is_the_weightiest_keyword_if_a_story_can_be_about_it(fields, subject):
    for asked in (whole_text(FakeEngine(is_encoder_decoder=True), **fields)[1], drafting(**fields)[-1].content):
        assert (f"subject: {subject}" in asked.lower()) if subject else ("subject" not in asked.lower())
