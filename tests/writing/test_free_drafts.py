"""Stories whose keywords may stand anywhere."""

import pytest
from writing.scripted import Scripted

from keywright.keywords.verbs import suits_present
from keywright.prompts.rewording import recasts
from keywright.rules.parsing import parse_request

OPENING = "Mia took her old violin to the park on a warm and sunny day in June. She played it for an hour by the pond."
SOUND, SILLY = f"{OPENING} Then the ducks began to scatter.", f"{OPENING} Then the moon began to scatter."
INFLECTED = f"{OPENING} Then the ducks scattered."
OPTIONS = {"keywords": ["violin", "scatter"], "words": (26, 34), "seed": 0}


def storyteller(*stories, rewords=lambda line: "", **options):
    def telling(story):
        return lambda message: story if "Words: violin" in message else rewords(message.rpartition("\n")[2])

    return Scripted(*map(telling, stories), knows=" ".join([*stories, SOUND, SILLY]), **options)


def test_the_story_that_makes_sense_is_taken_whole_and_is_shown_as_it_grows(writer_of):
    engine, shown = storyteller(SILLY, SOUND, approves=lambda story: "moon" not in story), []
    (result,) = writer_of(engine).run(OPTIONS, lambda step: shown.append(step.text))
    assert (result.text, result.written_by) == (SOUND, ("draft: fake",))
    assert "Mia took her" in shown


def test_a_keyword_in_the_wrong_form_is_mended_in_its_own_sentence(writer_of):
    def rewords(line):
        return "Then the ducks began to scatter." * ("scattered" in line and recasts("scatter")[1] in line)

    result = writer_of(storyteller(INFLECTED, rewords=rewords)).story(**OPTIONS)
    assert (result.text, result.written_by) == (SOUND, ("draft: fake", "fit: fake"))


@pytest.mark.parametrize("seed", range(3))
def test_a_story_with_an_incorrect_sentence_gives_way_to_one_without(writer_of, seed):
    engine = storyteller(SILLY, SOUND, approves=lambda line: not line.endswith(") Then the moon began to scatter."))
    assert writer_of(engine).story(**OPTIONS | {"seed": seed}).text == SOUND


@pytest.mark.parametrize("debris", ["**Mia** ", "The Violin\n\n", "Title: "])
def test_a_draft_with_a_title_or_markup_is_not_used(writer_of, debris):
    engine = storyteller(debris + SILLY, SOUND, approves=lambda story: "moon" in story)
    assert writer_of(engine).story(**OPTIONS).text == SOUND


def test_a_window_too_short_for_free_drafts_still_gives_a_story(writer_of):
    assert writer_of(storyteller(SOUND, window=400)).story(**OPTIONS, beams=2).satisfied


@pytest.mark.parametrize(
    ("fields", "suits"),
    [
        ({"keywords": ["give up", "hesitate", "castle"]}, True),
        ({"keywords": ["hesitate", "castle"]}, False),
        ({"keywords": ["give up", "hesitate", "brought"]}, False),
        ({"keywords": ["give up", "hesitate"], "prompt": "A tale in the third person."}, False),
        ({"keywords": ["give up", "hesitate"], "begin": "Once"}, False),
        ({"keywords": ["give up", "hesitate"], "inflect": True}, False),
    ],
)
def test_bare_verbs_ask_for_the_present_tense_unless_the_request_says_otherwise(fields, suits):
    assert suits_present(parse_request(fields)) == suits
