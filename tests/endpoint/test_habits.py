"""What real services do, on mocks that follow public reports of them."""

import json
from itertools import count
from urllib.parse import quote

import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS, Raw, completion, refusal

from keywright import Endpoint, EndpointError, ModelError
from keywright.cli.main import run
from keywright.engines.protocol import Message
from keywright.engines.remote.client import Client
from keywright.engines.remote.dialect import Call

SAMPLING = {"temperature": 0.7, "top_p": 0.9, "seed": 1}
HARMONY = "<|channel|>analysis<|message|>Plan it.<|end|><|start|>assistant<|channel|>final<|message|>"
FILTERED = [
    Raw({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}]}),
    Raw({"choices": [{"finish_reason": "SAFETY", "message": None}]}),
    completion("The violin is for my father.", "content_filter: RECITATION"),
    completion(None, refusal="I cannot help with that."),
    refusal(403, 'big requires moderation on OpenAI. Your input was flagged for "violence"', code=403),
    Raw({"error": {"code": 403, "message": "Your input was flagged"}}),
    refusal(400, "The prompt triggered Azure OpenAI's content management policy.", code="content_filter"),
    Raw(b"Blocked by the firewall", 403),
]


@pytest.fixture
def ask(server):
    client = Client(Endpoint(server.url), "big")

    def reply(*turns, **options):
        messages = [Message(("user", "assistant")[place % 2], turn) for place, turn in enumerate(turns or ["Write."])]
        return client.submit(Call(messages, 200, options)).result()

    return reply


def with_usage(answer, **usage):
    return Raw(answer.body | {"usage": usage})


@pytest.mark.parametrize(
    "content",
    [
        "<thought>Plan it.</thought>{}",
        "<THINKING>Put it in <final>tags</final>.</THINKING>\n{}",
        "<think>Plan it.</think><final>{}</final>",
        "Plan it.\n<final>\n{}\n</final>\nDone.",
        "<reasoning>Plan it.</reasoning><answer>{}</answer>",
        "{}\n<think>That will do.</think>",
        "[THINK]Plan it.[/THINK]{}",
        "<|begin_of_thought|>Plan it.<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
        HARMONY + "{}<|return|>",
        "analysisPlan it.assistantfinal{}",
        "<|channel>thought\nPlan it.<channel|>{}<turn|>",
        "Plan it.<channel|>{}",
        "Thinking...\nPlan it.\n...done thinking.\n\n{}",
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Plan it.\n</details>\n{}',
    ],
)
def test_reasoning_is_no_part_of_a_reply(server, ask, content):
    server.answer = lambda _: content.format(STORY)
    assert ask().text == STORY


@pytest.mark.parametrize(
    "content",
    ["<thought>Plan it.", "<|channel|>analysis<|message|>Plan it.<|end|>", "<|channel>thought\nPlan", "thought\nPlan"],
)
def test_reasoning_alone_is_no_text(server, ask, content):
    server.answer = lambda _: content
    assert ask().text == ""


def test_a_verdict_is_read_after_its_reasoning(server, remote):
    server.answer = lambda _: "<thought>\n1 No, or is it?\n</thought>1 Yes"
    assert remote().check("It rained.", source="It rained all day.").satisfied


@pytest.mark.parametrize("text", ["Analysis showed that 3 < 4 > 2.", "Thought\nis free.", "The <b>final</b> answer."])
def test_prose_is_not_taken_for_reasoning(server, ask, text):
    server.answer = lambda _: text
    assert ask().text == text


@pytest.mark.parametrize("ending", ["error", "abort", "insufficient_system_resource", "OTHER", "length"])
def test_a_reply_that_did_not_stop_by_itself_is_not_whole(server, ask, ending):
    server.answer = lambda _: completion(STORY, ending)
    assert not ask().is_whole


@pytest.mark.parametrize("filtered", FILTERED)
def test_a_filtered_row_fails_alone(server, filtered, tmp_path):
    requests, results = tmp_path / "requests.jsonl", tmp_path / "results.jsonl"
    rows = [{"prompt": f"row {name}", "keywords": KEYWORDS, "words": WORDS} for name in "abc"]
    requests.write_text("".join(json.dumps(row) + "\n" for row in rows))
    server.answer = lambda body: filtered if "row a" in str(body) else STORY
    assert run(["batch", str(requests), "-o", str(results), "--endpoint", server.url, "-m", "big"]) == 1
    failed, *written = map(json.loads, results.open())
    assert "this request" in failed["error"]
    assert [row["text"] for row in written] == [STORY] * 2


def test_a_reply_that_a_filter_cut_is_asked_for_again(server, ask):
    server.answer = lambda body: completion("Mara found.", "content_filter: RECITATION") if "seed" in body else STORY
    assert ask(seed=1).text == STORY


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (refusal(400, "Your credit balance is too low to access the Anthropic API."), "too low.*credit"),
        (Raw({"error": {"code": 402, "message": "Buy more."}}), "Buy more.*credit"),
        (refusal(403, "Key limit exceeded"), "KEYWRIGHT_API_KEY"),
        (Raw([{"error": {"code": 400, "message": "API key not valid."}}], 400), "KEYWRIGHT_API_KEY"),
    ],
)
def test_an_account_that_runs_out_is_an_outage(server, ask, answer, advice):
    ask()
    server.answer = lambda _: answer
    with pytest.raises(EndpointError, match=advice):
        ask()


@pytest.mark.parametrize(
    "spent",
    [
        refusal(400, "Could not finish the message because max_tokens or model output limit was reached."),
        completion("Mara found a", "length"),
        with_usage(completion(STORY * 5, "length"), prompt_tokens=10, completion_tokens=120, total_tokens=210),
        completion("<thought>Let me", "MAX_TOKENS"),
    ],
)
def test_a_cap_that_reasoning_has_spent_is_raised_from_then_on(server, ask, spent):
    server.answer = lambda body: spent if body["max_tokens"] < 1000 else STORY
    assert [ask(**SAMPLING).text for _ in range(2)] == [STORY] * 2
    assert len(server.bodies) == 3
    assert SAMPLING.items() <= server.bodies[-1].items()


def test_a_model_that_rambles_gets_no_more_room(server, ask):
    server.answer = lambda _: completion(STORY * 8, "length")
    assert not ask().is_whole
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("message", "allowed", "tried"),
    [
        ("Unsupported value: 'reasoning_effort' does not support it.", ["minimal", "low"], ["none", "minimal"]),
        ("Budget 0 is invalid. This model only works in thinking mode.", ["low"], ["none", "minimal", "low"]),
        ("Reasoning is mandatory and cannot be disabled.", [None], ["none", "minimal", "low", None]),
        ("Unrecognized request argument supplied: reasoning_effort", [None], ["none", None]),
    ],
)
def test_the_least_effort_that_a_model_allows_is_found(server, ask, message, allowed, tried):
    server.answer = lambda body: STORY if body.get("reasoning_effort") in allowed else refusal(400, message)
    assert ask().text == ask().text == STORY
    assert [body.get("reasoning_effort") for body in server.bodies] == [*tried, tried[-1]]


def test_room_for_reasoning_stays_within_the_window(server, ask):
    def vllm(body):
        if body.get("max_tokens", 0) > 4000:
            return refusal(400, "'max_tokens' or 'max_completion_tokens' is too large: 4296.")
        return completion(None, "length", reasoning="Let me") if "max_tokens" in body else STORY

    server.answer = vllm
    assert ask(**SAMPLING).text == STORY
    assert SAMPLING.items() <= server.bodies[-1].items()


def test_temperature_outlasts_top_p(server, ask):
    both = refusal(400, "`temperature` and `top_p` cannot both be specified for this model. Please use only one.")
    server.answer = lambda body: both if {"temperature", "top_p"} <= body.keys() else STORY
    assert ask(**SAMPLING).text == STORY
    assert SAMPLING.keys() & server.bodies[-1].keys() == {"temperature", "seed"}


def cutting(kept, fingerprint):
    """As Ollama with 2,048 tokens: early messages go first, and then a prompt is cut to `kept` tokens."""

    def answer(body):
        sizes = [len(message["content"]) // 4 for message in body["messages"]]
        while sum(sizes) > 2048 and len(sizes) > 1:
            del sizes[0]
        read = with_usage(completion("none"), prompt_tokens=kept if sum(sizes) > 2048 else sum(sizes))
        return Raw(read.body | {"system_fingerprint": fingerprint})

    return answer


@pytest.mark.parametrize(
    ("kept", "fingerprint", "turns"),
    [
        (2048, "fp_ollama", ["shovels " * 1030]),
        (2047, None, ["shovels " * 1030]),
        (1026, None, ["shovels " * 1030]),
        (1900, None, ["shovels " * 3000]),
        (2048, "fp_ollama", ["shovels " * 1030, "Read.", "Which sentences are false?"]),
    ],
)
def test_a_prompt_that_is_cut_in_silence_fails(server, ask, kept, fingerprint, turns):
    server.answer = cutting(kept, fingerprint)
    with pytest.raises(ModelError, match=r"cut this request.*OLLAMA_CONTEXT_LENGTH") as caught:
        ask(*turns)
    assert type(caught.value) is ModelError
    assert ask("shovels " * 1000).text == "none"


def test_other_prompts_cost_no_second_call(server, ask):
    server.answer = cutting(2048, None)
    ask("shovels " * 900)
    server.answer = cutting(2048, "fp_ollama")
    ask("shovels " * 200)
    assert len(server.bodies) == 2


def test_usage_counts_the_calls_that_test_for_a_cut_or_give_more_room(server, remote):
    def answer(body):
        reply = completion("<think>Plan", "length") if len(server.bodies) == 1 else completion(STORY)
        counted = with_usage(reply, prompt_tokens=len(json.dumps(body["messages"])), completion_tokens=3)
        return Raw(counted.body | {"system_fingerprint": "fp_ollama"})

    server.answer = answer
    usage = remote().story(KEYWORDS, words=WORDS, about="It snows. " * 250).usage
    assert (usage["calls"], usage["completion_tokens"], len(server.bodies)) == (4, 12, 4)
    assert usage["prompt_tokens"] == sum(len(json.dumps(body["messages"])) for body in server.bodies)


def test_an_echoed_key_is_hidden_however_it_is_escaped(server, ask, monkeypatch):
    key = 'left/"mid+\\right'
    monkeypatch.setenv("KEYWRIGHT_API_KEY", key)
    escaped = json.dumps(key).replace("/", "\\/").replace("+", "\\u002B")
    echo = " ".join([key, escaped, json.dumps(escaped), quote(key, safe="")])
    server.answer = lambda _: f"Your key is {echo}."
    said = [ask().text]
    for answer in (refusal(500, echo), Raw({"why": [echo]}, 404), Raw({"why": key}), completion(None, refusal=echo)):
        server.answer = lambda _, answer=answer: answer
        with pytest.raises(ModelError) as caught:
            ask()
        said.append(str(caught.value))
    assert all("***" in words and "left" not in words and "right" not in words for words in said)


def test_a_key_that_is_a_mere_word_leaves_a_text_alone(ask, monkeypatch):
    monkeypatch.setenv("KEYWRIGHT_API_KEY", "violin")
    assert ask().text == STORY


def test_an_error_that_comes_with_200_is_tried_again(server, ask):
    calls = count()
    server.answer = lambda _: STORY if next(calls) else Raw({"error": {"code": 502, "message": "Provider is down"}})
    assert ask().text == STORY
