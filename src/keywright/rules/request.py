"""What a user asks for."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

Task = Literal["story", "summary", "text", "fit"]
Method = Literal["guided", "sample", "pplm"]
Effort = Literal["fast", "normal", "best"]
Level = Literal["A1", "A2", "B1", "B2", "C1"]
LEVELS = ("A1", "A2", "B1", "B2", "C1")
TASKS = ("story", "summary", "text", "fit")
METHODS = ("guided", "sample", "pplm")
EFFORTS = ("fast", "normal", "best")
ATTRIBUTES = ("weighted", "pop", "synonyms", "adaptive")

MAX_KEYWORDS = 50
MAX_KEYWORD_WORDS = 20
MAX_KEYWORD_CHARACTERS = 400
MAX_FORMS = 50
MAX_AVOIDED = 500
MAX_WORDS = 1_000
MAX_DOCUMENT_WORDS = 100_000
MAX_DOCUMENT_CHARACTERS = 2_000_000
MAX_DRAFTS = 100
MAX_BEAMS = 64


@dataclass(frozen=True)
class Keyword:
    text: str
    forms: tuple[str, ...] = ()
    position: tuple[float, float] | None = None  # percent of the text, low <= first occurrence < high
    weight: float | None = None
    max_uses: int | None = None
    min_uses: int | None = None

    @property
    def tenth(self) -> int | None:
        """The lower edge, in percent, of the tenth that holds the middle of its position."""
        return int(sum(self.position) / 20) * 10 if self.position else None

    def __str__(self) -> str:
        place = f" at {self.position[0]:g}-{self.position[1]:g}%" if self.position else ""
        return f'"{self.text}"{place}'


@dataclass(frozen=True)
class _Overrides:
    def given(self) -> dict[str, Any]:
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None}


@dataclass(frozen=True)
class Decoding(_Overrides):
    """How tokens are chosen. A setting left as None is taken from the model's recipe, or else the task."""

    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    beams: int | None = None


@dataclass(frozen=True)
class Perturbation(_Overrides):
    """The settings of the method "pplm". One left as None is the ranked-keywords paper's."""

    attribute: str | None = None
    step_size: float | None = None
    iterations: int | None = None
    kl_scale: float | None = None
    gamma: float | None = None
    fusion: float | None = None
    cache_window: int | None = None


@dataclass(frozen=True)
class Request:
    """Build one with `parse_request`, which checks every field."""

    keywords: tuple[Keyword, ...]
    task: Task = "story"
    prompt: str | None = None
    document: str | None = None
    words: tuple[int, int] | None = None
    ordered: bool = False
    avoid: tuple[str, ...] = ()
    inflect: bool = False
    any_case: bool = False
    unranked: bool = False
    allow_new: bool = False
    allow_obscene: bool = False
    method: Method = "guided"
    decoding: Decoding = Decoding()
    seed: int | None = None
    n: int | None = None
    id: str | int | None = None
    reference: str | None = None
    begin: str | None = None
    max_chars: int | None = None
    max_uses: int | None = None  # of each keyword that sets no limit of its own
    headline: bool = False
    effort: Effort = "normal"
    perturbation: Perturbation = Perturbation()
    text: str | None = None
    facts: str | None = None
    min_uses: int | None = None
    level: Level | None = None

    @property
    def source(self) -> str | None:
        """What the text must stay true to."""
        return self.document or self.facts

    def to_dict(self) -> dict[str, Any]:
        """The record that parses to this request. Fields at their defaults are left out."""
        return _record(self)

    def resolved(self, lengths: tuple[int, int], seed: int) -> dict[str, Any]:
        """The record for a result to keep: as it was written, but without its document, reference or text."""
        return replace(self, words=lengths, seed=seed, document=None, reference=None, text=None).to_dict()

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

    def with_words(self, words: tuple[int, int]) -> "Request":
        return replace(self, words=words)


def _record(item: Any) -> Any:
    if isinstance(item, tuple):
        return list(map(_record, item))
    if not isinstance(item, Request | Keyword):
        return item
    changed = {field.name: value for field in fields(item) if (value := getattr(item, field.name)) != field.default}
    for group in ("decoding", "perturbation"):
        changed |= changed.pop(group).given() if group in changed else {}
    return {name: _record(value) for name, value in changed.items()}
