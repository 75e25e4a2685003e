"""Flags that several commands share. Each is stored under the name of its request field."""

import argparse
import re
from typing import Any

from keywright.errors import InputError
from keywright.rules.parsing import REQUEST_FIELDS, parse_keyword
from keywright.rules.request import METHODS

_LIST_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def add_keywords(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "keywords",
        nargs="*",
        metavar="KEYWORD",
        help="a word or quoted phrase, the most important first; place it with violin@30 (30-40%% of the way "
        "through), violin@20-50, @start, @middle or @end",
    )


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    group.add_argument("--words", metavar="N|A-B", help="the length: 50-54, or 50 for 45 to 50")
    group.add_argument("--avoid", nargs="+", action="append", metavar="WORD", help="words or phrases to leave out")
    _add_switch(group, "--ordered", "the keywords first appear in the order given")
    _add_switch(group, "--inflect", "English inflections count too, of keywords and of avoided words")
    _add_switch(group, "--any-case", "read keywords as if typed in lower case")
    _add_switch(group, "--allow-obscene", "do not avoid obscenities and slurs")


def add_writing_flags(parser: argparse.ArgumentParser, summaries: bool = False) -> None:
    add_rule_flags(parser)
    group = parser.add_argument_group("writing")
    if summaries:
        _add_switch(group, "--allow-new", "accept a summary's keyword that is not in the document")
    _add_switch(group, "--unranked", "give all keywords the same weight")
    group.add_argument("-n", type=int, help="how many distinct drafts to write")
    group.add_argument("--seed", type=int, help="the same seed gives the same text (default: drawn and reported)")
    group.add_argument("-m", "--model", help="a Hub id or a folder (default: the task's own)")
    group.add_argument("--device", help="cpu, cuda, cuda:1 or mps (default: the best present)")
    group.add_argument("--method", choices=METHODS, help="guided meets every rule (default); sample enforces none")
    group.add_argument("--temperature", type=float, metavar="T", help="higher is more varied; 0 is not random")
    group.add_argument("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    group.add_argument("--top-p", type=float, metavar="P", help="draw from the likeliest tokens that make up P")
    group.add_argument("--beams", type=int, metavar="N", help="candidates kept at each step; more read better")


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print each result as a line of JSON")


def request_fields(args: argparse.Namespace) -> dict[str, Any]:
    """The request fields that the flags set."""
    fields = {name: value for name, value in vars(args).items() if name in REQUEST_FIELDS and value is not None}
    for words in args.avoid or ():
        # `--avoid storm violin` takes both words, which may not be what was meant.
        if len(words) > 1 and (fields.get("keywords") == [] or any(parse_keyword(word).position for word in words)):
            raise InputError(
                f'--avoid would take "{words[-1]}" too; put keywords before --avoid, or join avoided words with commas'
            )
    if args.avoid:
        fields["avoid"] = [part for words in args.avoid for word in words for part in _split_list(word)]
    return fields


def _split_list(text: str) -> list[str]:
    return [part for part in _LIST_COMMA.split(text) if part.strip()] or [text]


def _add_switch(group: Any, flag: str, description: str) -> None:
    group.add_argument(flag, action="store_true", default=None, help=description)
