"""Reading a file of requests and any system's results, and finding each request's texts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from keywright.batch.requests import Entry, RequestFile
from keywright.batch.results import read_results as result_records
from keywright.errors import InputError
from keywright.rules.parsing import parse_id, parse_request
from keywright.rules.request import REQUEST_SCHEMA, Request

_Key = str | int  # an id as text, or the place in order among the records that have none


@dataclass(frozen=True)
class Pair:
    request: Request
    texts: tuple[str | None, ...]  # one for each draft; None where it failed or is missing


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    results: list[dict[str, Any]]  # those that answer a request
    failed: list[str]  # each of these three lists names requests, or results, by id
    missing: list[str]
    surplus: list[str]


def read_results(name: str) -> list[dict[str, Any]]:
    return [_checked_result(record, f"{name}, {place}") for place, record in result_records(name)]


def text_of(result: dict[str, Any]) -> str | None:
    return None if result.get("error") else result.get("text")


def pair_up(requests: RequestFile, results: Sequence[dict[str, Any]]) -> Pairing:
    """Pair by id; requests and results that have none are paired in order."""
    asked, answers = _requests_by_key(requests.entries()), _results_by_key(results)
    unnamed_requests, unnamed_results = (sum(isinstance(key, int) for key in keys) for keys in (asked, answers))
    if unnamed_requests != unnamed_results:
        raise InputError(
            f'{unnamed_requests:,} requests and {unnamed_results:,} results have no "id", so they cannot be paired '
            "in order; give every request an id, and every result its request's"
        )
    if asked.keys().isdisjoint(answers):
        raise InputError(
            f"no result has the id of a request: the first request is {_label(next(iter(asked)))!r} and the first "
            f"result {_label(next(iter(answers)))!r}; give the results of these requests"
        )
    pairing = Pairing([], [], [], [], [_label(key) for key in answers if key not in asked])
    for key, entry in asked.items():
        drafts = answers.get(key, [])
        request = _as_written(requests, entry, drafts)
        texts = [text_of(result) for result in drafts]
        absent = (request.n or 1) - len(texts)
        if None in texts:
            pairing.failed.append(_label(key))
        elif absent > 0:
            pairing.missing.append(_label(key))
        pairing.pairs.append(Pair(request, (*texts, *[None] * absent)))
        pairing.results.extend(drafts)
    return pairing


def _as_written(requests: RequestFile, entry: Entry, drafts: Sequence[dict[str, Any]]) -> Request:
    """What the entry and the flags leave open is taken from the request that its result records."""
    recorded: dict[str, Any] = next(
        (draft["request"] for draft in drafts if isinstance(draft.get("request"), dict)), {}
    )
    known = {name: value for name, value in recorded.items() if name in REQUEST_SCHEMA}
    try:
        return parse_request(entry.record, known | dict(requests.defaults))
    except InputError as error:
        if drafts and all(draft.get("error") for draft in drafts):  # a miss, whatever it asked
            return Request((), id=entry.id)
        raise InputError(f"{requests.name}, {entry.place}: {entry.error or error}") from None


def _checked_result(record: dict[str, Any], place: str) -> dict[str, Any]:
    if not record.get("error") and ("text" not in record or not isinstance(record["text"], str | None)):
        raise InputError(
            f'{place}: a result needs "text", a string, or else "error", as in {{"id": "a1", "text": "..."}}; '
            "the requests' file comes first and the results' second"
        )
    if (draft := record.get("draft")) is not None and (not isinstance(draft, int | float) or draft % 1):
        raise InputError(f'{place}: "draft" must be a whole number; remove it, or number the drafts from 1')
    try:
        return record | {"id": parse_id(record.get("id"))}
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _requests_by_key(requests: Iterable[Entry]) -> dict[_Key, Entry]:
    keyed: dict[_Key, Entry] = {}
    unnamed = 0
    for request in requests:
        unnamed += request.id is None
        key = unnamed if request.id is None else str(request.id)
        if key in keyed:
            raise InputError(f"two requests have the id {key!r}; give each its own")
        keyed[key] = request
    return keyed


def _results_by_key(results: Sequence[dict[str, Any]]) -> dict[_Key, list[dict[str, Any]]]:
    keyed: dict[_Key, list[dict[str, Any]]] = defaultdict(list)
    unnamed = 0
    for result in results:
        draft = result.get("draft")
        unnamed += result.get("id") is None and draft in (None, 1)
        key = unnamed if result.get("id") is None else str(result["id"])
        if draft is not None and any(other.get("draft") == draft for other in keyed[key]):
            raise InputError(f"two results are draft {draft} of {_label(key)!r}; remove one")
        keyed[key].append(result)
    return keyed


def _label(key: _Key) -> str:
    return key if isinstance(key, str) else f"number {key} without an id"
