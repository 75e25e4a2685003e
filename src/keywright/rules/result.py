"""What comes back: a text, where its keywords landed, and which rules it met.

The sentence in each field's annotation describes it in the HTTP API too.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field
from functools import cache
from typing import Annotated, Any

from keywright.errors import InputError
from keywright.rules.languages import ENGLISH

FORMAT_VERSION = 1  # of a result record; those of 0.3.0 have none


@dataclass(frozen=True)
class Placement:
    """A keyword's first occurrence, `text[start:end]`. One that is missing has only its `text`."""

    text: Annotated[str, "The keyword as it was asked for."]
    matched: Annotated[str | None, "As it stands in the text."] = None
    start: Annotated[int | None, "Its offset in Unicode code points, not UTF-16 units."] = None
    end: int | None = None
    word: Annotated[int | None, "The number of its first word, from 0."] = None
    percent: Annotated[float | None, "How far through the text it begins."] = None


@dataclass(frozen=True)
class Fault:
    """A rule that is not met. If some words are to blame, the first of them are `text[start:end]`."""

    rule: Annotated[str, "Such as length, keyword, position, avoid or claim."]
    message: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Passage:
    """A part of the source, `source[start:end]`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Claim:
    """The sentence `text[start:end]`, tested against the source."""

    start: int
    end: int
    supported: Annotated[bool, "Whether the source supports it, in a model's judgement."]
    score: Annotated[float, "Rises with support."]
    evidence: Annotated[tuple[int, int], "The start and end of the source's best passage; 0 and 0 if none bears on it."]
    passage: Annotated[str, "That passage."] = ""
    passages: Annotated[tuple[Passage, ...], "One for each fact in the sentence, the best first."] = ()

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
    words: Annotated[int, "Its length."]
    keywords: Annotated[tuple[Placement, ...], "In the order of the request."]
    faults: Annotated[tuple[Fault, ...], "One for each rule that is not met."]
    _: KW_ONLY
    claims: Annotated[tuple[Claim, ...], "Each sentence, if there is a source: a `document` or `facts`."] = ()
    items: Annotated[tuple[str, ...], "Of a list, without their bullets; absent from any other text's record."] = ()
    language: Annotated[str, "Its code; absent from an English text's record."] = ENGLISH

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

    seed: Annotated[int | None, "The seed, given or drawn. A chat assistant's text has none."]
    model: Annotated[str, "The model that wrote it."]
    revision: Annotated[str | None, "The model's revision."]
    method: Annotated[str, "The method that wrote it."]
    settings: Annotated[dict[str, Any], "The decoding settings."]
    version: Annotated[str, "Keywright's version."]
    id: Annotated[str | int | None, "The request's id."] = None
    draft: Annotated[int | None, "The draft's number, from 1, if the request gave `n`."] = None
    notes: Annotated[tuple[str, ...], "Anything else to know, such as how much of a long document was read."] = ()
    changes: Annotated[tuple[Change, ...], "What the task `fit` changed."] = ()
    request: Annotated[dict[str, Any], "With its length and seed, less any long text."] = field(default_factory=dict)
    written_by: Annotated[tuple[str, ...], 'Each stage that shaped the text, such as "draft: MODEL".'] = ()
    usage: Annotated[dict[str, Any], "Calls and tokens, if any were counted."] = field(default_factory=dict)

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
