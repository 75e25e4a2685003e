"""Find a text's keywords, the most important first. No model is needed.

keywright keywords story.txt -n 5 --phrases
keywright keywords story.txt --request | keywright batch -
"""

import argparse
import json
import sys
from typing import Any

from keywright.calls import check
from keywright.cli.output import note, printable
from keywright.files.records import json_line, read_document
from keywright.keywords.finding import RANKINGS, find_keywords, find_request
from keywright.keywords.rake import MOST_KEYWORDS
from keywright.rules.request import MAX_WORDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the text or document; - for standard input")
    add("-n", "--count", type=int, default=MOST_KEYWORDS, metavar="N", help="the most to print (default: %(default)s)")
    add("--phrases", action="store_true", help='keep neighbouring words together, as in "living room"')
    add(
        "--ranking",
        choices=RANKINGS,
        default="importance",
        help="importance (default); paper: the ranked-keywords paper's RAKE, which puts words in reverse alphabetical "
        "order",
    )
    add("--json", action="store_true", help="print a list of strings")
    add("--request", action="store_true", help="print a request for `batch`, with the positions and the length")


def run(args: argparse.Namespace) -> int:
    text = read_document(args.file)
    if args.request:
        request = find_request(text, args.count, ranking=args.ranking, phrases=args.phrases)
        keywords = request["keywords"]
        sys.stdout.write(json_line(request))
        _note_departures(request, text)
    else:
        keywords = find_keywords(text, args.count, ranking=args.ranking, phrases=args.phrases)
        if args.json:
            print(json.dumps(keywords, ensure_ascii=not "".join(keywords).isprintable()))
        elif keywords:
            print(printable("\n".join(keywords)))
    if not keywords:
        lone_only = args.ranking == "paper" and not args.phrases
        note(f"note: no keywords: {'no word stands alone between stop words' if lone_only else 'only stop words'}")
    return 0


def _note_departures(request: dict[str, Any], text: str) -> None:
    if "words" not in request:
        note(f"note: the text is over the {MAX_WORDS:,} words that can be written, so the request sets no length")
    if "allow_obscene" in request:
        note('note: the text holds a word that is avoided by default, so the request sets "allow_obscene"')
    for fault in check(text, **request).faults:
        note(f"note: unlike its retelling, {fault.message}")
