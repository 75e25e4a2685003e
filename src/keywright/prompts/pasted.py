"""Prompts for a person to carry to a chat window, where one paste may have to ask for several texts."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

# A window shows a code block as it was written, with its numbers and bars, and gives it a Copy button of its own.
CLOSING = "Put your whole reply in one code block."


def one_prompt(prompt: str) -> str:
    return f"{prompt}\n\n{CLOSING}"


def joined_prompt(prompts: Mapping[str, str]) -> str:
    """Of a prompt for each heading. The paragraphs with which they all begin or end are said once."""
    paragraphs = [prompt.split("\n\n") for prompt in prompts.values()]
    start = _shared_start(paragraphs)
    end = _shared_start([own[len(start) :][::-1] for own in paragraphs])[::-1]
    own_parts = ("\n\n".join(own[len(start) : len(own) - len(end)]) for own in paragraphs)
    tasks = [f"## {heading}\n{own}" for heading, own in zip(prompts, own_parts, strict=True) if own]
    several = f"Write {len(prompts)} texts, each unlike the others. " * (len(prompts) > 1)
    headings = f"{several}Do put a heading above each text, on a line of its own: {', '.join(prompts)}."
    return one_prompt("\n\n".join([*start, *tasks, *["## For each of them"] * bool(end), *end, headings]))


def _shared_start(lists: Sequence[Sequence[str]]) -> list[str]:
    return [alike[0] for alike in takewhile(lambda own: len(set(own)) == 1, zip(*lists, strict=False))]
