"""The API's description. It only describes: `parse_request` checks requests here as it does everywhere."""

from collections.abc import Mapping
from typing import Any, get_type_hints

from fastapi import FastAPI
from pydantic import TypeAdapter

from keywright.formats.rendering import FORMATS
from keywright.rules import result as results
from keywright.rules.request import KEYWORD_JSON_SCHEMA, REQUEST_JSON_SCHEMA

Json = dict[str, Any]

DESCRIPTION = "Texts with your keywords, where you want them, at the length you want."


def of(kind: str | list[str], description: str, **more: Any) -> Json:
    return {"type": kind, "description": description, **more}


def named(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def list_of(items: Json, description: str, **more: Any) -> Json:
    return of("array", description, items=items, **more)


def object_of(description: str, properties: dict[str, Json], **more: Any) -> Json:
    return of("object", description, properties=properties, **more)


def _result_schemas() -> dict[str, Json]:
    """Of the classes in `rules/result.py`, with the two fields that only their records have."""
    schemas = TypeAdapter(results.Result | results.Verdict).json_schema(ref_template=named("{model}")["$ref"])["$defs"]
    for name, schema in schemas.items():
        owner = getattr(results, name)
        schema["description"] = owner.__doc__
        for field, hint in get_type_hints(owner, include_extras=True).items():
            if field in schema["properties"]:
                schema["properties"][field]["description"] = "".join(getattr(hint, "__metadata__", ()))
        if issubclass(owner, results.Verdict):
            schema["properties"]["satisfied"] = of("boolean", "Whether every rule is met.")
    schemas["Result"]["properties"]["format_version"] = of("integer", "The version of this record's format.")
    return schemas


_STRING = {"type": "string"}
_INTEGER = {"type": "integer"}

_KEYWORDS = REQUEST_JSON_SCHEMA["properties"]["keywords"] | {"items": {"anyOf": [_STRING, named("Keyword")]}}
_ERROR = {
    "error": of("string", "The cause and the fix."),
    "keywords": list_of(_INTEGER, "The indexes, from 0, of the request's keywords that are at fault, if any."),
}
_FEASIBILITY = {
    "feasible": of("boolean", "Whether it can be met. If not, `error` and `keywords` say why."),
    "words": list_of(_INTEGER, "The shortest and longest length that would be written."),
    **_ERROR,
}
_HEALTH = {
    "status": of("string", "The server is up.", enum=["ok"]),
    "model": of("string", "How the model stands.", enum=["absent", "loading", "ready", "failed"]),
    "requests": of("integer", "How many are being written or are waiting."),
    "version": of("string", "Keywright's version."),
}
_ANSWER = {
    "results": list_of(named("Result"), "The texts that meet the rules."),
    "problems": list_of(_STRING, "What each of the others lacks."),
    "follow_up": of(["string", "null"], "The prompt that asks for those others."),
}
_SCHEMAS = {
    "Request": REQUEST_JSON_SCHEMA | {"properties": REQUEST_JSON_SCHEMA["properties"] | {"keywords": _KEYWORDS}},
    "Keyword": KEYWORD_JSON_SCHEMA,
    **_result_schemas(),
    "Feasibility": object_of("A request judged without a text.", _FEASIBILITY),
    "Answer": object_of("What a chat assistant's reply holds.", _ANSWER),
    "Health": object_of("The state of the server.", _HEALTH),
    "Error": object_of("A refusal or failure.", _ERROR),
    "ChatError": object_of("The same, under `/v1`.", {"error": of("object", "As OpenAI's: `message` and `type`.")}),
}

REFUSALS = {
    "400": "The body is not JSON.",
    "401": "The server has a token, and it was not sent.",
    "403": "The Host or Origin is not the server's own.",
    "413": "The body is too large.",
    "422": "The request is malformed or, for writing, cannot be met.",
    "429": "The queue is full.",
    "500": "No text that meets the rules could be written.",
    "503": "The model could not be loaded.",
}
_EVENTS = (
    "Events, each with one JSON object: `queued` (`ahead`), `loading`, `progress` (`draft`, `text`, `fraction`), "
    "`command` (`command`), a `result` for each draft, and last either `done` or `error`. "
    "A comment line keeps a silent stream open."
)
_STORY: Json = {"keywords": ["lighthouse@10", "violin@50", "forgave@90"], "words": [50, 54]}
_NOTICE = (
    "The town library will close on Monday for repairs to its roof, which was damaged in last week's storm. "
    "The work should take three weeks. Until then, books can be returned at the town hall, and no fines will be "
    "charged. The children's story hour moves to the school."
)
_DRAFT = "Mia found a violin in the attic. She played it every day. By spring, the neighbours were asking for more."
_WRITING_EXAMPLES: dict[str, Json] = {
    "A story": _STORY,
    "A summary": {"task": "summary", "document": _NOTICE, "keywords": ["library@start"], "words": [15, 25]},
    "A text from facts": {
        "task": "text",
        "prompt": "Describe this water bottle for a shop.",
        "facts": "insulated steel; 750 ml; keeps drinks cold for 24 hours; hand wash only",
        "keywords": ["insulated@start"],
        "avoid": ["best", "!"],
        "words": [20, 35],
    },
    "Fit your own text": {"task": "fit", "text": _DRAFT, "keywords": ["violin", "concert@end"], "words": [20, 30]},
}
_CHECKING_EXAMPLES: dict[str, Json] = {
    "Can this be written?": _STORY,
    "Check a text": {"text": _DRAFT, "keywords": ["violin@start"], "words": [15, 25]},
    "Check it against a source": {"text": "The library will close for a week.", "source": _NOTICE, "keywords": []},
}
_CHECKED = {
    "text": of("string", "The text to judge."),
    "source": of("string", "A document or facts. The model tests each of the text's sentences against it."),
}
_CHAT = {
    "messages": list_of({"type": "object"}, "The last from the user is the prompt."),
    "stream": of("boolean", "Send each text as a chunk, once it is settled."),
}
_MESSAGES = [{"role": "user", "content": "Invite the neighbours to a picnic."}]


def answer(description: str, schema: Json, media_type: str = "application/json") -> Json:
    return {"description": description, "content": {media_type: {"schema": schema}}}


def operation(
    body: Json,
    success: Json,
    examples: Mapping[str, Json],
    refusals: Mapping[str, str] = REFUSALS,
    error: str = "Error",
) -> Json:
    """A route's `openapi_extra`. `examples` are bodies, by title."""
    titled = {title: {"summary": title, "value": value} for title, value in examples.items()}
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": body, "examples": titled}}},
        "responses": {"200": success} | {status: answer(why, named(error)) for status, why in refusals.items()},
    }


GENERATE = operation(
    named("Request"),
    answer("The result, or with `n` a list.", {"anyOf": [named("Result"), list_of(named("Result"), "The drafts.")]}),
    _WRITING_EXAMPLES,
)
STREAM = operation(named("Request"), answer(_EVENTS, _STRING, "text/event-stream"), _WRITING_EXAMPLES)
CHECK = operation(
    {"allOf": [named("Request"), object_of("Optionally, a text.", _CHECKED)]},
    answer("Its feasibility or, with `text`, a verdict.", {"anyOf": [named("Feasibility"), named("Verdict")]}),
    _CHECKING_EXAMPLES,
)
_ORDER = {
    "texts": list_of({"type": "object"}, "Each has its `text` and its `keywords`."),
    "glossary": of(["boolean", "object"], "True, or the definitions that you have. The model writes the rest."),
    "questions": of("integer", "How many on each text."),
    "format": of("string", "The kind of sheet to make.", enum=list(FORMATS)),
    "title": of("string", "The sheet's title."),
}
_SHEET = {
    "glossary": of("object", "Each keyword's definition."),
    "questions": list_of({"type": "object"}, "A `question`, its `answer`, and its text's index as `passage`."),
    "notes": list_of(_STRING, "Which definitions are the model's, and what could not be written."),
    "document": of("string", "The sheet, if a `format` was given. A Word file is in Base64."),
}
WORKSHEET = operation(
    object_of("A request's rules, such as `level` and `inflect`, may stand beside these.", _ORDER, required=["texts"]),
    answer("The glossary and the questions.", object_of("A worksheet.", _SHEET)),
    {"A worksheet": {"texts": [{"text": _DRAFT, "keywords": ["attic"]}], "glossary": True, "questions": 2}},
)
_PER_STORY = {"per_story": of("integer", "Share the keywords out over stories of at most this many.")}
_REPLY = {"reply": of(["string", "array"], "The reply or, after a follow-up, every reply so far.", items=_STRING)}
_MODEL_FREE_REFUSALS = {status: why for status, why in REFUSALS.items() if status < "500"}
ASK = operation(
    {"allOf": [named("Request"), object_of("For a word list.", _PER_STORY)]},
    answer("The prompt.", object_of("To paste into a chat.", {"prompt": _STRING})),
    {"A story": _STORY},
    _MODEL_FREE_REFUSALS,
)
ANSWER = operation(
    {"allOf": [named("Request"), object_of("What the assistant said.", _PER_STORY | _REPLY, required=["reply"])]},
    answer("Its texts, and a follow-up if any is still wanted.", named("Answer")),
    {"A reply": {"keywords": ["violin@start"], "words": [15, 25], "reply": f"Here is your story:\n\n{_DRAFT}"}},
    _MODEL_FREE_REFUSALS,
)
CHAT = operation(
    {"allOf": [named("Request"), object_of("OpenAI's own fields.", _CHAT, required=["messages"])]},
    answer("A chat completion. Each choice also has its Result, as `keywright`.", {"type": "object"}),
    {"A chat with rules": {"model": "keywright", "messages": _MESSAGES, "keywords": ["Sunday@start"], "words": 40}},
    {status: why for status, why in REFUSALS.items() if status != "422"} | {"400": REFUSALS["422"]},
    "ChatError",
)
MODELS = {"responses": {"200": answer("A list of one model.", {"type": "object"})}}
HEALTH = {"security": [], "responses": {"200": answer("The server is up.", named("Health"))}}


def add_components(app: FastAPI, needs_token: bool) -> None:
    describe_routes = app.openapi
    scheme = {"token": {"type": "http", "scheme": "bearer"}}
    shared = {
        "components": {"schemas": _SCHEMAS, "securitySchemes": scheme},
        "security": [{"token": []}] if needs_token else [],
    }
    app.openapi = lambda: describe_routes() | shared  # type: ignore[method-assign]
