"""Write a story, or several that share out a word list.

keywright story lighthouse@10 violin@50 forgave@90 --words 50-54
keywright story Josh streets living adopted happy -n 3
keywright story --keywords-file words.txt --per-story 8 --format gapfill
keywright story violin@50 --words 50-54 --ask
"""

import argparse
from collections.abc import Iterator
from typing import Any

from keywright.cli.drafts import add_draft_flags, print_drafts, print_from_chat, print_results
from keywright.cli.formatting import check_output_flags
from keywright.cli.model_options import writer_from
from keywright.cli.options import add_flags, add_keywords, request_fields
from keywright.cli.output import ProgressLine, note
from keywright.errors import InputError, KeywrightError
from keywright.rules.request import MAX_KEYWORDS
from keywright.rules.result import Result
from keywright.spreading import spread, write_spread


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_keywords(parser)
    parser.add_argument("--per-story", type=int, metavar="N", help="spread the keywords over stories of at most N each")
    add_flags(parser, "prompt")
    add_draft_flags(parser)


def run(args: argparse.Namespace) -> int:
    record = request_fields(args) | {"task": "story"}
    if args.per_story is not None:
        return _print_spread(args, record)
    if (count := len(record["keywords"])) > MAX_KEYWORDS:
        raise InputError(
            f"there are {count:,} keywords, and the limit for one story is {MAX_KEYWORDS}; "
            "spread them over several with --per-story 8"
        )
    return print_drafts(args, record)


def _print_spread(args: argparse.Namespace, record: dict[str, Any]) -> int:
    if args.ask or args.answer:
        return print_from_chat(args, record, per_story=args.per_story)
    check_output_flags(args, has_keywords=True)
    plans = spread(record, args.per_story)
    line, writer = ProgressLine(), writer_from(args)
    failures: list[KeywrightError] = []

    def results() -> Iterator[Result]:
        for done, outcome in enumerate(write_spread(writer, plans), 1):
            if isinstance(outcome, KeywrightError):
                failures.append(outcome)
            else:
                yield from outcome
            line.show(done / len(plans), f"{done} of {len(plans)} stories")

    words = sum(len(planned.request.keywords) for planned in plans)
    note(f"keywords: {words:,}; stories: {len(plans):,}; --seed {plans[0].seed} repeats the set")
    print_results(args, results(), line, writer=writer)
    for failure in failures:
        note(f"keywright: not written: {failure}")
    return int(bool(failures))
