"""Requests put into words, for models that Keywright did not train."""

from keywright.rules.request import Keyword, Request

_PLACES = ((20, "at the start"), (40, "early on"), (60, "in the middle"), (80, "later"), (100, "at the very end"))
HEADLINE_CUE = 'Here it is: "'  # opens the answer, which would otherwise start with a label such as "Subject:"
LONGEST_WITH_EXAMPLES = 120  # past this many words, short examples only teach a model to stop early

# Short plain sentences: a small model that copies them has many places at which it can end.
EXAMPLES = (
    (
        Request(tuple(map(Keyword, ("wallet", "lunch", "embarrassed", "could", "paid", "seat", "red", "finally")))),
        "Tom took his sister out for lunch. When the bill came, he could not find his wallet. "
        "He was so embarrassed that his ears turned red. His sister laughed and paid for them both. "
        "That night, he finally found it under the seat of his car.",
    ),
    (
        Request(
            (
                Keyword("piano", position=(10, 20)),
                Keyword("told her to", position=(50, 60)),
                Keyword("clapped", position=(80, 90)),
            )
        ),
        "Anna had practised the piano all winter. On the day of the concert, her hands would not stop shaking. "
        "Her teacher smiled and told her to think of home. She closed her eyes and began to play. "
        "When she finished, everyone clapped for a long time.",
    ),
)


def instruction(request: Request, words: int, document: str = "") -> str:
    keywords = f" Use these words: {_keyword_list(request)}." if request.keywords else ""
    if request.task == "summary":
        wish = f" {request.prompt}" if request.prompt else ""
        return f"{document}\n\nSummarize the text above in about {words} words.{wish}{keywords}"
    if request.headline:
        asked = request.prompt if request.task == "text" else f"Write a title for a story.{_subject(request)}"
        return f"{asked}\n\nAnswer with one line of about {words} words and nothing else.{keywords}"
    if request.task == "text":
        return f"{request.prompt}\n\nWrite about {words} words of plain prose, with no title.{keywords}"
    return f"Write a story of about {words} words.{_subject(request)}{keywords}"


def continuation(request: Request, document: str = "") -> str:
    """An opening that a model without instruction tuning will carry on from."""
    keywords = f"Keywords: {', '.join(keyword.text for keyword in _in_text_order(request))}\n" * bool(request.keywords)
    if request.task == "summary":
        return f"{document}\n\n{request.prompt or ''}\n{keywords}Summary:"
    if request.task == "text":
        return f"Task: {request.prompt}\n{keywords}Text:"
    return f"Premise: {request.prompt}\n" * bool(request.prompt) + f"{keywords}Story:"


def _keyword_list(request: Request) -> str:
    # Without quotation marks, which a small model would copy into its text.
    return ", ".join(f"{keyword.text}{_place(keyword)}" for keyword in _in_text_order(request))


def _subject(request: Request) -> str:
    if request.prompt:
        return f" Premise: {request.prompt.rstrip().removesuffix('.')}."
    weights = request.weights()
    if len(set(weights)) < 2:
        return ""
    return f" Main subject: {request.keywords[weights.index(max(weights))].text}."


def _middle(keyword: Keyword) -> float:
    return sum(keyword.position) / 2 if keyword.position else 50


def _place(keyword: Keyword) -> str:
    return f" ({next(name for edge, name in _PLACES if _middle(keyword) <= edge)})" if keyword.position else ""


def _in_text_order(request: Request) -> list[Keyword]:
    """Models tend to use keywords in the order listed, and to dwell on the first."""
    if request.ordered:
        return list(request.keywords)
    weighted = zip(request.keywords, request.weights(), strict=True)
    return [keyword for keyword, _ in sorted(weighted, key=lambda pair: (_middle(pair[0]), -pair[1]))]
