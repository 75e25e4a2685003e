"""What comes back: a text, where its keywords landed, and which rules it met."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from keywright.errors import InputError
from keywright.rules.languages import ENGLISH

FORMAT_VERSION = 1  # of a result record; those of 0.3.0 have none


@dataclass(frozen=True)
class Placement:
    """A keyword's first occurrence, `text[start:end]`. All but `text` are None when it is missing."""

    text: str
    matched: str | None = None
    start: int | None = None
    end: int | None = None
    word: int | None = None
    percent: float | None = None


@dataclass(frozen=True)
class Fault:
    """A rule that is not met. If some words are to blame, the first are `text[start:end]`; otherwise both are None."""

    rule: str  # such as length, keyword, position, avoid or claim
    message: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Passage:
    """`source[start:end]`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Claim:
    """The sentence `text[start:end]`, tested against the source."""

    start: int
    end: int
    supported: bool
    score: float  # rises with support
    evidence: tuple[int, int]  # offsets of the source's best passage; an empty span if none bears on the sentence
    passage: str = ""  # source[slice(*evidence)]
    passages: tuple[Passage, ...] = ()  # one for each fact in the sentence, the best first

    @property
    def quoted(self) -> str:
        """Its passages on one line, in the source's order."""
        passages = sorted(self.passages, key=lambda passage: passage.start)
        return " ".join((" … ".join(passage.text for passage in passages) or self.passage).split())

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"evidence": list(self.evidence), "passages": list(map(asdict, self.passages))}


@dataclass(frozen=True)
class Edit:
    """`text[start:end]` replaces `before`, which is empty if words were added. If some were dropped, the span is."""

    start: int
    end: int
    before: str


@dataclass(frozen=True)
class Change(Edit):
    """The edit of a whole sentence, and then the same word by word."""

    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Step:
    """How far the writing of one draft has got. The search may still change its text."""

    draft: int
    text: str
    fraction: float  # from 0 to 1


@dataclass(frozen=True)
class Verdict:
    """A text judged against a request's rules. It is true only if it meets them all."""

    text: str
    words: int
    keywords: tuple[Placement, ...]
    faults: tuple[Fault, ...]
    claims: tuple[Claim, ...] = field(default=(), kw_only=True)
    items: tuple[str, ...] = field(default=(), kw_only=True)  # of a list, without their bullets
    language: str = field(default=ENGLISH, kw_only=True)

    @property
    def satisfied(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.satisfied

    def __str__(self) -> str:
        return self.text

    def remarks(self) -> list[str]:
        """A line about the text, then one for each rule that it breaks."""
        return [f"{self.words} words", *(f"not met: {fault.message}" for fault in self.faults)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            **({"items": list(self.items)} if self.items else {}),
            **({"language": self.language} if self.language != ENGLISH else {}),
            "words": self.words,
            "satisfied": self.satisfied,
            "keywords": [asdict(keyword) for keyword in self.keywords],
            "faults": [asdict(fault) for fault in self.faults],
            "claims": [claim.to_dict() for claim in self.claims],
        }


@dataclass(frozen=True)
class Result(Verdict):
    """A written text, and how it was written."""

    seed: int | None  # None if the text came from a chat window
    model: str
    revision: str | None
    method: str
    settings: dict[str, Any]
    version: str
    id: str | int | None = None
    draft: int | None = None
    notes: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    request: dict[str, Any] = field(default_factory=dict)  # from `Request.resolved`
    written_by: tuple[str, ...] = ()  # such as "draft: MODEL", "fit: MODEL"
    usage: dict[str, Any] = field(default_factory=dict)  # such as calls and tokens

    @staticmethod
    def from_dict(record: Any) -> "Result":
        """Read what `to_dict` gave, in this release or an earlier one."""
        from pydantic import ValidationError

        if isinstance(record, Mapping) and record.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise InputError("this result is in the format of a later release; upgrade Keywright to read it")
        try:
            return _result_reader().validate_python(record)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the record"
            raise InputError(f"this is not a result as Keywright wrote it ({place}: {first['msg']})") from None

    def remarks(self) -> list[str]:
        length, *faults = super().remarks()
        draft = f"draft {self.draft}, " if self.draft else ""
        seed = [f"seed {self.seed}"] * (self.seed is not None)
        return [", ".join([f"{draft}{length}", *seed, *self.costs()]), *faults]

    def costs(self) -> list[str]:
        """What an endpoint was asked for. Not every server counts its tokens."""
        tokens = self.usage.get("prompt_tokens", 0) + self.usage.get("completion_tokens", 0)
        counts = {"call": self.usage.get("calls"), "token": tokens}
        return [f"{count:,} {unit}{'s' * (count > 1)}" for unit, count in counts.items() if count]

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **({} if self.draft is None else {"draft": self.draft}),
            **super().to_dict(),
            "seed": self.seed,
            "model": self.model,
            "revision": self.revision,
            "method": self.method,
            "settings": self.settings,
            "version": self.version,
            "notes": list(self.notes),
            "changes": [asdict(change) | {"edits": list(map(asdict, change.edits))} for change in self.changes],
            "request": self.request,
            "written_by": list(self.written_by),
            **({"usage": self.usage} if self.usage else {}),
            "format_version": FORMAT_VERSION,
        }


@cache
def _result_reader() -> Any:
    from pydantic import TypeAdapter  # here, since it would nearly double the time that a command takes to start

    return TypeAdapter(Result)
