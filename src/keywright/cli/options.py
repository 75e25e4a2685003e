"""Flags that several commands share. Each comes from a request field's `Spec`, and is stored under its name."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keywright.cli.model_options import add_model_flags
from keywright.cli.output import note
from keywright.errors import InputError
from keywright.files.records import read_document
from keywright.files.styles import read_style
from keywright.files.word_lists import WordList, parse_word_list, read_word_list
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.request import REQUEST_SCHEMA, parse_keyword
from keywright.rules.schema import Section, Spec
from keywright.rules.styles import with_style

_LIST_FLAGS = [name for name, spec in REQUEST_SCHEMA.items() if spec.is_list and spec.section]
_NEARLY_A_POSITION = re.compile(r"\w@(?:\d|(?:start|begin|beginning|middle|end)\b(?!\.\w))", re.IGNORECASE)
_FILE_NAME = re.compile(r"[ -~]{1,200}\.[A-Za-z]{2,4}")
_UNSPACED_LIST = re.compile(r"[^\W\d],[^\W\d]")


def add_keywords(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("keywords", nargs="*", metavar="KEYWORD", help=_help(REQUEST_SCHEMA["keywords"]))
    add_keywords_file(parser)
    parser.add_argument(
        "--exact-forms",
        dest="inflect",
        action="store_false",
        default=None,
        help="turn off --inflect, which is on outside English, with --per-story, and for a list with a level",
    )


def add_keywords_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keywords-file", metavar="LIST", help="keywords, one a line, between commas or in a spreadsheet's column"
    )


def add_flags(group: Any, *names: str) -> None:
    """The flags of these request fields."""
    for name in names:
        spec = REQUEST_SCHEMA[name]
        flags = spec.flags_for(name)
        if name == "facts":
            group.add_argument(*flags, action="append", metavar="TEXT", help=f"{spec.help}; part them with ;")
            group.add_argument("--facts-file", metavar="FILE", help="more of them, from a text, Word or PDF file")
            continue
        group.add_argument(*flags, dest=name, help=_help(spec), **_form(spec))
        if spec.is_list:
            more = "more of them, listed as for --keywords-file"
            group.add_argument(f"{flags[0]}-file", dest=f"{name}_file", metavar="LIST", help=more)


def add_scored_rule_flags(group: Any) -> None:
    add_flags(group, "words", "inflect", "any_case")


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    add_flags(group, *_names_in("rules"))
    group.add_argument("--style", dest="style_file", metavar="FILE", help="saved request fields, in TOML or JSON")


def add_writing_flags(parser: argparse.ArgumentParser, summaries: bool = False) -> None:
    """A command that writes only `summaries` has no --facts: its source is the document."""
    add_rule_flags(parser)
    names = [name for name in _names_in("writing") if not (summaries and name == "facts")]
    add_flags(parser.add_argument_group("writing"), *names)
    add_model_flags(parser)
    add_flags(parser.add_argument_group("--method pplm"), *_names_in("pplm"))


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print each result as a line of JSON")


def request_fields(args: argparse.Namespace) -> dict[str, Any]:
    """The request fields that the flags set. A list file's words, however many, follow those that were typed."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    fields = {name: value for name, value in given.items() if name in REQUEST_SCHEMA}
    files = ["file", *(f"{name}_file" for name in ("source", "keywords", "style", "facts", *_LIST_FLAGS))]
    if [*map(given.get, files), *given.get("answer", ())].count("-") > 1:
        raise InputError("only one file can be -, standard input; give the others by name")
    if "keywords_file" in given:
        found = read_word_list(args.keywords_file)
        listed = _noted(found, args.keywords_file)
        if given.get("glossary"):
            args.definitions = found.definitions
        fields["keywords"] = [*fields.get("keywords", ()), *listed]
        if len(listed) > 1 and all(word[0].isupper() for word in listed) and not {"any_case", "language"} & {*fields}:
            note("note: every listed word has a capital, and keeps it as a name would; if not names, add --any-case")
        is_for_a_class = not given.keys().isdisjoint(("per_word", "level", "known", "known_file", "tense"))
        if is_for_a_class and "keywords" in given:  # a table's rows have no KEYWORD arguments
            fields.setdefault("inflect", True)
    for name in _LIST_FLAGS:
        if name in given:
            fields[name] = [item for typed in given[name] for item in _typed_items(name, typed, fields)]
        if f"{name}_file" in given:
            fields[name] = [*fields.get(name, ()), *_listed_words(given[f"{name}_file"])]
    if "facts" in given or "facts_file" in given:
        fields["facts"] = _facts(given.get("facts", []), given.get("facts_file"))
    for slip in _likely_slips(fields):
        note(f"note: {slip}")
    args.style = read_style(args.style_file) if "style_file" in given else {}
    fields = with_style(fields | {"style": args.style})
    if added := _grammar_words_added(fields):
        note(f"note: the known words lack the commonest grammar words, so these count too: {', '.join(added)}")
    return fields


def _names_in(section: Section) -> list[str]:
    return [name for name, spec in REQUEST_SCHEMA.items() if spec.section == section]


def _help(spec: Spec) -> str:
    return spec.help.replace("%", "%%")


def _form(spec: Spec) -> dict[str, Any]:
    match spec.kind.json:
        case {"type": "boolean"}:
            return {"action": "store_true", "default": None}
        case {"enum": choices}:
            return {"choices": choices}
        case {"type": "array"}:
            return {"nargs": "+", "action": "append", "metavar": spec.metavar}
        case {"type": "integer" | "number" as kind}:
            return {"type": int if kind == "integer" else float, "metavar": spec.metavar or "N"}
    return {"metavar": spec.metavar or "TEXT"}


def _typed_items(name: str, typed: list[str], fields: dict[str, Any]) -> Iterator[str]:
    flag = REQUEST_SCHEMA[name].flags_for(name)[0]
    # `--avoid storm violin` takes both words, which may not be what was meant.
    if len(typed) > 1 and (fields.get("keywords") == [] or any(map(_has_position, typed))):
        raise InputError(
            f'{flag} would take "{typed[-1]}" too; put keywords before {flag}, or join its words with commas'
        )
    for text in typed:
        yield from _noted(parse_word_list(text), flag) or [text]  # an empty one is kept, to be refused


def _facts(typed: list[str], file: str | None) -> str:
    for text in typed:
        if _FILE_NAME.fullmatch(text) and Path(text).is_file():
            raise InputError(f'--facts takes the facts themselves, and "{text}" is a file; give it to --facts-file')
    return "\n".join(typed if file is None else [*typed, read_document(file)])


def _has_position(text: str) -> bool:
    return "@" in text and parse_keyword(text).position is not None


def _listed_words(name: str) -> list[str]:
    return _noted(read_word_list(name), name)


def _noted(found: WordList, place: str) -> list[str]:
    if found.note:
        note(f"note: in {place}, {found.note}")
    return found.words


def _grammar_words_added(fields: dict[str, Any]) -> list[str]:
    listed: dict[str, Any] = {name: fields[name] for name in ("known", "language") if name in fields}
    known = Rules(parse_request({"keywords": [], **listed})).known if "known" in listed else None
    return known.words.added if known else []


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
