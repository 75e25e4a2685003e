"""What a server that works is used for."""

import json
import re
import subprocess
import sys
import threading

import httpx
import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS, completion
from web.fakes import serving

import keywright
from keywright import InputError, ModelError, Writer
from keywright.cli.main import run

TABLE = """1. Mara found a violin in the attic. | Mara found a violin. | One day Mara found a violin in the attic.
2. She practised all winter. | She practised. | She practised all through the long winter.
3. In spring she played it for her father. | She played it for her father."""


def asked(body):
    return body["messages"][-1]["content"]


def drafting(*drafts, doubts="dragon"):
    """Gives these drafts in turn, the last for ever, and supports every sentence that lacks the doubted word."""
    waiting = list(drafts or [STORY])

    def answer(body):
        if "Does the source support" not in asked(body):
            return waiting.pop(0) if waiting[1:] else waiting[0]
        sentences = re.findall(r"^(\d+)\. (.*)", asked(body).partition("Sentences:")[2], re.MULTILINE)
        return "\n".join(f"{number} {'No' if doubts in sentence else 'Yes'}" for number, sentence in sentences)

    return answer


@pytest.fixture(autouse=True)
def good_model(server):
    server.answer = drafting()


GOOD_DRAFTS = [
    (STORY, KEYWORDS),
    ("“Is that Zoë’s café?” Dr. Ito asked. It was, and it had 5,000 books—all of them read.", ["Zoë@start", "5,000"]),
    ("Dear Sam,\nThe ferry is late again today, so please wait for us.\nLet me know if that will do.", ["ferry"]),
    (
        "The ferry was late again.\n\nNobody minded, because the *Star had * on its mast, and whales were out.",
        ["ferry"],
    ),
]


@pytest.mark.parametrize(("draft", "keywords"), GOOD_DRAFTS)
def test_a_good_draft_comes_through_intact(server, draft, keywords):
    server.answer = drafting(draft)
    result = keywright.story(keywords, words=WORDS, model="big", endpoint=server.url)
    assert (result.text, result.model, result.written_by) == (draft, "big", ("draft: big",))
    assert result.usage == {"calls": 1, "unusable": 0, "prompt_tokens": 10, "completion_tokens": 3}
    assert [body["model"] for body in server.bodies] == ["big"]


def test_tight_windows_take_one_call_for_several_wordings_and_loose_ones_a_plain_draft(server, remote):
    server.answer = drafting(TABLE)
    result = remote().story(["violin@20-35", "father@end"], words=(24, 24))
    assert result.text == f"One day {STORY.replace('all winter', 'all through the long winter')}"
    server.answer = drafting()
    remote().story(["violin"], words=(15, 60))
    assert ["wordings" in asked(body) for body in server.bodies] == [True, False]


def test_a_near_draft_takes_one_more_call_which_names_the_gap(server, remote):
    server.answer = drafting(STORY, TABLE)
    result = remote().story(["violin@22-35", "father@end"], words=(19, 21))
    assert (result.text, result.written_by) == (f"One day {STORY}", ("draft: big", "fit: big"))
    _, second = map(asked, server.bodies)
    assert STORY in second
    assert 'add exactly 2 words before "violin"' in second


def test_the_best_of_several_drafts_is_asked_for_with_the_request_in_sight(server, remote):
    def answer(body):
        drafts = re.findall(r"^\d\. (.*)", asked(body), re.MULTILINE) if "happiest" in asked(body) else []
        return str(drafts.index(max(drafts)) + 1) if drafts else f"The violin cost {body['seed']} pounds."

    server.answer = answer
    result = remote().story(["violin"], about="A sad tale.", words=(4, 40), effort="best")
    *drafts, choice = server.bodies
    assert (len(drafts), result.text) == (3, max(map(answer, drafts)))
    assert "A sad tale." in asked(choice)


def test_facts_are_tested_in_one_call_and_a_false_sentence_is_named(server, remote):
    server.answer = drafting(STORY.replace("father", "dragon"), STORY)
    result = remote().summarize(f"{STORY} {STORY}", ["violin"], words=WORDS)
    assert (result.text, [claim.supported for claim in result.claims]) == (STORY, [True] * 3)
    assert len(server.bodies) == 3  # the sentences that stand in the source word for word need no call
    assert 'does not support "In spring she played it for her dragon."' in asked(server.bodies[2])


def test_a_fit_takes_one_call_and_changes_one_sentence(server, remote):
    server.answer = drafting("1. Mara found a violin in the snowy attic.")
    assert remote().fit(STORY, ["snowy"]).text == STORY.replace("the attic", "the snowy attic")
    assert len(server.bodies) == 1


@pytest.mark.parametrize(("choice", "ending"), [("1", "the snowy attic"), ("2", "the attic one snowy day")])
def test_the_model_chooses_among_a_fits_versions_with_the_least_changed_first(server, remote, choice, ending):
    wordings = "1. Mara found a violin in the attic one snowy day. | Mara found a violin in the snowy attic."
    server.answer = lambda body: choice if "number alone" in body["messages"][-1]["content"] else wordings
    assert remote().fit(STORY, ["snowy"]).text == STORY.replace("the attic", ending)
    assert len(server.bodies) == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda writer: writer.story(KEYWORDS, words=WORDS),
        lambda writer: writer.summarize(STORY, words=(8, 12)),
        lambda writer: writer.fit(STORY, avoid=["winter"]),
        lambda writer: writer.check(STORY, source="Mara has a violin."),
    ],
)
@pytest.mark.parametrize(
    ("junk", "said"), [("You are out of credits.", "out of credits"), (completion("Mara", "length"), "cut off")]
)
def test_a_server_that_answers_only_junk_is_named_as_the_cause(server, remote, call, junk, said):
    server.answer = lambda _: junk
    with pytest.raises(ModelError, match=f"does not answer what it is asked.*{said}"):
        call(remote())


def test_the_local_model_finishes_what_cannot_be_fitted_and_says_so(server, remote, tiny_folder):
    result = remote(tiny_folder).story(["cat@end"], words=(8, 12), seed=1, effort="fast")
    assert result.satisfied
    assert (result.model, result.written_by[-1]) == ("big", f"search: {tiny_folder}")
    assert tiny_folder in result.notes[-1]
    with pytest.raises(ModelError, match=r"could not be loaded.*--local-model"):
        remote().story(["cat@end"], words=(8, 12), effort="fast")


def test_a_seed_repeats_the_calls_and_each_draft_counts_its_own(server, remote):
    def seeds(seed):
        server.bodies.clear()
        remote().story(KEYWORDS, words=WORDS, seed=seed)
        return {body["seed"] for body in server.bodies}

    assert seeds(1) == seeds(1) != seeds(2)
    server.answer = lambda body: f"The violin cost {body['seed']} pounds."
    server.bodies.clear()
    results = remote().story(["violin"], words=(4, 8), n=6)
    assert len({result.text for result in results}) == 6
    assert sum(result.usage["calls"] for result in results) == len(server.bodies)


def test_the_server_tests_claims(server, remote):
    verdict = remote().check("It poured. A dragon came.", source="It rained all day.")
    assert [(claim.supported, claim.score) for claim in verdict.claims] == [(True, 8), (False, -8)]
    assert len(server.bodies) == 1


def test_calls_of_several_requests_run_side_by_side_up_to_the_limit(server, remote):
    meeting, busy, most = threading.Barrier(6), [], []

    def answer(body):
        busy.append(1)
        most.append(len(busy))
        meeting.wait(30)
        busy.pop()
        return drafting()(body)

    server.answer = answer
    requests = [{"id": number, "keywords": KEYWORDS, "words": WORDS, "effort": "fast"} for number in range(6)]
    outcomes = list(remote(parallel=6).run_many(requests))
    assert [(result.id, result.text) for (result,) in outcomes] == [(number, STORY) for number in range(6)]
    assert max(most) == 6


def test_a_wait_can_be_abandoned(server, remote):
    server.answer = lambda _: server.closing.wait() and STORY

    def progress(_):
        if server.bodies:
            raise KeyboardInterrupt

    writer = remote(parallel=1)
    with pytest.raises(KeyboardInterrupt):
        list(writer.run({"keywords": KEYWORDS, "words": WORDS}, progress))
    server.answer = drafting()
    assert writer.story(KEYWORDS, words=WORDS).text == STORY  # so its one slot was given back


def test_a_text_stops_at_its_cap(server, remote):
    with pytest.raises(ModelError, match=r"more than 2 calls.*--max-calls"):
        remote(max_calls=2).story(["cat"], words=WORDS)
    assert len(server.bodies) == 2


def test_a_command_loads_no_torch(server):
    program = "import sys; from keywright.cli.main import run; run(sys.argv[1:]); assert 'torch' not in sys.modules"
    arguments = ["story", *KEYWORDS, "--words", "15-25", "--endpoint", server.url, "--model", "big"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, f"{STORY}\n"), done.stderr
    assert "1 call" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        ["write", "Tell of Mara."],
        ["summarize", "story.txt"],
        ["fit", "story.txt"],
        ["check", "story.txt", "--source", "story.txt"],
    ],
)
def test_every_command(server, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "story.txt").write_text(STORY)
    flags = ["--words", "15-25", "--json", "--endpoint", server.url.removesuffix("/v1"), "-m", "big"]
    assert run([*command, *KEYWORDS, *flags]) == 0
    assert json.loads(capsys.readouterr().out)["text"] == STORY


def test_the_web_server_writes_through_it_and_no_client_can_name_another(server, remote):
    with serving(remote()) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        request = {"keywords": KEYWORDS, "words": WORDS}
        assert STORY in client.post("/api/generate", json=request).text
        assert client.post("/api/generate", json=request | {"endpoint": server.url}).status_code == 422


def test_calls_that_make_no_sense_are_refused_before_any_is_made(server, remote):
    for options, advice in [
        ({"endpoint": server.url}, "--model NAME"),
        ({"model": "big", "endpoint": "localhost:11434"}, "http or https"),
        ({"model": server.url}, "--endpoint URL"),
        ({"local_model": "small"}, "only beside an endpoint"),
    ]:
        with pytest.raises(InputError, match=advice):
            Writer(**options)
    for limits in ({"parallel": 0}, {"timeout": float("nan")}, {"max_calls": "9"}):
        with pytest.raises(InputError, match=next(iter(limits))):
            remote(**limits)
    with pytest.raises(InputError, match="needs a local model"):
        remote().story(KEYWORDS, method="sample")
    assert run(["story", "cat", "--parallel", "2"]) == 2
    assert not server.bodies


def test_a_limit_that_is_left_out_is_asked_for_and_else_named(server, remote):
    bare, whole = "The Moor scarf is made of green wool.", "The Moor scarf is green wool, and is not waterproof."
    options = {"facts": "Moor scarf; green wool; not waterproof", "words": (5, 30)}
    server.answer = drafting(bare, whole)
    result = remote().write("Describe it.", **options)
    assert (result.text, result.notes) == (whole, ())
    server.answer = drafting(bare)
    assert remote().write("Describe it.", **options).notes == ('the text leaves out the limit "not waterproof"',)
