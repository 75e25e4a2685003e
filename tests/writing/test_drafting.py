import pytest
from writing.scripted import Scripted

from keywright.rules.guard import Guard
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.cues import is_cramped, next_cue

SOUND = "Mia tuned her old violin and played it for the whole village."
IDLE = "Mia sat at home all day and did nothing at all."


def drafter(*replies, **options):
    return Scripted(*(lambda _, reply=reply: reply for reply in replies), knows=" ".join(replies), **options)


def test_a_draft_that_meets_the_rules_is_the_text_word_for_word(writer_of):
    result = writer_of(drafter(IDLE, SOUND)).story(["violin"], words=(10, 13), seed=0)
    assert (result.text, result.written_by) == (SOUND, ("draft: fake",))


def test_a_model_that_falls_silent_is_finished_by_the_search_from_what_it_had_written(writer_of):
    engine = Scripted(lambda message: SOUND * ("violin" in message), knows=SOUND)
    result = writer_of(engine).story(["violin"], words=(24, 28), seed=0, beams=2)
    assert result.text.startswith(SOUND)
    assert result.written_by == ("draft: fake", "search: fake")


@pytest.mark.parametrize("opening", ["Mia took her old violin to the U.S. ", 'Mia said, "Play my old violin.\n'])
def test_a_draft_that_runs_on_into_a_cue_is_dropped(writer_of, opening):
    engine = drafter(f"{opening}Sentence 2 of 4, she played.", SOUND)
    for seed in range(3):
        assert writer_of(engine).story(["violin"], words=(10, 18), seed=seed).text == SOUND


def cues_followed(record):
    """The cues for a writer that does just as it is told, with its keywords a few words into each passage."""
    planned = plan(parse_request(record))
    guard = Guard(planned.layout, planned.lengths)
    progress, cues = guard.start(), []
    while not (cues and cues[-1].is_last):
        cues.append(cue := next_cue(planned, progress, len(cues) + 1))
        keywords = [*cue.using, *cue.some_of[: cue.how_many]]
        fillers = ["so"] * (cue.words - len(keywords))
        passages = (" ".join(["", *fillers[:at], *keywords, *fillers[at:]]) + "." for at in range(len(fillers) + 1))
        progress = next(filter(None, (guard.advance(progress, passage.encode()) for passage in passages)))
    return cues, progress


@pytest.mark.parametrize(
    "record",
    [
        {"keywords": ["lighthouse@10", "violin@50", "forgave@90"], "words": [50, 54]},
        {"keywords": ["dentist@0", "thunder@60"], "words": [40, 44]},
        {"keywords": ["ant", "bee", "cow", "doe", "eel", "fox", "gnu"], "words": [45, 55], "ordered": True},
        {"keywords": ["ant", "bee@end", "cow", "doe"], "words": [180, 200]},
        {"keywords": ["ant", "bee"], "words": [6, 8]},
    ],
)
def test_a_writer_who_follows_the_cues_meets_the_rules(record):
    cues, progress = cues_followed(record)
    assert progress.complete
    assert sum(len(cue.using) + cue.how_many for cue in cues) == len(record["keywords"])


def test_the_subject_is_asked_for_first_and_a_late_keyword_is_not():
    first, *_, last = cues_followed({"keywords": ["pirate", "moon", "gold@end"], "words": [50, 54]})[0]
    assert "pirate" in first.using
    assert "gold" in last.using
    assert "gold" not in (*first.using, *first.some_of)


@pytest.mark.parametrize(("text", "cramped"), [("So so.", False), ("So" + " so" * 10 + ".", True)])
def test_a_text_is_cramped_when_its_next_sentence_must_open_with_a_keyword(text, cramped):
    planned = plan(parse_request({"keywords": ["cat@20-30"], "words": [40, 40]}))
    guard = Guard(planned.layout, planned.lengths)
    assert is_cramped(planned, guard.advance(guard.start(), text.encode())) == cramped


@pytest.mark.parametrize("early", ["helicopters", "borrow"])
def test_a_draft_that_says_a_keyword_early_in_another_form_is_dropped(writer_of, early):
    ending = "and then she borrowed a helicopter."
    engine = drafter(f"Mia liked {early} a lot {ending}", f"Mia ran to the field {ending}")
    result = writer_of(engine).story(["borrowed@60-100", "helicopter@80-100"], words=(11, 11), seed=0)
    assert result.text == f"Mia ran to the field {ending}"


@pytest.mark.parametrize("dodge", ["an accordian", "an accor dion"])
@pytest.mark.parametrize("seed", range(3))
def test_a_keyword_that_is_not_yet_due_is_not_misspelt_instead(writer_of, dodge, seed):
    engine = drafter(f"Mia saw {dodge} and so she bought the accordion.")
    result = writer_of(engine).story(["accordion@80-100"], words=(10, 11), seed=seed, beams=2)
    assert dodge not in result.text
