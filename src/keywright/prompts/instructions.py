"""Requests put into words, for models that Keywright did not train to write a whole text in one go."""

from keywright.keywords.topic import topic_of
from keywright.rules.languages import ENGLISH, grammar_of, name_of
from keywright.rules.levels import LEVELS
from keywright.rules.request import Keyword, Request
from keywright.rules.text import normalize

HEADLINE_CUE = 'Here it is: "'  # opens the answer, which would otherwise start with a label such as "Subject:"
LONGEST_WITH_EXAMPLES = 120  # past this many words, short examples only teach a model to stop early
_MOST_LISTED = 400  # known words in a small model's prompt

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
    # No places and no quotation marks: a model would copy them into its text.
    forms = f", {spelling_of(request)}" * (request.language_code != ENGLISH)
    keywords = f" Use these words{forms}: {_listed(request)}." if request.keywords else ""
    wishes = f" {reader_of(request)}".rstrip() + keywords
    if request.task == "summary":
        wish = f" {request.prompt}" if request.prompt else ""
        return f"{document}\n\nSummarize the text above in about {words} words.{wish}{wishes}"
    facts = f"Keep to these facts: {document}\n\n" if document else ""
    asked = request.prompt or "Write a short text."
    if request.headline:
        asked = f"Write a title for a story.{_subject(request)}" if request.task == "story" else asked
        return f"{facts}{asked}\n\nAnswer with one line of about {words} words and nothing else.{wishes}"
    if request.task == "story":
        return f"{facts}Write a story of about {words} words.{_subject(request)}{wishes}"
    return f"{facts}{asked}\n\nWrite about {words} words of plain prose, with no title.{wishes}"


def continuation(request: Request, document: str = "") -> str:
    """An opening that a model without instruction tuning will carry on from."""
    keywords = f"Keywords: {_listed(request)}\n" * bool(request.keywords)
    keywords += "".join(f"{rule}\n" for rule in _grammar_rules(request))
    if request.task == "summary":
        return f"{document}\n\n{request.prompt or ''}\n{keywords}Summary:"
    facts = f"Facts: {document}\n" * bool(document)
    if request.task == "story":
        return facts + f"Premise: {request.prompt}\n" * bool(request.prompt) + f"{keywords}Story:"
    return facts + f"Task: {request.prompt}\n" * bool(request.prompt) + f"{keywords}Text:"


def reader_of(request: Request) -> str:
    """Its language and tense, who it is for, and how it should sound."""
    voice = request.voice and f"It has the tone of this sample, but none of its content: “{normalize(request.voice)}”"
    return " ".join(filter(None, [*_grammar_rules(request), _words_for_reader(request), _known_words(request), voice]))


def spelling_of(request: Request) -> str:
    """How the keywords are to be used."""
    if not request.inflect:
        return "exactly as spelled"
    return "in any inflection" if request.language_code == ENGLISH else "conjugated or made to agree as grammar needs"


def _grammar_rules(request: Request) -> list[str]:
    language = request.language_code
    quotes = grammar_of(language).quotes and f", with {'…'.join(grammar_of(language).quotes)} for any quotation"
    in_language = [f"It is all in correct, natural {name_of(language)}{quotes}."] * (language != ENGLISH)
    return in_language + [f"Outside direct speech, every verb is in the {request.tense} tense."] * bool(request.tense)


def _words_for_reader(request: Request) -> str:
    if request.level is None:
        return ""
    level = LEVELS[request.level]
    reader = level.reader.replace("English", name_of(request.language_code))
    return f"It must suit {reader}, with common words and sentences of under {level.longest_sentence} words."


def _known_words(request: Request) -> str:
    simplest = "Write very short sentences of the simplest words, as in a child's first reading book."
    listed = f" The reader knows only these words: {', '.join(request.known)}."
    return (simplest + listed * (len(request.known) <= _MOST_LISTED)) * bool(request.known)


def place_of(keyword: Keyword) -> str:
    """Roughly, to follow it in a list of keywords."""
    places = ((25, "beginning"), (70, "middle"), (100, "end"))
    return f" ({next(name for edge, name in places if sum(keyword.position) / 2 <= edge)})" if keyword.position else ""


def in_text_order(request: Request) -> list[Keyword]:
    """Models tend to use keywords in the order listed, and to dwell on the first."""
    if request.ordered:
        return list(request.keywords)
    return sorted(request.by_weight(), key=lambda keyword: sum(keyword.position or (50, 50)))


def _listed(request: Request) -> str:
    return ", ".join(keyword.text for keyword in in_text_order(request))


def _subject(request: Request) -> str:
    if request.prompt:
        return f" Premise: {request.prompt.rstrip().removesuffix('.')}."
    return f" Main subject: {topic.text}." if (topic := topic_of(request)) else ""
