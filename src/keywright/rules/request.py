"""What a user asks for.

Each field is defined here alone: its parsing, flag, spreadsheet column, record and API description follow from its
`Spec`. A rule must also be known to the checker, planning, the guard, the prompts, `options.py` and the page.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args

from keywright.errors import InputError
from keywright.rules import kinds
from keywright.rules.kinds import SWITCH, choice, number, shown, whole
from keywright.rules.languages import BUILT_IN, ENGLISH, LANGUAGE
from keywright.rules.schema import Spec, json_schema, reject_unknown, schema_of, to_record

Task = Literal["story", "summary", "text", "fit"]
Method = Literal["guided", "sample", "pplm"]
Effort = Literal["fast", "normal", "best"]
Form = Literal["bullets", "lines", "paragraphs", "message"]
Level = Literal["A1", "A2", "B1", "B2", "C1"]
Tense = Literal["past", "present"]
Attribute = Literal["weighted", "pop", "synonyms", "adaptive"]
TENSES, ATTRIBUTES = get_args(Tense), get_args(Attribute)
TASKS, METHODS, EFFORTS, LEVELS = get_args(Task), get_args(Method), get_args(Effort), get_args(Level)
TASK_INPUTS = {"summary": "document", "text": "prompt", "fit": "text"}  # the field that each cannot do without

MAX_KEYWORDS = 50
MAX_KEYWORD_WORDS = 20
MAX_KEYWORD_CHARACTERS = 400
MAX_FORMS = 50
MAX_AVOIDED = 500
MAX_KNOWN = 20_000
MAX_KEPT = 100
MAX_WORDS = 1_000
MAX_DOCUMENT_WORDS = 100_000
MAX_DOCUMENT_CHARACTERS = 2_000_000
MAX_DRAFTS = 100
MAX_ITEMS = 50
MAX_VOICE_WORDS = 300
MAX_BEAMS = 64

_PHRASE = kinds.phrase(MAX_KEYWORD_WORDS, MAX_KEYWORD_CHARACTERS)
_PASSAGE = kinds.passage(MAX_DOCUMENT_WORDS, MAX_DOCUMENT_CHARACTERS)
_USES = whole(1, MAX_WORDS)
_YOUNGEST_READERS = dict(zip(LEVELS, (4, 8, 10, 12, 15), strict=True))


@dataclass(frozen=True)
class Keyword:
    text: Annotated[str, Spec(_PHRASE, "the word or phrase, taken literally")]
    forms: Annotated[
        tuple[str, ...], Spec(kinds.list_of(_PHRASE, "form", MAX_FORMS), "other spellings that count")
    ] = ()
    position: Annotated[
        tuple[float, float] | None,  # low <= first occurrence < high
        Spec(kinds.POSITION, "where it first occurs, in percent: [20, 50], 30 for 30 to 40, start, middle or end"),
    ] = None
    weight: Annotated[float | None, Spec(number(0, 10**6), "overrides its rank")] = None
    max_uses: Annotated[int | None, Spec(_USES, "the most times that it may occur")] = None
    min_uses: Annotated[int | None, Spec(_USES, "the fewest times that it must occur")] = None

    @property
    def tenth(self) -> int | None:
        """The lower edge, in percent, of the tenth that holds the middle of its position."""
        return int(sum(self.position) / 20) * 10 if self.position else None

    def __str__(self) -> str:
        place = f" at {self.position[0]:g}-{self.position[1]:g}%" if self.position else ""
        return f'"{self.text}"{place}'


KEYWORD_SCHEMA = schema_of(Keyword)
KEYWORD_JSON_SCHEMA = json_schema(KEYWORD_SCHEMA, "A keyword with its own settings.", required="text")


def parse_keyword(item: str | Mapping[str, Any] | Keyword) -> Keyword:
    """Read `violin@50` as on the command line; an object's `text` is literal."""
    if isinstance(item, Keyword):
        item = vars(item)
    if isinstance(item, str):
        text, at, place = item.rpartition("@")
        if not at or not kinds.is_typed_position(place):
            return Keyword(_PHRASE.parse(item, "keyword"))
        if not text.strip():
            raise InputError(f'"{item}" is a position without a keyword; write them together, as in violin@{place}')
        item = {"text": text, "position": place}
    if not isinstance(item, Mapping):
        raise InputError(f'a keyword is a string or an object with "text", not {shown(item)}; put it in quotes')
    reject_unknown(item, KEYWORD_SCHEMA, "keyword")
    if "text" not in item:
        raise InputError(f'the keyword {shown(item)} has no "text"')
    text = _PHRASE.parse(item["text"], "keyword")
    given = {name: value for name, value in item.items() if name != "text" and value is not None}
    parsed = {name: KEYWORD_SCHEMA[name].kind.parse(value, f'the {name} of "{text}"') for name, value in given.items()}
    return Keyword(text, **parsed)


def _parse_keywords(value: Any, name: str) -> tuple[Keyword, ...]:
    keywords = []
    for index, item in enumerate(kinds.entries(value, name, MAX_KEYWORDS)):
        try:
            keywords.append(parse_keyword(item))
        except InputError as error:
            error.keywords = (index,)
            raise
    return tuple(keywords)


_KEYWORDS = kinds.Kind(
    _parse_keywords,
    {"type": "array", "items": {"anyOf": [{"type": "string"}, KEYWORD_JSON_SCHEMA]}, "maxItems": MAX_KEYWORDS},
)


@dataclass(frozen=True)
class _Overrides:
    def given(self) -> dict[str, Any]:
        return to_record(self)


@dataclass(frozen=True)
class Decoding(_Overrides):
    """How tokens are chosen. A setting left as None is taken from the model's recipe, or else the task."""

    temperature: Annotated[
        float | None, Spec(number(0, 100), "higher is more varied; 0 is not random", "writing", "T")
    ] = None
    top_k: Annotated[int | None, Spec(whole(0, 10**6), "draw from this many likeliest tokens", "writing", "K")] = None
    top_p: Annotated[
        float | None, Spec(number(0, 1), "draw from the likeliest tokens that make up this share", "writing", "P")
    ] = None
    beams: Annotated[
        int | None, Spec(whole(1, MAX_BEAMS), "the search's width, in candidates; more read better", "writing")
    ] = None
    max_tokens: Annotated[
        int | None, Spec(whole(1, 10**6), "under the method sample or pplm, stop after this many tokens", "writing")
    ] = None


@dataclass(frozen=True)
class Perturbation(_Overrides):
    """The settings of the method "pplm". One left as None is the ranked-keywords paper's."""

    attribute: Annotated[str | None, Spec(choice(ATTRIBUTES), "the attribute model (default: synonyms)", "pplm")] = None
    step_size: Annotated[
        float | None, Spec(number(0, 100), "the strength of each gradient step (default: 0.02)", "pplm", "A")
    ] = None
    iterations: Annotated[int | None, Spec(whole(0, 100), "gradient steps for each token (default: 3)", "pplm")] = None
    kl_scale: Annotated[float | None, Spec(number(0, 100), "the KL term's weight (default: 0.01)", "pplm", "L")] = None
    gamma: Annotated[
        float | None,
        Spec(number(0, 10), "the power of the gradient's norm that divides it (default: 1.5)", "pplm", "G"),
    ] = None
    fusion: Annotated[
        float | None, Spec(number(0, 1), "the perturbed distribution's share of the mix (default: 0.9)", "pplm", "F")
    ] = None
    cache_window: Annotated[
        int | None, Spec(whole(0, 10**6), "perturb only this many last tokens (default: 0, all of them)", "pplm")
    ] = None


@dataclass(frozen=True)
class Request:
    """`parse_request` makes one from a record. One that is built by hand is checked when a writer is given it."""

    keywords: Annotated[
        tuple[Keyword, ...],
        Spec(
            _KEYWORDS,
            "words or phrases, the most important first; place one with violin@30 (30-40% of the way through), "
            "violin@20-50, @start, @middle or @end",
            slots=True,
        ),
    ]
    task: Annotated[Task, Spec(choice(TASKS), "what to write (default: story)")] = "story"
    prompt: Annotated[
        str | None,
        Spec(
            _PASSAGE,
            "what to write, or a story's premise",
            flags=("--about", "--prompt"),
            mistaken_for="about instruction instructions premise",
            slots=True,
        ),
    ] = None
    document: Annotated[
        str | None, Spec(_PASSAGE, "what to summarize, or the source of a text to fit", mistaken_for="article doc")
    ] = None
    text: Annotated[str | None, Spec(_PASSAGE, "what to fit to the rules, with the least change")] = None
    keep: Annotated[
        tuple[str, ...],
        Spec(
            kinds.list_of(_PASSAGE, "span to keep", MAX_KEPT),
            "words of the text to fit that must stay as they are",
            mistaken_for="lock locked protect preserve",
        ),
    ] = ()

    words: Annotated[
        tuple[int, int] | None,
        Spec(
            kinds.lengths(MAX_WORDS),
            "the length: 50-54, or 50 for 45 to 50",
            "rules",
            "N|A-B",
            mistaken_for="length wordcount wordlimit maxwords minwords numwords",
        ),
    ] = None
    avoid: Annotated[
        tuple[str, ...],
        Spec(
            kinds.list_of(kinds.bannable(_PHRASE), "avoided word", MAX_AVOIDED),
            "words, phrases or punctuation marks to leave out; sparkl* is every word that begins so",
            "rules",
            "WORD",
            mistaken_for="exclude banned bannedwords",
            slots=True,
        ),
    ] = ()
    level: Annotated[
        Level | None,
        Spec(
            kinds.level(_YOUNGEST_READERS),
            f"keep sentences and words within a reading level: {', '.join(LEVELS)}, or a reader's age",
            "rules",
            "LEVEL",
            mistaken_for="readinglevel cefr",
        ),
    ] = None
    known: Annotated[
        tuple[str, ...],
        Spec(
            kinds.list_of(_PHRASE, "known word", MAX_KNOWN),
            "use only these words in any inflection, the keywords and names",
            "rules",
            "WORD",
            mistaken_for="knownwords knownfile vocabulary allowedwords",
        ),
    ] = ()
    language: Annotated[
        str | None,
        Spec(
            LANGUAGE,
            f"the text's language: {', '.join(BUILT_IN)}, or with an endpoint another (default: en)",
            "rules",
            "CODE",
            mistaken_for="lang locale",
        ),
    ] = None
    tense: Annotated[Tense | None, Spec(choice(TENSES), "the tense of every verb outside direct speech", "rules")] = (
        None
    )
    inflect: Annotated[
        bool,
        Spec(SWITCH, "inflections count too, of keywords and avoided words (default: only outside English)", "rules"),
    ] = False
    any_case: Annotated[bool, Spec(SWITCH, "read keywords as if typed in lower case", "rules")] = False
    ordered: Annotated[bool, Spec(SWITCH, "the keywords first appear in the order given", "rules")] = False
    begin: Annotated[
        str | None,
        Spec(
            kinds.or_blank(kinds.quotable(_PASSAGE)),
            "the text's opening; it counts toward words and positions",
            "rules",
            label="opening (begin)",
            slots=True,
        ),
    ] = None
    end: Annotated[
        str | None,
        Spec(
            kinds.or_blank(kinds.quotable(_PASSAGE)),
            "the text's closing words; they count toward words, characters and positions",
            "rules",
            label="closing (end)",
            slots=True,
        ),
    ] = None
    min_chars: Annotated[
        int | None,
        Spec(whole(1, 10**6), "the fewest characters, spaces included", "rules", mistaken_for="mincharacters"),
    ] = None
    max_chars: Annotated[
        int | None,
        Spec(
            whole(1, 10**6),
            "the most characters, spaces included",
            "rules",
            mistaken_for="maxcharacters charlimit characterlimit",
        ),
    ] = None
    # A keyword's own limits override these two.
    min_uses: Annotated[int | None, Spec(_USES, "the fewest times that each keyword must occur", "rules")] = None
    max_uses: Annotated[int | None, Spec(_USES, "the most times that each keyword may occur", "rules")] = None
    headline: Annotated[bool, Spec(SWITCH, "one line without a full stop; it may end in ? or !", "rules")] = False
    items: Annotated[int | None, Spec(whole(1, MAX_ITEMS), "exactly this many distinct items", "rules")] = None
    form: Annotated[
        Form | None,
        Spec(
            choice(get_args(Form)),
            "how items are set out (default: bullets, or lines for headlines); a message has a greeting and a sign-off",
            "rules",
        ),
    ] = None
    each: Annotated[bool, Spec(SWITCH, "the rules hold for every item, and not for the whole", "rules")] = False
    per_word: Annotated[bool, Spec(SWITCH, "a sentence for each keyword, which shows what it means", "rules")] = False
    allow_obscene: Annotated[bool, Spec(SWITCH, "do not avoid obscenities and slurs", "rules")] = False

    facts: Annotated[
        str | None,
        Spec(
            kinds.facts(_PASSAGE),
            "what is true; the text is held to it",
            "writing",
            label="text of the facts",
            slots=True,
        ),
    ] = None
    voice: Annotated[
        str | None,
        Spec(
            kinds.or_blank(kinds.passage(MAX_VOICE_WORDS, 20 * MAX_VOICE_WORDS)),
            "a sample of writing whose tone to follow",
            "writing",
            label="sample of the voice",
        ),
    ] = None
    allow_new: Annotated[
        bool, Spec(SWITCH, "allow keywords, names, numbers and claims that the document or facts lack", "writing")
    ] = False
    unranked: Annotated[bool, Spec(SWITCH, "give all keywords the same weight", "writing")] = False
    n: Annotated[
        int | None,
        Spec(
            whole(1, MAX_DRAFTS), "how many distinct drafts to write", "writing", flags=("-n",), mistaken_for="drafts"
        ),
    ] = None
    seed: Annotated[
        int | None,
        Spec(whole(0, 2**63 - 1), "the same seed gives the same text (default: drawn and reported)", "writing"),
    ] = None
    method: Annotated[
        Method, Spec(choice(METHODS), "guided meets every rule (default); the others enforce none", "writing")
    ] = "guided"
    effort: Annotated[Effort, Spec(choice(EFFORTS), "trade time for quality (default: normal)", "writing")] = "normal"
    decoding: Decoding = Decoding()
    perturbation: Perturbation = Perturbation()

    id: Annotated[str | int | None, Spec(kinds.IDENTIFIER, "copied to the result")] = None
    reference: Annotated[
        str | None, Spec(kinds.or_blank(_PASSAGE), "a text to score against; it never reaches a model")
    ] = None

    @property
    def language_code(self) -> str:
        """Its `language` is None if none was given, and only then may its keywords be taken for foreign ones."""
        return self.language or ENGLISH

    @property
    def source(self) -> str | None:
        """What the text must stay true to."""
        return self.document or self.facts

    @property
    def item_count(self) -> int:
        """0 for a text that is no list."""
        return len(self.keywords) if self.per_word else self.items or 0

    @property
    def is_each(self) -> bool:
        """Whether its rules hold for every item, and not for the whole list."""
        return self.each or self.per_word

    def to_dict(self) -> dict[str, Any]:
        """The record that parses to this request. Fields at their defaults are left out."""
        return to_record(self) | ({} if self.language_code == ENGLISH else {"inflect": self.inflect})

    def resolved(self, lengths: tuple[int, int], seed: int | None) -> dict[str, Any]:
        """The record for a result to keep: as it was written, but without its document, reference or text."""
        words = self.words if self.item_count else lengths  # each item of a list finds its own
        return replace(self, words=words, seed=seed, document=None, reference=None, text=None).to_dict()

    def weights(self) -> list[float]:
        """Each keyword's own weight, or else its rank's: 2(n-i+1)/(n+1) for the i-th of n, which sum to n."""
        count = len(self.keywords)
        if self.unranked:
            return [1.0] * count
        return [
            2 * (count - rank) / (count + 1) if keyword.weight is None else keyword.weight
            for rank, keyword in enumerate(self.keywords)
        ]

    def by_weight(self) -> list[Keyword]:
        weighted = zip(self.keywords, self.weights(), strict=True)
        return [keyword for keyword, _ in sorted(weighted, key=lambda pair: -pair[1])]


REQUEST_SCHEMA = schema_of(Request)
REQUEST_JSON_SCHEMA = json_schema(REQUEST_SCHEMA, "What to write. An unknown field is an error.", required="keywords")
