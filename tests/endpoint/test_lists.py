"""A capable model is asked for a whole list at once: on a server, or in a chat window."""

import pytest

import keywright

HEADLINES = {"items": 3, "each": True, "headline": True, "max_chars": 22, "end": "| Quay"}
FIRST = """Here are your headlines:

1. **Cotton Tote** | Quay
2. The Tote That Carries It All | Quay
3. Need a Tote? | Quay"""


def prompts(server):
    return [body["messages"][-1]["content"] for body in server.bodies]


def test_only_the_item_that_fails_is_asked_for_again(server, remote):
    server.answer = lambda body: FIRST if len(server.bodies) == 1 else "One Big Tote"
    result = remote().write("Advertise a bag.", ["tote"], **HEADLINES)
    assert result.items == ("Cotton Tote | Quay", "Need a Tote? | Quay", "One Big Tote | Quay")
    assert result.usage["calls"] == 2


def test_a_list_from_facts_is_tested_in_one_call_and_a_false_item_is_written_again(server, remote):
    def answer(body):
        prompt = body["messages"][-1]["content"]
        if "Does the source support" in prompt:
            sentences = prompt.partition("Sentences:\n")[2].partition("\n\n")[0].splitlines()
            return "\n".join(f"{line[0]} {'No' if 'forever' in line else 'Yes'}" for line in sentences)
        return "- Woven from cotton\n- Lasts forever" if "exactly 2 bullet" in prompt else "It has room for 18 litres."

    server.answer = answer
    result = remote().write("Sell a bag.", ["cotton"], facts=["cotton", "18 litres"], items=2)
    assert result.text == "• Woven from cotton\n• It has room for 18 litres."
    assert [result.text[claim.start : claim.end] for claim in result.claims] == list(result.items)
    assert [claim.passage for claim in result.claims] == ["cotton", "18 litres"]


def test_a_message_keeps_its_own_greeting_and_signature(server, remote):
    email = "Dear Ms Rao,\n\nYour order is late.\n\nIt will come soon.\n\nBest regards,\nThe shop"
    server.answer = lambda body: email
    assert remote().write("Write an email about a delay.", ["order"], words=(10, 60), voice="Cheers!").text == email
    assert "a sign-off" in prompts(server)[0]
    assert "Cheers!" in prompts(server)[0]


def test_a_chat_window_is_asked_again_for_the_missing_items_alone():
    request = {"prompt": "Advertise a bag.", **HEADLINES}
    assert "at most 22 characters" in keywright.ask(["tote"], **request)
    first = keywright.answer(FIRST, ["tote"], **request)
    assert first.problems[0] == "items still wanted: 1 of 3"
    assert "do not repeat them:\n- Cotton Tote | Quay\n- Need a Tote? | Quay" in first.follow_up
    (result,) = keywright.answer([FIRST, "1. One Big Tote | Quay"], ["tote"], **request).results
    assert len(result.items) == 3
    assert result.satisfied


def test_a_chat_window_gives_a_whole_list_or_a_sentence_for_each_word():
    assert keywright.answer("1. A cat\n2. A dog", ["fox"], items=2, words=(2, 9)).problems == ['"fox" is missing']
    assert keywright.answer("1. A cat\n2. A fox", ["fox"], items=2, words=(2, 9)).results[0].text == "• A cat\n• A fox"
    reply = "1. The dog began to bark at me.\n2. The cat ran from a big dog."
    follow_up = keywright.answer(reply, ["cat", "dog"], per_word=True).follow_up
    assert 'For each of "cat", write' in follow_up


def test_more_bullets_than_facts_are_refused_but_headlines_may_repeat_one(server, remote):
    request = {"facts": "Quay tote; cotton; 18 litres", "items": 3}
    with pytest.raises(keywright.InputError, match=r"2 facts cannot fill 3 bullets.*ask for 2"):
        remote().write("Sell a bag.", [], **request)
    assert not server.bodies
    for other in ({"items": 2}, {"headline": True}, {"form": "lines"}, {"allow_new": True}):
        assert "Give exactly" in keywright.ask(prompt="Sell a bag.", **request | other)


@pytest.mark.parametrize("shape", [{}, {"words": (20, 22)}, {"items": 2}, {"per_word": True}])
def test_the_language_and_the_tense_are_asked_for(shape):
    prompt = keywright.ask(["comprar"], language="es", tense="past", **shape)
    assert "natural Spanish" in prompt
    assert "in the past tense" in prompt
