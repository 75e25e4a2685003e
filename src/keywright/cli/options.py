"""Flags that several commands share. Each is stored under the name of its request field."""

import argparse
import re
from collections.abc import Iterator
from typing import Any

from keywright.cli.model_options import add_model_flags
from keywright.cli.output import note
from keywright.errors import InputError
from keywright.files.word_lists import read_word_list
from keywright.rules.parsing import REQUEST_FIELDS, parse_keyword
from keywright.rules.request import ATTRIBUTES, EFFORTS, METHODS

_NEARLY_A_POSITION = re.compile(r"\w@(?:\d|(?:start|begin|beginning|middle|end)\b(?!\.\w))", re.IGNORECASE)
_UNSPACED_LIST = re.compile(r"[^\W\d],[^\W\d]")
_LIST_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def add_keywords(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "keywords",
        nargs="*",
        metavar="KEYWORD",
        help="a word or quoted phrase, the most important first; place it with violin@30 (30-40%% of the way "
        "through), violin@20-50, @start, @middle or @end",
    )
    add_keywords_file(parser)


def add_keywords_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keywords-file", metavar="LIST", help="keywords, one a line, between commas or in a spreadsheet's column"
    )


def add_scored_rule_flags(group: Any) -> None:
    group.add_argument("--words", metavar="N|A-B", help="the length: 50-54, or 50 for 45 to 50")
    _add_switch(group, "--inflect", "English inflections count too, of keywords and of avoided words")
    _add_switch(group, "--any-case", "read keywords as if typed in lower case")


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    add_scored_rule_flags(group)
    group.add_argument("--avoid", nargs="+", action="append", metavar="WORD", help="words or phrases to leave out")
    group.add_argument("--avoid-file", metavar="LIST", help="more of them, listed as for --keywords-file")
    _add_switch(group, "--ordered", "the keywords first appear in the order given")
    group.add_argument("--begin", metavar="TEXT", help="the text's opening; it counts toward words and positions")
    group.add_argument("--max-chars", type=int, metavar="N", help="the most characters, spaces included")
    group.add_argument("--max-uses", type=int, metavar="N", help="the most times that each keyword may occur")
    group.add_argument("--min-uses", type=int, metavar="N", help="the fewest times that each keyword must occur")
    group.add_argument("--level", metavar="LEVEL", help="A1, A2, B1, B2, C1 or a reader's age")
    _add_switch(group, "--headline", "end without closing punctuation")
    _add_switch(group, "--allow-obscene", "do not avoid obscenities and slurs")


def add_writing_flags(parser: argparse.ArgumentParser, summaries: bool = False) -> None:
    add_rule_flags(parser)
    group = parser.add_argument_group("writing")
    if summaries:
        _add_switch(group, "--allow-new", "accept a summary's keyword that is not in the document")
    _add_switch(group, "--unranked", "give all keywords the same weight")
    group.add_argument("-n", type=int, help="how many distinct drafts to write")
    group.add_argument("--seed", type=int, help="the same seed gives the same text (default: drawn and reported)")
    if not summaries:
        group.add_argument("--facts", metavar="TEXT", help="what is true; the text claims nothing else")
    add_model_flags(parser)
    group.add_argument("--method", choices=METHODS, help="guided meets every rule (default); the others enforce none")
    group.add_argument("--effort", choices=EFFORTS, help="trade time for quality (default: normal)")
    group.add_argument("--temperature", type=float, metavar="T", help="higher is more varied; 0 is not random")
    group.add_argument("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    group.add_argument("--top-p", type=float, metavar="P", help="draw from the likeliest tokens that make up P")
    group.add_argument("--beams", type=int, metavar="N", help="the search's width, in candidates; more read better")
    add_perturbation_flags(parser)


def add_perturbation_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("--method pplm").add_argument
    add("--attribute", choices=ATTRIBUTES, help="the attribute model (default: synonyms)")
    add("--step-size", type=float, metavar="A", help="the strength of each gradient step (default: 0.02)")
    add("--iterations", type=int, metavar="N", help="gradient steps for each token (default: 3)")
    add("--kl-scale", type=float, metavar="L", help="the weight of the KL term (default: 0.01)")
    add("--gamma", type=float, metavar="G", help="the power of the gradient's norm that divides it (default: 1.5)")
    add("--fusion", type=float, metavar="F", help="the perturbed distribution's share of the mix (default: 0.9)")
    add("--cache-window", type=int, metavar="N", help="perturb only the last N tokens (default: 0, all of them)")


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print each result as a line of JSON")


def request_fields(args: argparse.Namespace) -> dict[str, Any]:
    """The request fields that the flags set. A list file's words, however many, follow those that were typed."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    fields = {name: value for name, value in given.items() if name in REQUEST_FIELDS}
    if [given.get(name) for name in ("file", "keywords_file", "avoid_file")].count("-") > 1:
        raise InputError("only one file can be -, standard input; give the others by name")
    if "keywords_file" in given:
        listed = _listed_words(args.keywords_file)
        fields["keywords"] = [*fields.get("keywords", ()), *listed]
        if len(listed) > 1 and all(word[0].isupper() for word in listed) and not fields.get("any_case"):
            note("note: every listed word has a capital, and keeps it as a name would; if not names, add --any-case")
    for words in fields.get("avoid", ()):
        # `--avoid storm violin` takes both words, which may not be what was meant.
        if len(words) > 1 and (fields.get("keywords") == [] or any(parse_keyword(word).position for word in words)):
            raise InputError(
                f'--avoid would take "{words[-1]}" too; put keywords before --avoid, or join avoided words with commas'
            )
    if "avoid" in fields:
        fields["avoid"] = [part for words in args.avoid for word in words for part in _split_list(word)]
    if "avoid_file" in given:
        fields["avoid"] = [*fields.get("avoid", ()), *_listed_words(args.avoid_file)]
    for slip in _likely_slips(fields):
        note(f"note: {slip}")
    return fields


def _listed_words(name: str) -> list[str]:
    found = read_word_list(name)
    if found.headings:
        note(f"note: in {name}, taken for headings and not for words: {'; '.join(found.headings)}")
    return found.words


def _likely_slips(fields: dict[str, Any]) -> Iterator[str]:
    """What is valid as typed, but was probably meant otherwise."""
    words = fields.get("words", "")
    for typed in fields.get("keywords", ()):
        text = parse_keyword(typed).text
        if _NEARLY_A_POSITION.search(text):
            yield f'"{text}" is one keyword, @ and all; positions are written violin@30, violin@20-50 or violin@start'
        elif text.endswith(",") or _UNSPACED_LIST.search(text):
            yield f'the comma is part of the keyword "{text}"; spaces alone separate keywords'
        elif words.isdecimal() and text.isdecimal() and 0 < float(text) - float(words) <= float(words):
            yield f'"{text}" is a keyword; a range of lengths is written --words {words}-{text}'
    if _NEARLY_A_POSITION.search(prompt := fields.get("prompt", "")) and len(prompt.split()) == 1:
        yield f'"{prompt}" is the instruction, not a keyword; say first what to write'


def _split_list(text: str) -> list[str]:
    return [part for part in _LIST_COMMA.split(text) if part.strip()] or [text]


def _add_switch(group: Any, flag: str, description: str) -> None:
    group.add_argument(flag, action="store_true", default=None, help=description)
