"""`--ask` and `--answer`, and the same in Python."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import keywright as library

STORY = ["story", "violin@50", "--words", "8-8"]
TABLE = "1. Mara found a violin. | Mara found an old violin.\n2. She played it. | She played it daily."
TEXT = "Mara found an old violin. She played it."
LIST = ["story", "cat", "dog", "rain", "boat", "moon", "owl", "--per-story", 2, "--words", "5-8"]
STORIES = ["The cat chased two dogs home.", "Rain filled the little boat.", "An owl flew past the moon."]
DRAFT = "# Notice\n\nThe pool is open. Unfortunately, the sauna is *shut* today. The gym is awful at noon.\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEYWRIGHT_MODEL", "./no/such/folder")


def answers(*replies, encoding="utf-8"):
    for number, reply in enumerate(replies):
        Path(f"{number}.txt").write_text(reply, encoding)
        yield from ("--answer", f"{number}.txt")


def headed(stories, word="Story"):
    return "\n\n".join(f"**{word} {number}**\n{text}" for number, text in stories)


def test_a_story_needs_no_model_no_torch_and_no_download(tmp_path):
    program = "import sys; from keywright.cli.main import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    (empty := tmp_path / "cache").mkdir()
    environment = os.environ | dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "KEYWRIGHT_CACHE"), str(empty))
    for flags, printed in ((["--ask"], '"violin" first appears'), (["--answer", "-"], TEXT)):
        command = [sys.executable, "-c", program, *STORY, *flags]
        done = subprocess.run(command, input=TABLE, env=environment, capture_output=True, text=True, check=True)
        assert printed in done.stdout
        assert not {"torch", "transformers", "huggingface_hub"} & set(done.stderr.split())
    assert not any(empty.iterdir())


def test_the_prompt_is_the_same_each_time(keywright):
    prompts = {keywright("story", "violin@50", "gull", "--ask", *more)[1] for more in ([], [], ["--seed", 3])}
    assert prompts == {library.ask(["violin@50", "gull"]) + "\n"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_reply_is_read_in_any_encoding(keywright, encoding):
    reply = f"Here’s your story:\r\n\r\n{TABLE}".replace("Mara", "Zoë")
    status, out, err = keywright(*STORY, *answers(reply, encoding=encoding))
    assert (status, out) == (0, TEXT.replace("Mara", "Zoë") + "\n")
    assert 'left out of the reply: "Here’s your story:"' in err


def test_reasoning_that_is_copied_with_a_reply_is_no_part_of_it():
    reply = f"<think>\nA try:\n```\nHe sold his last violin to buy bread.\n```\n</think>\n{TABLE}"
    (result,) = library.answer(reply, ["violin@50"], words=(8, 8)).results
    assert (result.text, result.notes) == (TEXT, ())


@pytest.mark.parametrize(
    "reply",
    [
        f"A first try:\n```\nMara found a violin.\n```\nHere is all of it:\n```\n{TABLE}\n```",
        f"```\n{TABLE}\n```\nOr:\n```\nHe sold his last violin to buy bread.\n```",
        "\n\n".join(f"```text\n{row}\n```" for row in TABLE.splitlines()),
        f"```{TABLE}```",
        f"● {TABLE}".replace("an old", "an  old"),
        f"Sure! Here's your story: {TEXT}",
        f"Okay, so the user wants a short story.\n\n{TEXT}\n\nI can make it funnier!",
    ],
    ids=range(7),
)
def test_other_ways_of_setting_out_a_reply(reply):
    assert [result.text for result in library.answer(reply, ["violin@50"], words=(8, 8)).results] == [TEXT]


def test_a_reply_that_is_no_text_is_not_sent_back_to_be_mended():
    outcome = library.answer("You have reached your limit.", ["violin@50"], words=50)
    assert outcome.problems == ['no text came, only "You have reached your limit."']
    assert outcome.follow_up == library.ask(["violin@50"], words=50)


def test_if_nothing_fits_the_follow_up_is_all_that_is_printed(keywright):
    status, out, err = keywright(*STORY, *answers("Mara found a violin. She played it."))
    assert status == 1
    assert out == library.answer("Mara found a violin. She played it.", ["violin@50"], words=(8, 8)).follow_up + "\n"
    assert 'add exactly 1 word before "violin"' in out
    assert 'not met: add exactly 1 word before "violin"' in err
    assert keywright(*STORY, *answers("Mara found a violin. She played it.", TABLE))[:2] == (0, f"{TEXT}\n")


def test_a_result_is_a_record_like_any_other(keywright):
    record = json.loads(keywright(*STORY, "--json", *answers(TABLE))[1])
    assert (record["text"], record["satisfied"], record["seed"]) == (TEXT, True, None)
    assert library.Result.from_dict(record) == library.answer(TABLE, ["violin@50"], words=(8, 8)).results[0]


def test_a_word_list_takes_one_paste_each_way(keywright):
    prompt = keywright(*LIST, "--ask")[1]
    assert all(f"## Story {number}" in prompt for number in (1, 2, 3))
    assert prompt.count("Do not count words") == 1
    reply = f"Sure!\n\n```\n{headed(enumerate(STORIES, 1))}\n```\n\nThey would suit a young class."
    assert keywright(*LIST, *answers(reply))[:2] == (0, "\n\n".join(STORIES) + "\n")
    assert "The cat" not in keywright(*LIST, "--format", "gapfill", *answers(reply))[1]


@pytest.mark.parametrize("second", [STORIES[1], headed([(2, STORIES[1])]), f"Story 1: Wet Feet?\n{STORIES[1]}"])
def test_only_the_stories_that_failed_are_asked_for_again(keywright, second):
    first = headed([(1, STORIES[0]), (2, "Rain filled the little cup."), (3, STORIES[2])])
    status, out, err = keywright(*LIST, *answers(first))
    assert status == 1
    assert '"boat" is missing' in out
    assert "owl" not in out
    assert STORIES[2] in err
    *results, failure = map(json.loads, keywright(*LIST, "--json", *answers(first))[1].splitlines())
    assert ([result["id"] for result in results], failure["follow_up"] + "\n") == ([1, 3], out)
    assert keywright(*LIST, "--format", "html", *answers(first))[:2] == (1, "")
    assert keywright(*LIST, *answers(first, second))[:2] == (0, "\n\n".join(STORIES) + "\n")


def test_drafts_are_distinct():
    other, request = "He sold his last violin to buy bread.", {"words": (8, 8), "n": 2}
    assert "Draft 1, Draft 2" in library.ask(["violin@50"], **request)
    twice = library.answer(headed([(1, TABLE), (2, TEXT)], "Draft"), ["violin@50"], **request)
    assert (len(twice.results), twice.problems) == (1, ["draft 2: no text came"])
    assert TEXT in twice.follow_up
    both = library.answer([TABLE, other], ["violin@50"], **request)
    assert [(result.draft, result.text) for result in both.results] == [(1, TEXT), (2, other)]


def test_a_summary_says_what_was_not_tested(keywright):
    Path("news.txt").write_text("The library shuts on Monday for 3 weeks. Its roof leaks, and the books are damp.")
    command = ["summarize", "news.txt", "library", "--words", "5-8"]
    assert "Its roof leaks" in keywright(*command, "--ask")[1]
    status, _, err = keywright(*command, *answers("The library shuts for 3 weeks."))
    assert status == 0
    assert "only the Source rule" in err
    assert keywright(*command, *answers("The library shuts for 9 weeks."))[0] == 1


@pytest.mark.parametrize("label", ["4. ", "", "1. "])
def test_a_document_is_fitted_even_if_the_numbers_were_lost(keywright, label):
    Path("draft.md").write_text(DRAFT)
    command = ["fit", "draft.md", "--avoid", "awful"]
    assert "4. The gym is awful at noon." in keywright(*command, "--ask")[1]
    reply = f"{label}The gym is crowded at noon. | The gym is far too crowded at noon."
    assert keywright(*command, "-o", "out.md", *answers(reply))[:2] == (0, "")
    assert Path("out.md").read_text() == DRAFT.replace("awful", "crowded")


def test_a_fit_loses_no_sentence_to_a_useless_reply():
    text = "The pool is open. The sauna is shut. The gym is full. Come and see us."
    outcome = library.answer("I would rather not.", text=text, words=(8, 12))
    assert outcome.results == []
    assert "2. The sauna is shut." in outcome.follow_up


@pytest.mark.parametrize(
    ("arguments", "reply", "message"),
    [
        (STORY, " \n", "empty"),
        (STORY, library.ask(["violin@50"], words=(8, 8)), "the prompt itself"),
        (STORY, f"<think>{TEXT}", "only reasoning"),
        (STORY, "Story 1\n" * 1001, "limit"),
        ([*STORY, "--method", "sample"], TEXT, "needs a local model"),
        ([*STORY, "--answer", "-", "--keywords-file", "-"], TEXT, "only one file"),
        ([*LIST, "-n", 2], TEXT, "one draft of each story"),
    ],
    ids=range(7),
)
def test_refusals(keywright, arguments, reply, message):
    status, out, err = keywright(*arguments, *answers(reply))
    assert (status, out) == (2, "")
    assert message in err
