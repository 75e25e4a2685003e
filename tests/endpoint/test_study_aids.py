"""A worksheet's glossary and questions from a capable model."""

import pytest
from endpoint.mock import STORY, refusal

import keywright
from keywright import InputError, Question
from keywright.cli.main import run

AIDS = """Here you are:
1 | attic | a room under the roof
1 | violin | a small violin
| 1 | Where did Mara find a violin? | In the attic. |
1 | What was in the attic? | a cello
1 | When did she practise? | in spring
1 | Who bought the violin? | her father
1 | Did she play it for her father? | her father
7 | Who found it? | Mara"""
SECOND_READING = "1 | the attic\n2 | all winter\n3 | NO ANSWER"


def prompts(server):
    return [body["messages"][-1]["content"] for body in server.bodies]


def reply(body):
    asked = body["messages"][-1]["content"]
    return SECOND_READING if "Questions:" in asked else AIDS if "worksheet" in asked else STORY


def test_one_call_writes_all_and_a_second_confirms_the_answers(server, remote):
    server.answer = reply
    text = keywright.check(STORY, ["attic", "winter"])
    aids = remote().study_aids(text, glossary={"winter": "The cold months"}, questions=1, level="A1")
    assert aids.glossary == {"attic": "a room under the roof", "winter": "The cold months"}
    assert aids.questions == (Question("Where did Mara find a violin?", "in the attic"),)
    first, second = prompts(server)
    assert "Text 1: attic\n" in first
    assert "a child of six" in first
    assert second.count("in the attic") == 1  # in the passage alone


def test_what_fails_its_check_is_left_out_and_named(server, remote):
    server.answer = reply
    aids = remote().study_aids(keywright.check(STORY, ["violin", "gull"]), glossary=True, questions=4)
    assert (aids.glossary, [own.answer for own in aids.questions]) == ({}, ["in the attic"])
    assert aids.notes[0].endswith("could not define them: gull, violin")
    assert "1 of 4 questions" in aids.notes[1]


def test_no_model_is_asked_for_what_is_given_or_wrong(server, remote):
    text = keywright.check(STORY, ["attic"])
    assert remote().study_aids(text, glossary={"attic": "a loft", "gull": "a bird"}).glossary == {"attic": "a loft"}
    for wrong in ({"questions": 11}, {"questions": "two"}, {"glossary": ["attic"]}, {"levle": "A1"}):
        with pytest.raises(InputError):
            remote().study_aids(text, **wrong)
    assert server.bodies == []


@pytest.mark.parametrize("fails", [False, True])
def test_the_command_prints_its_story_whatever_becomes_of_the_questions(server, capsys, fails):
    server.answer = lambda body: refusal(401, "no") if fails and reply(body) != STORY else reply(body)
    flags = f"attic --words 15-25 --format markdown --glossary --questions 1 --model big --endpoint {server.url}"
    assert bool(run(["story", *flags.split()])) == fails
    sheet, notes = capsys.readouterr()
    assert "She practised all winter." in sheet
    assert sheet.endswith("- **attic**: a room under the roof\n\n## Answers\n\nQ1. in the attic\n") != fails
    assert ("read them first: attic" in notes) != fails
