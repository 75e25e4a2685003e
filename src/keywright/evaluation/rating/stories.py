"""The stories that several systems wrote for the same requests."""

from collections.abc import Mapping

from keywright.errors import InputError
from keywright.evaluation.pairing import read_results, text_of


def read_stories(name: str) -> dict[str, str | None]:
    """Each request's first draft, by its id or else its place in the file; None where it failed."""
    stories: dict[str, str | None] = {}
    unnamed = 0
    for result in read_results(name):
        if result.get("draft") in (None, 1):
            unnamed += result["id"] is None
            request = f"#{unnamed}" if result["id"] is None else str(result["id"])
            if stories.get(request) is None:  # an error may follow a first draft that was written
                stories[request] = text_of(result)
            elif text_of(result) is not None:
                raise InputError(f"{name} has two results with the id {request!r}; give each its request's id")
    return stories


def shared_requests(systems: Mapping[str, Mapping[str, str | None]]) -> tuple[list[str], list[str]]:
    """The requests that every system answered, which alone can be compared, and the rest."""
    unnamed = {name: sum(request.startswith("#") for request in stories) for name, stories in systems.items()}
    if len(set(unnamed.values())) > 1:
        counts = ", ".join(f"{name} has {count:,}" for name, count in unnamed.items())
        raise InputError(f'results with no "id" are paired in order, but {counts}; give each its request\'s id')
    requests = dict.fromkeys(request for stories in systems.values() for request in stories)
    shared = [request for request in requests if all(texts.get(request) is not None for texts in systems.values())]
    if not shared:
        raise InputError("no request has a story from every system; give results of the same requests")
    return shared, sorted(requests.keys() - shared)
