"""What follows a text in HTML and Markdown: the evidence for its sentences, and what fitting changed."""

from keywright.rules.result import Change, Claim, Result, Verdict

Entry = list[tuple[str, str]]  # quotations, each with its label


def appendices(verdict: Verdict) -> dict[str, list[Entry]]:
    """By heading. A quotation is one line."""
    changes = verdict.changes if isinstance(verdict, Result) else ()
    found = {
        "Evidence": [_evidence(verdict.text, claim) for claim in verdict.claims],
        "Changes": [_change(verdict.text, change) for change in changes],
    }
    return {heading: entries for heading, entries in found.items() if entries}


def _evidence(text: str, claim: Claim) -> Entry:
    labels = ("Supported", "Source") if claim.supported else ("Not supported", "Nearest in the source")
    return _entry(labels, text[claim.start : claim.end], claim.quoted)


def _change(text: str, change: Change) -> Entry:
    after = text[change.start : change.end]
    return _entry(("Was" if after else "Dropped", "Now" if change.before else "Added"), change.before, after)


def _entry(labels: tuple[str, ...], *quotations: str) -> Entry:
    return [(label, " ".join(quoted.split())) for label, quoted in zip(labels, quotations, strict=True) if quoted]
