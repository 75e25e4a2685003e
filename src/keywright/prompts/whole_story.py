"""Asking a small chat model for a whole story in one turn."""

from keywright.engines.protocol import Message
from keywright.keywords.verbs import is_bare_verb, suits_present
from keywright.prompts import examples
from keywright.prompts.instructions import in_text_order
from keywright.prompts.turns import Brief, opening_keyword
from keywright.rules.parsing import parse_request
from keywright.rules.text import count_words

_PLAIN = (
    "Write a simple story that uses all of the words, exactly as spelled. One named person has one ordinary problem "
    "and solves it. Use plain sentences, each following from the last. No jokes or twists."
)


def whole_stories(brief: Brief, lengths: tuple[int, int]) -> list[list[Message]]:
    """One conversation for each way of telling it that is worth a try."""
    middle = sum(lengths) // 2
    if brief.kind == "plain story":
        messages = [Message("system", _PLAIN)]
        for example in examples.BY_KIND[brief.kind]:
            story = " ".join(example.sentences)
            own = Brief(parse_request(example.request), brief.kind, None, example.hero)
            messages += [Message("user", _listed(own, count_words(story))), Message("assistant", story)]
        return [[*messages, Message("user", _listed(brief, middle))]]
    # It falls short more often than it overruns.
    other = _told(brief, middle, True) if suits_present(brief.request) else _told(brief, lengths[1], False)
    return [_told(brief, middle, False), other]


def _told(brief: Brief, words: int, in_present: bool) -> list[Message]:
    """With no examples, which would pull it away from its premise."""
    texts = [keyword.text for keyword in in_text_order(brief.request)]
    listed = ", ".join("to " * (is_bare_verb(text) and not in_present) + text for text in texts)
    asked = [
        brief.request.prompt or " ".join(["Write a story.", *_about(brief)]),
        f"Write it in about {words} words, in plain sentences, with one main character and a simple plot that makes "
        "sense and has an ending.",
        in_present and 'Tell it in the first person and the present tense ("I walk", "we see").',
        listed and f"Use each of these words once, exactly as spelled: {listed}.",
        "Reply with the story alone.",
    ]
    return [Message("user", " ".join(part for part in asked if part))]


def _listed(brief: Brief, words: int) -> str:
    listed = ", ".join(keyword.text for keyword in in_text_order(brief.request))
    return "\n".join([*_about(brief), f"Length: {5 * round(words / 5) or words} words", f"Words: {listed or 'any'}"])


def _about(brief: Brief) -> list[str]:
    subject = opening_keyword(brief.request)
    lines = {"Main character": brief.hero, "Subject": subject and subject.text}
    return [f"{label}: {value}." for label, value in lines.items() if value]
