"""Write what every system starts from: the model as a plain Hugging Face folder, and each request as a job."""

import argparse
import shutil
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from keywright import InputError, KeywrightError
from keywright.engines import bundled
from keywright.files.records import json_line, parse_json_line, read_json_lines
from keywright.rules.checking import Rules
from keywright.rules.layout import Layout
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.request import Keyword
from keywright.writing.settings import guided_settings

FIELDS = {"id", "task", "seed", "keywords", "words", "reference", "temperature", "top_k", "top_p"}
TOKENS_PER_WORD = 2.5
MOST_KEYWORD_WORDS = 64  # the bits in the parameter of an llguidance rule


def job_of(record: dict[str, Any], number: int) -> dict[str, Any]:
    """All but the prompt. `windows` gives, for each length that can be met, the words at which keywords may start."""
    request = parse_request(record)
    plain = all(k == Keyword(k.text, position=k.position, weight=k.weight) for k in request.keywords)
    if record.keys() - FIELDS or request.task != "story" or not plain:
        raise InputError("the rivals are told only a story's keywords, positions and length; remove the other rules")
    if not 0 < sum(len(keyword.text.split()) for keyword in request.keywords) <= MOST_KEYWORD_WORDS:
        raise InputError(f"give keywords of 1 to {MOST_KEYWORD_WORDS} words in all")
    shortest, longest = plan(request).lengths
    layout = Layout(Rules(request))
    totals = [total for total in range(shortest, longest + 1) if layout.fits(layout.everything, 0, total)]
    return {
        "request": {"id": number, "seed": number} | record | {"words": [shortest, longest]},
        "keywords": [keyword.text for keyword in request.keywords],
        "windows": {total: layout.windows(total) for total in totals},
        "settings": asdict(guided_settings(request)),
        "most_tokens": round(TOKENS_PER_WORD * longest) + 16,
    }


def export(requests: str, folder: Path, count: int, name: str) -> None:
    if (folder / "jobs.jsonl").exists():
        raise InputError(f"{folder} already holds a comparison; choose another folder")
    jobs = []
    for number, line in islice(read_json_lines(requests), count):
        try:
            jobs.append(job_of(parse_json_line(line), number))
        except InputError as error:
            raise InputError(f"{requests}, line {number}: {error}") from None
    if len({job["request"]["id"] for job in jobs}) < len(jobs):
        raise InputError(f"two requests in {requests} have the same id; give each its own")

    from keywright.engines.locating import locate
    from keywright.engines.pytorch.model import load_model
    from keywright.prompts.building import build_prompt

    model = load_model(name, "cpu", tuned=False)
    model.network.half().save_pretrained(folder / "model")
    # Transformers 4 would read a config saved by 5 with the wrong RoPE base, and say nothing.
    for original in locate(bundled.BASE_MODEL if name == bundled.NAME else name)[0].glob("*.json"):
        shutil.copyfile(original, folder / "model" / original.name)
    for job in jobs:
        request = parse_request(job["request"])
        job["prompt"] = build_prompt(model, request, plan(request).lengths).tokens
        job |= {"model": name, "revision": model.revision}
    (folder / "jobs.jsonl").write_text("".join(map(json_line, jobs)), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", help="a JSON Lines file of story requests")
    parser.add_argument("folder", type=Path, help="where the comparison is kept")
    parser.add_argument("--count", type=int, default=12, help="how many requests to take from the top")
    parser.add_argument("--model", default=bundled.NAME, help="a story model with whole weights in one file")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be at least 1")
    try:
        export(args.requests, args.folder, args.count, args.model)
    except KeywrightError as error:
        sys.exit(str(error))
