"""Writing from facts on a small model, a point at a time."""

import pytest
from writing.scripted import Scripted

from keywright import InputError
from keywright.keywords.fact_outline import FactOutline
from keywright.writer import checked_plan

FACTS = "Ridge pump: steel barrel; 120 psi; glass gauge; no frame mount"
TOLD = {
    "Ridge pump": "The Ridge pump has a steel barrel.",
    "120 psi": "It offers 120 psi, and has a glass gauge.",
    "no frame mount": "There is no frame mount.",
}


def telling(replies):
    def script(message):
        asked = message.rpartition("\n")[2]
        return next((reply for cue, reply in replies.items() if cue in asked), "")

    return script


def wordings(outline, told, reply):
    return outline.wordings(next(point for point in outline.points(0) if told in " ".join(point.told)), reply)


def of_facts(facts):
    return FactOutline(checked_plan({"task": "text", "prompt": "Describe it.", "facts": facts, "keywords": []}))


@pytest.mark.parametrize("seed", range(3))
def test_each_fact_is_told_once_and_nothing_else(writer_of, seed):
    false = {"Ridge pump": "The sturdy Ridge pump has a steel barrel.", "frame": "It has a frame mount."}
    engine = Scripted(telling(TOLD), telling(false), knows=" ".join([*TOLD.values(), *false.values()]))
    result = writer_of(engine).write("Describe it.", ["pump@start"], facts=FACTS, seed=seed, effort="best")
    assert result.text == " ".join(TOLD.values())
    assert [passage.text for passage in result.claims[1].passages] == ["120 psi", "glass gauge"]


@pytest.mark.parametrize(
    ("fact", "reply"),
    [
        ("no frame mount", "It comes with a frame mount."),
        ("no frame mount", "With no frame mount, it is quiet."),
        ("unfurnished", "It is unfurnished, and rent is not included."),
        ("hand wash only", "It is hand wash."),
        ("up to 40 kg", "It holds 40 kg."),
        ("400 g pack", "It comes in a 450 g pack."),
        ("glass marbles; recycled plastic", "It has glass marbles made from recycled plastic."),
    ],
)
def test_a_wording_that_bends_its_fact_is_not_taken(fact, reply):
    assert wordings(of_facts(f"Ridge kit; red; {fact}"), fact.partition(";")[0], reply) == {}


def test_a_comment_is_cut_off_and_the_name_gives_way_to_a_pronoun():
    found = wordings(
        of_facts(FACTS), "120 psi", "The Ridge pump has 120 psi and a glass gauge, making it very accurate."
    )
    assert min(found, key=found.get) == "It has 120 psi and a glass gauge."
    assert list(wordings(of_facts("Tempo shoes; red; mesh upper"), "mesh", "It has a mesh upper.")) == [
        "They have a mesh upper."
    ]


def test_a_length_that_the_facts_cannot_fill_is_refused_before_a_model_loads(writer_of, loaded):
    with pytest.raises(InputError, match="ask for 34 words or fewer"):
        writer_of(Scripted()).write("Describe it.", facts=FACTS, words=(50, 60))
    assert loaded == []


def test_a_bullet_is_one_line_without_the_name(writer_of):
    reply = "- Ridge pump, glass gauge."
    result = writer_of(Scripted(lambda _: reply, knows=reply)).write("List it.", facts=FACTS, items=4, seed=0)
    assert result.items == ("Steel barrel.", "120 psi.", "Glass gauge.", "No frame mount.")


def test_a_short_text_may_leave_a_fact_out_but_not_its_hedge():
    request = {"task": "text", "prompt": "Describe it.", "keywords": [], "max_chars": 99}
    outline = FactOutline(checked_plan(request | {"facts": "Tolley Cycles does repairs, usually the same day."}))
    assert wordings(outline, "repairs", "Tolley Cycles does repairs the same day.") == {}
