"""Draw test requests from a corpus with the keyword-positions paper's sampler.

keywright draw stories-test.jsonl --train stories-train.jsonl --keywords 2 --size 300 -o requests.jsonl

Each request asks for phrases of one text, in the tenths where they first stand there, at that text's length.
"""

import argparse
from pathlib import Path

from keywright.cli.output import note
from keywright.errors import InputError
from keywright.evaluation.drawing import draw_requests
from keywright.extras import require
from keywright.files.corpus import flowing_text, read_corpus
from keywright.files.records import json_line, open_output, refuse_replacing
from keywright.keywords.phrases import FREQUENT_WORDS, PhraseSampler, frequent_words
from keywright.rules.request import MAX_KEYWORDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="CSV, TSV, JSON Lines, plain text, or hf:NAME[:CONFIG[:SPLIT]]")
    add("-o", "--out", default="-", metavar="REQUESTS", help="one request a line (default: stdout)")
    add("--overwrite", action="store_true", help="replace REQUESTS if it already holds something")
    add("--keywords", type=int, default=1, metavar="N", help="phrases in each request (default: 1)")
    add("--size", type=int, metavar="N", help="how many requests (default: one for each text)")
    add("--seed", type=int, default=0, help="fixes the texts and their phrases (default: 0)")
    add("--train", metavar="CORPUS", help="the corpus whose commonest words open no phrase (default: CORPUS itself)")
    add(
        "--frequent-limit",
        type=int,
        default=FREQUENT_WORDS,
        metavar="N",
        help=f"how many such words (default: {FREQUENT_WORDS})",
    )
    add(
        "--counting",
        choices=("paper", "contract"),
        default="paper",
        help="a phrase is 1 to 3 NLTK tokens, with punctuation (paper, the default), or ordinary words",
    )
    add("--text-column", metavar="NAME", help="the column of stories or summaries")
    add("--document-column", metavar="NAME", help="the column of documents")


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.keywords <= MAX_KEYWORDS:
        raise InputError(f"--keywords must be from 1 to {MAX_KEYWORDS}, not {args.keywords}")
    for flag, value, least in [("--size", args.size, 1), ("--frequent-limit", args.frequent_limit, 0)]:
        if value is not None and value < least:
            raise InputError(f"{flag} must be at least {least}, not {value}")
    if args.counting == "paper":
        require("the paper's way of counting words", "nltk", extra="evaluate")
    columns = {"text_column": args.text_column, "document_column": args.document_column}
    corpus = read_corpus(args.corpus, split="test", **columns)
    note(corpus.describe())
    training = corpus
    if args.train:
        training = read_corpus(args.train, **columns)
        note(training.describe())

    refuse_replacing(Path(args.out), filter(None, [args.train]))
    with open_output(args.out, args.overwrite, source=args.corpus) as write:
        texts = map(flowing_text, training.spread())
        sampler = PhraseSampler(args.counting, frequent_words(texts, args.counting, args.frequent_limit))
        requests, skipped = draw_requests(corpus, sampler, args.keywords, args.size, args.seed)
        write("".join(map(json_line, requests)))
    shortfall = f", not {args.size:,}: the corpus has no more" if len(requests) < (args.size or 0) else ""
    note(f"drew {len(requests):,} requests{shortfall}")
    for reason, count in skipped.items():
        note(f"passed over {count:,} texts: {reason}")
    return 0
