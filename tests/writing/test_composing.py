"""Writing from facts on a small model, in drafts that are watched as they grow."""

import pytest
from writing.scripted import Scripted

from keywright import InputError
from keywright.keywords.fact_words import FactWords
from keywright.keywords.facts import omission_notes
from keywright.writer import checked_plan

FACTS = "Ridge pump: steel barrel; 120 psi; glass gauge; no frame mount"
FEATURES, LIMIT = (
    "The Ridge pump has a steel barrel. It offers 120 psi, and has a glass gauge.",
    "There is no frame mount.",
)


def drafting(writer_of, *drafts, **options):
    scripts = [lambda message, own=own: own for own in drafts]
    return writer_of(Scripted(*scripts, knows=" ".join(drafts), **options))


def of_facts(facts):
    return FactWords(checked_plan({"task": "text", "prompt": "Describe it.", "facts": facts, "keywords": []}))


@pytest.mark.parametrize("seed", range(3))
def test_each_fact_is_told_once_and_nothing_else(writer_of, seed):
    true = f"{FEATURES} {LIMIT}"
    writer = drafting(writer_of, true, true.replace("Ridge", "sturdy Ridge"), f"{FEATURES} It has a frame mount.")
    result = writer.write("Describe it.", ["pump@start"], facts=FACTS, seed=seed, effort="best")
    assert result.text == true
    assert [passage.text for passage in result.claims[1].passages] == ["120 psi", "glass gauge"]


def test_a_wording_that_several_drafts_share_is_preferred(writer_of):
    odd = "The Ridge pump is a steel barrel. It offers 120 psi and is a glass gauge."
    drafts = f"{FEATURES} {LIMIT}", f"{FEATURES} There is no frame mount.", f"{odd} {LIMIT}"
    assert drafting(writer_of, *drafts).write("Describe it.", facts=FACTS, seed=0, effort="best").text == drafts[0]


def test_a_sentence_that_tells_nothing_is_left_out(writer_of):
    writer = drafting(writer_of, f"{FEATURES} {LIMIT} Enjoy your new pump.")
    assert writer.write("Describe it.", facts=FACTS, seed=0).text == f"{FEATURES} {LIMIT}"


def test_a_limit_that_every_draft_leaves_out_is_added(writer_of):
    result = drafting(writer_of, FEATURES).write("Describe it.", facts=FACTS, seed=0)
    assert result.text == f"{FEATURES} Please note: no frame mount."


def test_a_notice_tells_every_fact_and_keeps_the_wording_of_its_rules(writer_of):
    trip = "The farm trip is on Friday."
    facts = "farm trip on Friday; bring a hat; no nuts"
    result = drafting(writer_of, f"{trip} We do not have nuts.", trip).write("Tell parents.", facts=facts, seed=0)
    assert result.text == f"{trip} Bring a hat. No nuts."


@pytest.mark.parametrize(
    "muddle", ["The coach leaves at 9 am and costs £9.", "It costs £9.", "The Mill Street coach leaves at 9 am."]
)
def test_a_notice_keeps_its_facts_apart(muddle):
    words = of_facts("Farm trip on Friday; coach leaves at 9 am; costs £9; park at the Mill Street garage")
    assert words.bends(muddle)
    assert not any(map(words.bends, ["The coach leaves at 9 am.", "The farm trip costs £9."]))


def test_a_notice_says_what_happens_on_its_day(writer_of):
    facts = "The hall floor will be sanded on Friday 3 May. Classes meet in the annexe."
    dated = "Classes meet in the hall annexe on Friday 3 May."
    assert "sanded" in drafting(writer_of, dated).write("Tell them.", facts=facts, seed=0).text
    request = checked_plan({"task": "text", "prompt": "Tell them.", "facts": facts, "keywords": []}).request
    assert omission_notes(request, dated) == [
        'the text leaves out the fact "The hall floor will be sanded on Friday 3 May."'
    ]


def test_a_notice_whose_keyword_is_in_no_sound_draft_still_opens_with_its_facts(writer_of):
    facts = "The hall is shut on Friday. Classes meet in the annexe."
    result = drafting(writer_of, "We are very sorry indeed.").write("Tell them.", ["regret"], facts=facts, seed=0)
    assert result.text.startswith(facts) and "regret" in result.text.lower()


@pytest.mark.parametrize(
    "reworded", ["The fair is on Friday. Families are welcome to help.", "The fair is on Friday. Families are invited."]
)
def test_a_notice_keeps_the_wording_of_its_sentences(writer_of, reworded):
    facts = "The fair has moved to Friday. Families are welcome."
    assert drafting(writer_of, reworded).write("Tell them.", facts=facts, seed=0).text == facts


def test_a_notice_keeps_a_pronoun_with_what_it_stands_for(writer_of):
    work, facts = "There is pool work on Friday.", "Pool work on Friday; the pool shuts; it opens at 6 am; no sauna"
    result = drafting(writer_of, f"{work} There is no sauna.").write("Tell them.", facts=facts, seed=0)
    assert "The pool shuts. It opens at 6 am." in result.text


def test_a_notice_moves_the_fact_that_holds_a_late_keyword(writer_of):
    trip, facts = "The farm trip is on Friday.", "farm trip on Friday; bring a hat; no nuts"
    result = drafting(writer_of, trip).write("Tell parents.", ["hat@end"], facts=facts, seed=0)
    assert result.text == f"{trip} No nuts. Bring a hat."


@pytest.mark.parametrize(
    ("count", "bullets"),
    [
        (4, ("Ridge pump: steel barrel", "120 psi", "Glass gauge", "No frame mount")),
        (3, ("Ridge pump: steel barrel", "120 psi; glass gauge", "No frame mount")),
    ],
)
def test_bullets_keep_the_wording_of_their_facts(writer_of, count, bullets):
    result = drafting(writer_of, "- Glass gauge with a steel barrel").write("List it.", facts=FACTS, items=count)
    assert result.items == bullets and all(claim.supported for claim in result.claims)


def test_a_keyword_that_names_the_product_joins_its_name_in_the_first_bullet(writer_of):
    result = drafting(writer_of, "- Made from a glass gauge").write("List it.", ["floor pump"], facts=FACTS, items=4)
    assert result.items == ("Ridge floor pump: steel barrel", "120 psi", "Glass gauge", "No frame mount")


def test_a_stock_line_fills_a_length_and_leaves_a_late_keyword_last(writer_of):
    writer = drafting(writer_of, f"{FEATURES} {LIMIT}")
    last, before_last = (writer.write("Sell it.", own, facts=FACTS, words=(26, 28)) for own in ([], ["mount@90"]))
    assert last.text == f"{FEATURES} {LIMIT} Get in touch with any questions."
    assert before_last.text == f"{FEATURES} Get in touch with any questions. {LIMIT}"


def test_a_sentence_that_fails_the_test_is_left_out(writer_of):
    writer = drafting(writer_of, f"{FEATURES} {LIMIT}", approves=lambda line: LIMIT not in line)
    assert writer.write("Describe it.", facts=FACTS, seed=0).text == f"{FEATURES} Please note: no frame mount."


@pytest.mark.parametrize(
    ("fact", "reply"),
    [
        ("no frame mount", "It comes with a frame mount."),
        ("no frame mount", "With no frame mount, it is quiet."),
        ("unfurnished", "It is unfurnished, and rent is not included."),
        ("hand wash only", "It is hand wash."),
        ("up to 40 kg", "It holds 40 kg."),
        ("max 15 kg per shelf", "Each shelf can weigh up to 15 kg."),
        ("max weight 15 kg", "It weighs a maximum of 15 kg."),
        ("280 g jar", "It is made with 280 g of kit."),
        ("Orders cannot be changed after noon.", "Orders made after noon cannot be changed."),
        ("no glue; two wheels", "It has no glue or two wheels."),
        ("Repairs are usually done the same day.", "Repairs are done the same day."),
        ("no textbook", "There is no textbook, so you can bring a friend."),
        ("400 g pack", "It comes in a 450 g pack."),
        ("glass marbles; recycled plastic", "It has glass marbles made from recycled plastic."),
        ("no frame mount", "It does not require a frame mount."),
        ("hems £12; zips from £15", "Hems start at £12, and zips are £15."),
        ("£32 an hour", "It starts at £32 an hour."),
        ("closed 3 to 5 August", "It is closed on 3 and 5 August."),
        ("use within 6 weeks", "Use it within 6 weeks for the best taste."),
        ("book online; no cards", "Cards are not taken, and you must book online."),
        ("cash only", "It is sold at our farm, for cash only."),
        ("Friday 17 May; no nuts", "We do not have nuts."),
        ("card payment only from August 1", "Card payment will be taken only from August 1."),
        ("on sale from 1 April", "It is on sale by 1 April."),
        ("steel blade, thin; oak handle", "It has a steel blade and a thin oak handle."),
        ("store in the dark", "It stores in the dark."),
    ],
)
def test_a_wording_that_bends_its_fact_is_not_taken(fact, reply):
    assert of_facts(f"Ridge kit; red; {fact}").bends(reply)


@pytest.mark.parametrize("reply", [FEATURES, LIMIT, "It has a glass gauge, but no frame mount."])
def test_a_plain_wording_is_taken(reply):
    assert not of_facts(FACTS).bends(reply)


@pytest.mark.parametrize(
    ("fact", "reply"), [("max 15 kg", "It holds up to 15 kg."), ("weighs up to 2 kg", "It weighs up to 2 kg.")]
)
def test_an_upper_limit_may_be_told_as_what_it_is(fact, reply):
    assert not of_facts(f"Ridge kit; red; {fact}").bends(reply)


def test_a_length_that_the_facts_cannot_fill_is_refused_before_a_model_loads(writer_of, loaded):
    with pytest.raises(InputError, match="ask for 34 words or fewer"):
        writer_of(Scripted()).write("Describe it.", facts=FACTS, words=(50, 60))
    assert loaded == []


def test_bullets_with_a_new_keyword_come_from_one_draft_that_states_the_limit(writer_of):
    features = "- Ridge pump with a steel barrel\n- Offers 120 psi, with a glass gauge\n"
    writer = drafting(writer_of, f"{features}- No frame mount", f"{features}- A lovely gift")
    result = writer.write("List it.", ["offers"], facts=FACTS, items=3, seed=0, effort="best")
    assert result.items == ("Ridge pump with a steel barrel", "Offers 120 psi, with a glass gauge", "No frame mount")


@pytest.mark.parametrize("form", [{"headline": True}, {"form": "lines"}])
def test_headlines_and_short_lines_differ_and_run_no_two_facts_together(writer_of, form):
    writer = drafting(writer_of, "- Shop the Ridge Pump\n- Pump With a Glass Gauge", "- 120 psi Steel Barrel")
    result = writer.write("Sell it.", facts=FACTS, items=14, each=True, max_chars=30, seed=0, **form)
    assert {"Discover Ridge Pump", "Pump With a Glass Gauge", "Ridge Pump: 120 psi"} < set(result.items)
    assert "120 psi Steel Barrel" not in result.items
