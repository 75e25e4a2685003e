"""What a server that works is used for."""

import json
import subprocess
import sys
import threading

import httpx
import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS, completion, drafting, is_question, last_line
from web.fakes import serving

import keywright
from keywright import InputError, ModelError, Writer
from keywright.cli.main import run

GOOD_DRAFTS = [
    (STORY, KEYWORDS),
    ("“Is that Zoë’s café?” Dr. Ito asked. It was, and it had 5,000 books—all of them read.", ["Zoë@start", "5,000"]),
    (
        "The ferry was late again.\n\nNobody minded, because the *Star had * on its mast, and whales were out.",
        ["ferry"],
    ),
]


@pytest.mark.parametrize(("draft", "keywords"), GOOD_DRAFTS)
def test_a_good_draft_comes_through_intact(server, draft, keywords):
    server.answer = drafting(draft)
    result = keywright.story(keywords, words=WORDS, model="big", endpoint=server.url)
    calls = len(server.bodies)
    assert (result.text, result.model, result.written_by) == (draft, "big", ("draft: big",))
    assert result.usage == {"calls": calls, "unusable": 0, "prompt_tokens": 10 * calls, "completion_tokens": 3 * calls}
    assert all(body["model"] == "big" and "n" not in body for body in server.bodies)


def test_a_near_draft_is_fitted_by_the_server(server, remote):
    def answer(body):
        if 'Work in "snowy"' in last_line(body) and "She practised" in last_line(body):
            return "She practised all the snowy winter."
        return "" if last_line(body).startswith("Sentence:") else drafting()(body)

    server.answer = answer
    result = remote().story([*KEYWORDS, "snowy"], words=WORDS, seed=1)
    assert result.text == STORY.replace("all winter", "all the snowy winter")
    assert result.written_by == ("draft: big", "fit: big")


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
        return {body["seed"] for body in server.bodies if not is_question(body)}

    assert seeds(1) == seeds(1) != seeds(2)
    server.answer = lambda body: "Yes" if is_question(body) else f"The violin cost {body['seed']} pounds."
    server.bodies.clear()
    results = remote().story(["violin"], words=(4, 8), n=6)
    assert len({result.text for result in results}) == 6
    assert sum(result.usage["calls"] for result in results) == len(server.bodies)


def test_the_server_tests_claims(server, remote):
    def answer(body):
        chance = {"No": -0.1, "Yes": -3.1} if "dragon" in last_line(body) else {"Yes": -0.5, "No": -5.5}
        return completion(next(iter(chance)), top=chance)

    server.answer = answer
    verdict = remote().check("It rained. A dragon came.", source="It rained all day.")
    assert [(claim.supported, claim.score) for claim in verdict.claims] == [(True, 6.0), (False, -2.0)]
    server.answer = lambda _: "It depends."
    with pytest.raises(ModelError, match="neither Yes nor No"):
        remote().check("It rained.", source="It rained all day.")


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
    with pytest.raises(ModelError, match=r"more than 10 calls.*--max-calls"):
        remote(max_calls=10).story(["cat"], words=WORDS)
    assert 0 < len(server.bodies) <= 10


def test_a_command_loads_no_torch(server):
    program = "import sys; from keywright.cli.main import run; run(sys.argv[1:]); assert 'torch' not in sys.modules"
    arguments = ["story", *KEYWORDS, "--words", "15-25", "--endpoint", server.url, "--model", "big"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, f"{STORY}\n"), done.stderr
    assert f"{len(server.bodies)} calls" in done.stderr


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
