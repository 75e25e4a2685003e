import pytest

import keywright
from keywright.keywords.facts import each_fact, named_facts, stated_facts
from keywright.rules.parsing import parse_request


@pytest.mark.parametrize(
    ("facts", "each"),
    [
        ("Refunds: not available; Dishwasher safe: no", ["Refunds: not available", "Dishwasher safe: no"]),
        ("Quay tote: cotton, navy, 18 litres.", ["Quay tote", "cotton", "navy", "18 litres"]),
        ("gel, 50 ml, not for children, pets, or ponds", ["gel", "50 ml", "not for children, pets, or ponds"]),
        ("gel, no scent, 50 ml", ["gel", "no scent", "50 ml"]),
        ("Quay tote / navy, or red / 18 litres", ["Quay tote", "navy, or red", "18 litres"]),
        ("Bright gel | 50 ml | not for cats | dogs", ["Bright gel", "50 ml", "not for cats / dogs"]),
        ("cotton, navy, sizes S / M / L / XL", ["cotton", "navy", "sizes S / M / L / XL"]),
        ("Dr. Lee opens on March 3, 2025", ["Dr. Lee opens on March 3, 2025"]),
        ("- felt\n- -5 degrees inside", ["felt", "-5 degrees inside"]),
        ("It is shut on Monday, Tuesday, and the day after. Call Ana.", None),
    ],
)
def test_facts_are_parted_with_their_meaning_kept(facts, each):
    assert each_fact(facts) == (each or ["It is shut on Monday, Tuesday, and the day after.", "Call Ana."])


@pytest.mark.parametrize(
    ("facts", "name"),
    [
        ("Quay tote: cotton; navy", "Quay tote"),
        ("Quay tote; cotton; navy", "Quay tote"),
        ("Colour: navy\nName: Quay tote", "Quay tote"),
        ("Colour: navy\nSize: large", None),
        ("Name: Quay tote\ncotton", "Quay tote"),
        ("Colour: navy; cotton", None),
        ("cotton; navy", None),
        ("Not for pets; navy", None),
    ],
)
def test_the_name_is_told_from_the_facts(facts, name):
    assert named_facts(facts)[0] == name


def test_a_prompt_states_facts_only_after_naming_them():
    def stated(prompt):
        return stated_facts(parse_request({"task": "text", "keywords": [], "prompt": prompt}))

    assert stated("Use only these facts. Two glasses.").strip() == "Two glasses."
    assert stated("Write it from these facts only. Oak.").strip() == "Oak."
    assert not stated("Use these facts to write a cheerful advert")
    assert stated("Explain rain.") is None


def test_a_pasted_reply_that_leaves_out_a_limit_says_so():
    facts = "Moor scarf; wool; not waterproof"
    (result,) = keywright.answer("The Moor scarf is made of wool.", prompt="Describe it.", facts=facts).results
    assert 'the text leaves out the limit "not waterproof"' in result.notes


def test_a_fact_that_is_left_out_is_named_only_for_a_notice():
    def omissions(facts):
        (result,) = keywright.answer("The choir meets in the hall.", prompt="Tell.", facts=facts, words=(5, 9)).results
        return [note for note in result.notes if "leaves out" in note]

    assert omissions("choir meets; in the hall; on Monday") == ['the text leaves out the fact "on Monday"']
    assert omissions("choir meets; in the hall; bring water") == []
