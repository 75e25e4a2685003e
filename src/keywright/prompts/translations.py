"""The worked examples in languages other than English. Everything in them is made up.

Shown English ones, a small model puts each word in as it was listed. These list dictionary forms, and inflect them.
"""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from keywright.prompts.examples import Example
from keywright.rules.checking import Rules
from keywright.rules.languages import BUILT_IN, ENGLISH
from keywright.rules.parsing import parse_request
from keywright.rules.request import Request


def has_own_examples(request: Request) -> bool:
    return request.language_code != ENGLISH and request.language_code in BUILT_IN


def heroes(request: Request) -> list[str]:
    return _read(request.language_code)["heroes"]


def examples_for(request: Request) -> list[Example]:
    """Of the request's task. Without a tense they are in the present, which learners meet first."""
    examples = []
    for own in _read(request.language_code)["examples"]:
        if own["request"].get("task", "story") == request.task:
            sentences = tuple(own.get(request.tense, own["present"]))
            keywords = [_as_listed(request, keyword, " ".join(sentences)) for keyword in own["request"]["keywords"]]
            record = {**own["request"], "keywords": keywords, "language": request.language, "inflect": request.inflect}
            examples.append(Example(record, sentences, own.get("hero")))
    return examples


def word_examples(request: Request) -> dict[str, str]:
    """A sentence for each of some words."""
    by_tense = _read(request.language_code)["words"]
    return {_as_listed(request, word, own): own for word, own in by_tense[request.tense or "present"].items()}


@lru_cache(maxsize=512)
def form_in(text: str, keyword: str, language: str) -> str:
    verdict = Rules(parse_request({"keywords": [keyword], "language": language})).check(text)
    return verdict.keywords[0].matched or keyword


def _as_listed(request: Request, keyword: str, text: str) -> str:
    """Where only exact forms count, an example lists the form that it uses."""
    word, at, place = keyword.partition("@")
    return keyword if request.inflect else form_in(text, word, request.language_code) + at + place


@cache
def _read(language: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "languages" / f"{language}.toml").read_text("utf-8"))
