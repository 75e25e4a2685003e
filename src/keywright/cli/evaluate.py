"""Score any system's results against their requests: Include, Position, Length and ROUGE.

keywright evaluate requests.jsonl results.jsonl

A result needs only {"id": ..., "text": ...}. A failed or missing one counts as a miss.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from keywright.cli.options import add_scored_rule_flags, request_fields
from keywright.cli.output import note, printable
from keywright.errors import InputError
from keywright.evaluation.control import MEASURES
from keywright.evaluation.intervals import CONFIDENCE
from keywright.evaluation.pairing import pair_up, read_requests, read_results
from keywright.evaluation.plot import IMAGE_FORMATS, Panel, plot_breakdowns
from keywright.evaluation.rouge import ROUGE_TYPES
from keywright.evaluation.scoring import Evaluation, evaluate
from keywright.evaluation.tables import breakdown_table, literal, table
from keywright.extras import require
from keywright.files.records import json_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("requests", metavar="REQUESTS", help="one request a line; - for standard input")
    parser.add_argument("results", metavar="RESULTS", help="one result a line; - for standard input")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--counting",
        choices=("contract", "paper"),
        default="contract",
        help="contract (default): words and matches as Keywright's rules have them; "
        "paper: NLTK tokens, with punctuation, matched in the same case",
    )
    parser.add_argument(
        "--targets",
        choices=("request", "reference"),
        default="request",
        help="score against each request's positions and length (default), or its reference's, as the paper does",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the scores by target tenth: .png, .svg or .pdf")
    parser.add_argument("--overwrite", action="store_true", help="replace the plot's file if it exists")
    add_scored_rule_flags(parser.add_argument_group("rules given to `batch` as flags, which the requests do not hold"))


def run(args: argparse.Namespace) -> int:
    if args.requests == args.results == "-":
        raise InputError("only one of the two files can be standard input; save the other and give its name")
    if args.plot:
        _check_plot(args.plot, args.overwrite)
    pairing = pair_up(read_requests(args.requests, request_fields(args)), read_results(args.results))
    evaluation = evaluate(pairing, args.counting, args.targets)
    if args.plot:
        if not evaluation.by_tenth:
            raise InputError("no request gives a keyword a position, so there is nothing to plot; leave out --plot")
        panel = Panel(f"Where keywords landed ({args.counting} counting)", evaluation.by_tenth)
        args.plot.write_bytes(plot_breakdowns([[panel]], _image_format(args.plot)))
    if args.json:
        sys.stdout.write(json_line(evaluation.to_dict()))
    else:
        print(printable("\n\n".join(_blocks(evaluation))))
    for line in evaluation.notes:
        note(line)
    return 0


def _image_format(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _check_plot(path: Path, overwrite: bool) -> None:
    require("--plot", "matplotlib", extra="evaluate")
    if _image_format(path) not in IMAGE_FORMATS:
        raise InputError(f"cannot tell what kind of image {path} is; end its name in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}; create it, or choose another place for the plot")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists; choose another name, or pass --overwrite")


def _blocks(evaluation: Evaluation) -> Iterator[str]:
    settings = evaluation.settings
    models = "".join(f"; model: {model}" for model in settings["models"])
    yield literal(
        f"Method: {evaluation.method}{models}; counting: {settings['counting']}; targets: {settings['targets']}; "
        f"Keywright {settings['keywright']}"
    )
    named = [(MEASURES[name], score) for name, score in evaluation.scores.items()]
    for suffix, scores in [("", evaluation.rouge), (" without keywords", evaluation.rouge_without_keywords)]:
        named += [(ROUGE_TYPES[name] + suffix, score) for name, score in scores.items()]
    yield table(["Score", "n", f"% [{CONFIDENCE}% interval]"], [[title, score.n, score] for title, score in named])
    if evaluation.by_tenth:
        yield "Keywords by target position:"
        yield breakdown_table(evaluation.by_tenth)
