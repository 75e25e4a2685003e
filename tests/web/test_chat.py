"""OpenAI's own client, against the server on loopback."""

import openai
import pytest
from web.fakes import eventually, send_and_hold

import keywright
from keywright.errors import NoTextError

MESSAGES = [{"role": "user", "content": "Describe a harbour."}]
RULES = {"keywords": ["violin@50"], "words": [20, 24]}
TOOLS = [{"type": "function", "function": {"name": "get_current_timestamp"}}]


@pytest.fixture
def connect(serve):
    def start(key="unused", **options):
        address = str(serve(**options).base_url)
        return openai.OpenAI(
            base_url=f"{address}v1", api_key=key, http_client=openai.DefaultHttpxClient(trust_env=False)
        )

    return start


def ask(client, extra=RULES, messages=MESSAGES, **options):
    return client.chat.completions.create(model="any", messages=messages, extra_body=extra, **options)


def test_a_chat_meets_its_rules_with_the_servers_model(connect, writer):
    client = connect()
    answer = ask(client, n=2, seed=3, temperature=0.2, user="me", frequency_penalty=0, stop=None)
    (request,) = writer.started
    assert (request.task, request.prompt, request.seed) == ("text", "Describe a harbour.", 3)
    assert request.decoding.temperature == 0.2
    assert [(choice.index, choice.finish_reason) for choice in answer.choices] == [(0, "stop"), (1, "stop")]
    for choice in answer.choices:
        assert keywright.check(choice.message.content, **RULES).satisfied
        assert choice.keywright["keywords"][0]["percent"] == 50
    assert [answer.model] == [model.id for model in client.models.list()] == ["fake"]
    openai.types.chat.ChatCompletion.model_validate(answer.to_dict())


def test_what_common_clients_send_unasked_is_let_pass(connect, writer):
    habits = {"min_p": 0.05, "repeat_penalty": 1.1, "mirostat_tau": 5, "cache_prompt": True, "keep_alive": "5m"}
    habits |= {"cache_control": {"type": "ephemeral"}, "prompt_cache_options": {}, "top_k": -1}
    answer = ask(connect(), RULES | habits, tools=TOOLS, tool_choice="auto", seed=-1, max_tokens=-1)
    assert keywright.check(answer.choices[0].message.content, **RULES).satisfied
    assert writer.started[0].seed is None


def test_the_model_can_be_looked_up(connect, writer):
    client, writer.model_name, writer.is_local = connect(), "openrouter:maker/big", False
    (listed,) = client.models.list()
    assert (listed.id, listed.local) == ("openrouter:maker/big", False)
    assert client.models.retrieve(listed.id) == client.models.retrieve("keywright") == listed
    with pytest.raises(openai.NotFoundError, match="only the model"):
        client.models.retrieve("another")


def test_only_settled_text_is_streamed(connect):
    client = connect()
    with client.chat.completions.stream(model="any", messages=MESSAGES, n=2, extra_body=RULES) as stream:
        streamed = stream.get_final_completion()
    texts = [[choice.message.content for choice in answer.choices] for answer in (streamed, ask(client, n=2))]
    assert texts[0] == texts[1]


def test_the_last_user_message_is_what_the_task_works_on(connect, writer):
    client = connect()
    parts = [{"type": "text", "text": "It rained."}, {"type": "text", "text": "It stopped."}]
    talk = [{"role": "system", "content": "Be brief."}, *MESSAGES, {"role": "user", "content": parts}]
    answer = ask(client, {"task": "fit"}, talk)
    assert answer.choices[0].keywright["notes"] == ["only the last user message was read"]
    ask(client, {"task": "summary"})
    ask(client, {"document": "A harbour was built."})
    assert [(request.task, request.text, request.document, request.prompt) for request in writer.started] == [
        ("fit", "It rained.\nIt stopped.", None, None),
        ("summary", None, "Describe a harbour.", None),
        ("summary", None, "A harbour was built.", "Describe a harbour."),
    ]


def test_a_limit_on_tokens_lowers_the_default_length(connect):
    assert ask(connect(), {}, max_completion_tokens=20).choices[0].keywright["words"] <= 15


def test_refusals_have_openais_shape(connect, writer):
    client = connect()
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]
    for options, cause in [
        ({"extra": {"keywords": ["cat@0-5", "dog@0-5"], "words": 10}, "stream": True}, "impossible"),
        ({"extra": {"endpoint": "elsewhere"}}, "endpoint"),
        ({"extra": {"prompt": "Another."}}, "last user message"),
        ({"messages": []}, "user message"),
        ({"messages": picture}, "only text"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"stop": ["."]}, "stop"),
        ({"tools": TOOLS, "tool_choice": "required"}, "cannot call a tool"),
        ({"tools": TOOLS, "tool_choice": TOOLS[0]}, "cannot call a tool"),
        ({"extra": {"keywrods": ["cat"]}}, "keywords"),
        ({"max_tokens": 0}, "max_tokens"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause) as refused:
            ask(client, **options)
        assert refused.value.type == "invalid_request_error"
    with pytest.raises(openai.NotFoundError, match="lists the calls"):
        client.embeddings.create(model="any", input="a")
    assert writer.started == []


def test_a_failure_is_told_once_and_not_retried(connect, writer):
    client, writer.write_error = connect(), NoTextError("no true sentence was found")
    with pytest.raises(openai.InternalServerError, match="no true sentence"):
        ask(client)
    with pytest.raises(openai.APIError, match="no true sentence"):
        list(ask(client, stream=True))
    assert len(writer.started) == 2


def test_the_token_is_the_key(connect):
    with pytest.raises(openai.AuthenticationError, match="needs its token"):
        ask(connect("wrong", token="open-sesame"))
    assert ask(connect("open-sesame", token="open-sesame")).choices


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_stops_its_work(client, writer, stream):
    writer.may_finish.clear()
    with send_and_hold(client, "/v1/chat/completions", {"messages": MESSAGES, "stream": stream}):
        eventually(lambda: writer.started)
    eventually(lambda: writer.abandoned)
