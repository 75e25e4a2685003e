"""The API's description. It only describes: `parse_request` checks requests here as it does everywhere."""

from typing import Any

from fastapi import FastAPI

from keywright.rules import request as limits

Schema = dict[str, Any]

DESCRIPTION = "Texts with your keywords, where you want them, at the length you want."


def _of(kind: str | list[str], description: str, **more: Any) -> Schema:
    return {"type": kind, "description": description, **more}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _list(items: Schema, description: str, **more: Any) -> Schema:
    return _of("array", description, items=items, **more)


def _object(description: str, properties: dict[str, Schema], **more: Any) -> Schema:
    return _of("object", description, properties=properties, **more)


_STRING = {"type": "string"}
_INTEGER = {"type": "integer"}
_PPLM = "A setting of the method `pplm`."

_KEYWORD = {
    "text": _of("string", "The word or phrase, taken literally."),
    "forms": _list(_STRING, "Other spellings that count.", maxItems=limits.MAX_FORMS),
    "position": _of(
        ["array", "number", "string"],
        "Where it first occurs, in percent: `[20, 50]`, `30` for 30 to 40, `start`, `middle` or `end`.",
        items={"type": "number"},
    ),
    "weight": _of("number", "Overrides its rank."),
    "max_uses": _of("integer", "The most times that it may occur."),
}
_REQUEST = {
    "keywords": _list(
        {"anyOf": [_STRING, _named("Keyword")]},
        "The most important first. A string is read as on the command line: `violin@50`.",
        maxItems=limits.MAX_KEYWORDS,
    ),
    "task": _of("string", "What to write; a story by default.", enum=limits.TASKS),
    "prompt": _of("string", "The instruction for a text, or the premise of a story."),
    "document": _of("string", f"What to summarize, up to {limits.MAX_DOCUMENT_WORDS:,} words."),
    "words": _of(["array", "integer", "string"], "The length: `[50, 54]`, or `50` for 45 to 50.", items=_INTEGER),
    "avoid": _list(_STRING, "Words and phrases to leave out.", maxItems=limits.MAX_AVOIDED),
    "begin": _of("string", "The text's opening. It counts toward words and positions."),
    "n": _of("integer", "How many distinct drafts to write.", minimum=1, maximum=limits.MAX_DRAFTS),
    "seed": _of("integer", "The same seed gives the same text. Without one, a seed is drawn and reported."),
    "effort": _of("string", "Trades time for quality; normal by default.", enum=limits.EFFORTS),
    "ordered": _of("boolean", "The keywords first occur in the order given."),
    "inflect": _of("boolean", "English inflections count too, of keywords and of avoided words."),
    "any_case": _of("boolean", "Keywords are read as if typed in lower case."),
    "unranked": _of("boolean", "All keywords have the same weight."),
    "headline": _of("boolean", "The text ends without closing punctuation."),
    "max_chars": _of("integer", "The most characters, spaces included."),
    "max_uses": _of("integer", "The most times that each keyword may occur."),
    "allow_new": _of("boolean", "A summary's keyword need not be in the document."),
    "allow_obscene": _of("boolean", "Obscenities and slurs are not avoided."),
    "id": _of(["string", "integer"], "Copied to the result."),
    "reference": _of("string", "A text to score against. It never reaches a model."),
    "method": _of("string", "Only `guided`, the default, enforces the rules.", enum=limits.METHODS),
    "temperature": _of("number", "Higher is more varied; 0 is not random."),
    "top_k": _of("integer", "Draw from this many of the likeliest tokens."),
    "top_p": _of("number", "Draw from the likeliest tokens that make up this share."),
    "beams": _of("integer", "Candidates kept at each step.", minimum=1, maximum=limits.MAX_BEAMS),
    "attribute": _of("string", _PPLM, enum=limits.ATTRIBUTES),
    **{name: _of("integer", _PPLM) for name in ("iterations", "cache_window")},
    **{name: _of("number", _PPLM) for name in ("step_size", "kl_scale", "gamma", "fusion")},
}
_PLACEMENT = {
    "text": _of("string", "The keyword as it was asked for."),
    "matched": _of(["string", "null"], "As it stands in the text."),
    "start": _of(["integer", "null"], "Its offset in Unicode code points, not UTF-16 units."),
    "end": _of(["integer", "null"], "The offset just past it."),
    "word": _of(["integer", "null"], "The number of its first word, from 0."),
    "percent": _of(["number", "null"], "How far through the text it begins."),
}
_VERDICT = {
    "text": _of("string", "The text."),
    "words": _of("integer", "Its length."),
    "satisfied": _of("boolean", "Whether every rule is met."),
    "keywords": _list(_named("Placement"), "In the order of the request."),
    "faults": _list({"type": "object"}, "A `rule` and a `message` for each rule that is not met."),
}
_RESULT = {
    "id": _of(["string", "integer", "null"], "The request's id."),
    "draft": _of("integer", "The draft's number, from 1, if the request gave `n`."),
    **_VERDICT,
    "seed": _of("integer", "The seed, given or drawn."),
    "model": _of("string", "The model that wrote it."),
    "revision": _of(["string", "null"], "The model's revision."),
    "method": _of("string", "The method that wrote it."),
    "settings": _of("object", "The decoding settings."),
    "version": _of("string", "Keywright's version."),
    "notes": _list(_STRING, "Anything else to know, such as how much of a long document the model read."),
}
_ERROR = {
    "error": _of("string", "The cause and the fix."),
    "keywords": _list(_INTEGER, "The indexes, from 0, of the request's keywords that are at fault, if any."),
}
_FEASIBILITY = {
    "feasible": _of("boolean", "Whether it can be met. If not, `error` and `keywords` say why."),
    "words": _list(_INTEGER, "The shortest and longest length that would be written."),
    **_ERROR,
}
_HEALTH = {
    "status": _of("string", "The server is up.", enum=["ok"]),
    "model": _of("string", "How the story model stands.", enum=["loading", "ready", "failed"]),
    "requests": _of("integer", "How many are being written or are waiting."),
    "version": _of("string", "Keywright's version."),
}
_SCHEMAS = {
    "Request": _object("What to write. An unknown field is an error.", _REQUEST, required=["keywords"]),
    "Keyword": _object("A keyword with its own settings.", _KEYWORD, required=["text"]),
    "Result": _object("A written text, and how it was written.", _RESULT),
    "Placement": _object("A keyword's first occurrence. All but `text` are null if it is missing.", _PLACEMENT),
    "Verdict": _object("A text judged against a request.", _VERDICT),
    "Feasibility": _object("A request judged without a text.", _FEASIBILITY),
    "Health": _object("The state of the server.", _HEALTH),
    "Error": _object("A refusal or failure.", _ERROR),
}

_REFUSALS = {
    "400": "The body is not JSON.",
    "401": "The server has a token, and it was not sent.",
    "403": "The Host or Origin is not the server's own.",
    "413": "The body is too large.",
    "422": "The request is malformed or, for writing, cannot be met.",
    "429": "The queue is full.",
}
_EVENTS = (
    "Events, each with one JSON object: `queued` (`ahead`), `loading`, `progress` (`draft`, `text`, `fraction`), "
    "`command` (`command`), a `result` for each draft, and last either `done` or `error`."
)
_EXAMPLE = {"keywords": ["lighthouse@10", "violin@50", "forgave@90"], "words": [50, 54]}


def _answer(description: str, schema: Schema, media_type: str = "application/json") -> Schema:
    return {"description": description, "content": {media_type: {"schema": schema}}}


def _operation(body: Schema, answer: Schema, refusals: dict[str, str]) -> Schema:
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": body, "example": _EXAMPLE}}},
        "responses": {"200": answer} | {status: _answer(why, _named("Error")) for status, why in refusals.items()},
    }


GENERATE = _operation(
    _named("Request"),
    _answer("The result, or with `n` a list.", {"anyOf": [_named("Result"), _list(_named("Result"), "The drafts.")]}),
    _REFUSALS | {"503": "The model could not be loaded."},
)
STREAM = _operation(_named("Request"), _answer(_EVENTS, _STRING, "text/event-stream"), _REFUSALS)
CHECK = _operation(
    {"allOf": [_named("Request"), _object("Optionally, a text.", {"text": _of("string", "The text to judge.")})]},
    _answer("Its feasibility or, with `text`, a verdict.", {"anyOf": [_named("Feasibility"), _named("Verdict")]}),
    _REFUSALS,
)
HEALTH = {"security": [], "responses": {"200": _answer("The server is up.", _named("Health"))}}


def add_components(app: FastAPI, needs_token: bool) -> None:
    describe_routes = app.openapi
    scheme = {"token": {"type": "http", "scheme": "bearer"}}
    shared = {
        "components": {"schemas": _SCHEMAS, "securitySchemes": scheme},
        "security": [{"token": []}] if needs_token else [],
    }
    app.openapi = lambda: describe_routes() | shared  # type: ignore[method-assign]
