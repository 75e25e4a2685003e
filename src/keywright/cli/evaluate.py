"""Score any system's results against their requests: rules met, ROUGE, keyword coverage, repetition and fluency.

keywright evaluate requests.jsonl results.jsonl
keywright evaluate requests.jsonl results.jsonl --perplexity --against baseline.jsonl

A result needs only {"id": ..., "text": ...}. A failed or missing one counts as a miss.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from keywright.batch.requests import RequestFile
from keywright.cli.options import add_scored_rule_flags, request_fields
from keywright.cli.output import note, printable
from keywright.errors import InputError
from keywright.evaluation.control import MEASURES
from keywright.evaluation.intervals import CONFIDENCE
from keywright.evaluation.measures import JUDGE, TEXT_MEASURES, Measure, load_judge
from keywright.evaluation.pairing import Pairing, pair_up, read_results
from keywright.evaluation.plot import IMAGE_FORMATS, Panel, plot_breakdowns
from keywright.evaluation.rouge import ROUGE_TYPES
from keywright.evaluation.scoring import Evaluation, evaluate, pairs_aimed_at_references
from keywright.evaluation.tables import breakdown_table, literal, table
from keywright.extras import require
from keywright.files.atomic import replace_file
from keywright.files.records import json_line, refuse_replacing
from keywright.rules.request import Request

_TITLES = {
    "scores": {name: Measure(title, ".1f") for name, title in MEASURES.items()},
    "rouge": {name: Measure(title, ".1f") for name, title in ROUGE_TYPES.items()},
    "rouge_without_keywords": {
        name: Measure(f"{title} without keywords", ".1f") for name, title in ROUGE_TYPES.items()
    },
    "measures": TEXT_MEASURES,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "requests", metavar="REQUESTS", help="JSON Lines, or a table as for batch; - for standard input"
    )
    parser.add_argument("results", metavar="RESULTS", help="JSON Lines, or a table from batch; - for standard input")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--against", metavar="RESULTS", help="test each score against another system's, in pairs")
    parser.add_argument("--perplexity", action="store_true", help="add perplexity and seam, which load a judge model")
    parser.add_argument("--judge", metavar="MODEL", help=f"a Hub id or folder; implies --perplexity (default: {JUDGE})")
    parser.add_argument("--device", help="the judge's: cpu, cuda, cuda:1 or mps (default: the best present)")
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
    add_scored_rule_flags(parser.add_argument_group("rules that neither the requests nor the results record"))


def run(args: argparse.Namespace) -> int:
    if [args.requests, args.results, args.against].count("-") > 1:
        raise InputError("only one of the files can be standard input; save the other and give its name")
    if args.plot:
        refuse_replacing(args.plot, filter(None, [args.requests, args.results, args.against]))
        _check_plot(args.plot, args.overwrite)
    pairings = _pairings(args)
    judge = load_judge(args.judge or JUDGE, args.device) if args.perplexity or args.judge else None
    evaluation, *others = (evaluate(pairing, args.counting, args.targets, judge) for pairing in pairings)
    if args.plot:
        panel = Panel(f"Where keywords landed ({args.counting} counting)", evaluation.by_tenth)
        replace_file(args.plot, plot_breakdowns([[panel]], _image_format(args.plot)))
    if args.json:
        record = evaluation.to_dict()
        for other in others:
            record["against"] = other.to_dict()
            record["differences"] = {
                group: {name: asdict(difference) for name, difference in named.items()}
                for group, named in evaluation.less(other).items()
            }
        sys.stdout.write(json_line(record))
    else:
        blocks = [*_blocks(evaluation), *(_comparison(evaluation, other, args.against) for other in others)]
        print(printable("\n\n".join(blocks)))
    for line in [*evaluation.notes, *(f"{args.against}: {line}" for other in others for line in other.notes)]:
        note(line)
    return 0


def _pairings(args: argparse.Namespace) -> list[Pairing]:
    """One for each system. Whatever can be refused is refused here, before a judge loads."""
    if args.counting == "paper":
        require("the paper's way of counting words", "nltk", extra="evaluate")
    requests = RequestFile(args.requests, request_fields(args))
    names = [args.results] if args.against is None else [args.results, args.against]
    pairings = [pair_up(requests, read_results(name)) for name in names]
    pairs = pairings[0].pairs
    both = ((a.request, b.request) for a, b in zip(pairs, pairings[-1].pairs, strict=True) if all(a.texts + b.texts))
    if unlike := sum(_scored(ours) != _scored(theirs) for ours, theirs in both):
        note(f"note: requests that the two systems were given with other rules, each scored by its own: {unlike:,}")
    if args.targets == "reference":
        pairs = pairs_aimed_at_references(pairs, args.counting)
    if args.plot and not any(keyword.position for pair in pairs for keyword in pair.request.keywords):
        raise InputError("no request gives a keyword a position, so there is nothing to plot; leave out --plot")
    return pairings


def _scored(request: Request) -> object:
    return request.keywords, request.words, request.inflect, request.any_case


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
    judge = f"; judge: {settings['judge']}" if "judge" in settings else ""
    yield literal(
        f"Method: {evaluation.method}{models}{judge}; counting: {settings['counting']}; "
        f"targets: {settings['targets']}; Keywright {settings['keywright']}"
    )
    percentages = [row for group in _TITLES if group != "measures" for row in _rows(evaluation, group)]
    yield table(["Score", "n", f"% [{CONFIDENCE}% interval]"], percentages)
    if evaluation.measures:
        yield table(["Measure", "n", f"Value [{CONFIDENCE}% interval]"], _rows(evaluation, "measures"))
    if evaluation.by_tenth:
        yield "Keywords by target position:"
        yield breakdown_table(evaluation.by_tenth)


def _rows(evaluation: Evaluation, group: str) -> list[list[object]]:
    titled = ((_TITLES[group][name], score) for name, score in getattr(evaluation, group).items())
    return [[title, score.n, format(score, spec)] for (title, spec), score in titled]


def _comparison(evaluation: Evaluation, other: Evaluation, other_name: str) -> str:
    rows = []
    for group, differences in evaluation.less(other).items():
        for name, difference in differences.items():
            title, spec = _TITLES[group][name]
            values = [format(getattr(side, group)[name].value, spec) for side in (evaluation, other)]
            rows.append([title, difference.n, *values, format(difference, f"+{spec}"), f"{difference.p:.3f}"])
    header = ["Score", "n", "This", "Other", f"Difference [{CONFIDENCE}% interval]", "p"]
    return f"Against {literal(other_name)}, request by request:\n\n{table(header, rows)}"
