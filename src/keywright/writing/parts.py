"""Writing a text in parts, each through the loop as a small request of its own, and putting them together."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from keywright.errors import InputError, NoTextError
from keywright.keywords.evidence import Evidence
from keywright.keywords.facts import named_facts
from keywright.prompts.listing import items_in, list_prompt, part_prompt
from keywright.prompts.per_word import instruction_for
from keywright.rules.items import form_of, set_out, wording_of
from keywright.rules.planning import Plan, plan
from keywright.rules.result import Claim
from keywright.writing.composing import Composer, can_compose
from keywright.writing.fact_shares import document_shares, fact_shares
from keywright.writing.fallback import Written
from keywright.writing.jobs import Job, Watcher, gather
from keywright.writing.listing import taken_items
from keywright.writing.loop import Loop
from keywright.writing.per_word import best_sentences
from keywright.writing.responder import LocalResponder, ask
from keywright.writing.settings import Settings
from keywright.writing.team import Team

_TRIES = 3
_MOST_REPEATS = 3  # of an item that has been written already, for each item of a list


def loop_for(planned: Plan, team: Team, settings: Settings, watch: Watcher, given: Sequence[str] = ()) -> Loop:
    return (PartsLoop if planned.parts else Loop)(planned, team, settings, watch, list(given))


@dataclass
class PartsLoop(Loop):
    def next_text(self, rng: np.random.Generator) -> Job[Written]:
        """A capable model writes a message whole, and so too a text that has to lead up to its closing."""
        request, frame = self.plan.request, self.plan.frame
        if not (request.item_count or request.text) and (frame[0] or _goes_on(frame[-1])) and self._is_capable:
            return (yield from super().next_text(rng))
        written = yield from self._fallen_back(None, rng)
        self._given.append(written.text)
        return written

    def _fallen_back(self, start: Written | None, rng: np.random.Generator) -> Job[Written]:
        for _ in range(_TRIES):
            written = self._joined((yield from self._written(rng)))
            # Only where parts meet can a rule break, as when a closing makes the last sentence too long for its level.
            if not (faults := self.plan.check(written.text).faults):
                return written
        raise NoTextError(f"the parts of the text do not join: {faults[0].message}; loosen that rule")

    def _written(self, rng: np.random.Generator) -> Job[list[Written]]:
        parts, repeats = (yield from self._listed(rng)), 0
        while missing := [number for number, part in enumerate(parts) if part is None]:
            # Of parts that are asked the same thing, one is written at a time, so that it knows what the others said.
            numbers = sorted({self._plans[number].request: number for number in reversed(missing)}.values())
            jobs = [self._part(number, parts, np.random.default_rng(rng.integers(2**63))) for number in numbers]
            for number, part in zip(numbers, (yield from gather(jobs, self.team.together)), strict=True):
                if wording_of(part.text) in {wording_of(other.text) for other in parts if other}:
                    repeats += 1
                else:
                    parts[number] = part
            if repeats > _MOST_REPEATS * len(parts):
                raise NoTextError(
                    f"only {len(parts) - parts.count(None)} distinct items were found; ask for fewer or longer ones"
                )
        return [part for part in parts if part]

    def _listed(self, rng: np.random.Generator) -> Job[list[Written | None]]:
        """The items that can be had of one call. A small model is not asked for a list about a document."""
        planned, request = self.plan, self.plan.request
        responder = self.team.responder() if request.item_count and request.text is None else None
        if responder is None:
            return [None] * len(planned.parts)
        small = responder if isinstance(responder, LocalResponder) and not responder.is_capable else None
        if (
            small
            and self._tester
            and can_compose(request)
            and form_of(request) != "paragraphs"
            and not request.per_word
        ):
            composer = Composer(planned, small, self._tester, self.settings, rng, self._pulse)
            offered = yield from composer.items(self._earlier())
        elif request.source and small:
            return [None] * len(planned.parts)
        elif request.per_word and small:
            best = yield from best_sentences(small, planned, self._earlier(), self.settings, rng, self._pulse)
            offered = list(filter(None, best))
        else:
            prompt = list_prompt(planned, (yield from self._source()), [None] * len(planned.parts))
            words = sum(part.lengths[1] for part in planned.parts) // 3  # in one wording each
            replies = yield from ask(responder, prompt, words, self.settings, rng, self._pulse)
            offered = yield from self._true([item for reply in replies for item in items_in(planned, reply)])
        parts: list[Written | None] = []
        for item in taken_items(planned, offered, self._earlier()):
            claims = (yield from self._tester.claims(item)) if item and request.source and self._tester else ()
            parts.append(Written(item, (f"draft: {responder.name}",), claims) if item else None)
        return parts

    def _true(self, items: list[str]) -> Job[list[str]]:
        if self._tester is None:
            return items
        yield from self._tester.scores(items)  # in one call; the tester remembers them
        true = []
        for item in items:
            true += [item] * ((yield from self._tester.first_false(item)) is None)
        return true

    def _part(self, number: int, parts: list[Written | None], rng: np.random.Generator) -> Job[Written]:
        def watch(text: str, fraction: float) -> None:
            so_far = [part.text if part else "" for part in parts]
            so_far[number] = text
            self._show(set_out(self.plan.frame, so_far), (len(parts) - parts.count(None) + fraction) / len(parts))

        request = self.plan.request
        given = [part.text for part in parts if part] + self._earlier() * (number == 0)
        planned = self._plans[number]
        if planned.request.text and planned.request.text not in given and planned.check(planned.request.text).satisfied:
            given = []  # so that a fit leaves it alone
        try:
            written = yield from loop_for(planned, self.team, self.settings, watch, given).next_text(rng)
        except NoTextError as error:
            if planned.request.source != request.source:
                # Its share may have nothing more to give, as when several headlines are about one fact.
                self._plans[number] = _told(self.plan.parts[number], prompt=planned.request.prompt)
                return (yield from self._part(number, parts, rng))
            if request.item_count:
                raise NoTextError(f"item {number + 1}: {error}") from None
            raise
        is_one_line = request.item_count and request.text is None
        return replace(written, text=written.text.replace("\n", " ")) if is_one_line else written

    @cached_property
    def _plans(self) -> list[Plan]:
        """Of the parts, each with its own prompt and, for a small model, its own share of the source."""
        request, parts = self.plan.request, self.plan.parts
        if request.text is not None:
            return [replace(part, regions=() if request.item_count else self.plan.regions) for part in parts]
        name, facts = named_facts(request.facts) if request.facts else (None, [])
        shares: list[dict[str, Any]] = [{} for _ in parts]
        if request.item_count > 1 and request.source and not self._is_capable:
            own = fact_shares(parts, name, facts) if facts else document_shares(parts, request.source)
            shares = [{"facts" if facts else "document": share} for share in own]
        plans = []
        for part, share in zip(parts, shares, strict=True):
            if request.per_word:
                prompt, is_free = instruction_for(request, part.request.keywords[0].text), not request.source
                plans.append(_told(part, task="text", prompt=prompt, allow_new=request.allow_new or is_free))
            else:
                plans.append(_told(part, prompt=part_prompt(self.plan, name)))
            with contextlib.suppress(InputError):  # a share that cannot fill the item, or lacks its keyword
                plans[-1] = plan(replace(plans[-1].request, **share)) if share else plans[-1]
            if request.item_count and request.facts and not self._is_capable:
                plans[-1] = _told(plans[-1], form=form_of(request))
        return plans

    @cached_property
    def _is_capable(self) -> bool:
        return bool((responder := self.team.responder()) and responder.is_capable)

    def _earlier(self) -> list[str]:
        """The first part of each draft so far. A new one differs there."""
        frame = self.plan.frame
        firsts = (self.plan.check(text).items[:1] or [text.removeprefix(frame[0])] for text in self._given)
        return [first.removesuffix(frame[-1]) for (first,) in firsts]

    def _joined(self, parts: list[Written]) -> Written:
        frame, texts = self.plan.frame, [part.text for part in parts]
        if _goes_on(frame[-1]) and texts[-1].endswith((".", "!", "?")):
            texts[-1] = texts[-1][:-1]
        by = dict.fromkeys(name for part in parts for name in part.by)
        notes = dict.fromkeys(note for part in parts for note in part.notes)
        return Written(set_out(frame, texts), tuple(by), tuple(self._claims(parts, texts)), tuple(notes))

    def _claims(self, parts: list[Written], texts: list[str]) -> Iterator[Claim]:
        """With their offsets in the whole text, and in the whole source."""
        evidence, at = Evidence(self.plan.request.source or ""), 0
        for before, part, text in zip(self.plan.frame, parts, texts, strict=False):
            at += len(before)
            for claim in (evidence.cited(claim, text) for claim in part.claims):
                yield replace(claim, start=at + claim.start, end=at + min(claim.end, len(text)))
            at += len(text)


def _told(part: Plan, **fields: Any) -> Plan:
    """With other fields for its writer to read, which change no rule."""
    return replace(
        part, request=replace(part.request, **fields), parts=tuple(_told(own, **fields) for own in part.parts)
    )


def _goes_on(closing: str) -> bool:
    """Whether it carries on the sentence before it, as "and never came back." does."""
    return closing[:1] in tuple(",;:.!?") or closing.removeprefix(" ")[:1].islower()
