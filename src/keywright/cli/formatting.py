"""--format and its flags: several texts as one document on stdout."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from keywright.cli.options import add_json_flag
from keywright.cli.output import note, printable
from keywright.errors import InputError
from keywright.formats.rendering import FORMATS, check_format, render
from keywright.rules.result import Verdict
from keywright.rules.study_aids import StudyAids, own_definitions, question_count
from keywright.writer import Writer


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_mutually_exclusive_group()
    add_json_flag(group)
    described = "; ".join(f"{name}: {format.help}" for name, format in FORMATS.items())
    group.add_argument("--format", choices=FORMATS, metavar="FORMAT", help=described)
    parser.add_argument("--title", metavar="TEXT", help="the title of what --format makes")
    parser.add_argument(
        "--glossary", action="store_true", help="add the --keywords-file's definitions to it; the model writes the rest"
    )
    parser.add_argument("--questions", type=int, metavar="N", help="add N questions on each text, and their answers")
    parser.set_defaults(definitions={})  # filled when that file is read


def check_output_flags(args: argparse.Namespace, has_keywords: bool) -> None:
    """Call this before any model loads."""
    if not args.format:
        if args.title or args.glossary or args.questions:
            raise InputError(
                "--title, --glossary and --questions belong to a sheet; choose one, as with --format gapfill-html"
            )
        return
    check_format(args.format, has_keywords, bool(question_count(args.questions)))
    if args.glossary and not has_keywords:
        raise InputError("a glossary defines the keywords; give some, or leave out --glossary")
    if args.questions and getattr(args, "answer", None):
        raise InputError("--answer loads no model to write questions; save the text, and give --questions to `check`")
    if FORMATS[args.format].is_binary and sys.stdout.isatty():
        raise InputError(f"--format {args.format} makes a Word file; end the command with > sheet.docx")


def print_document(args: argparse.Namespace, texts: Sequence[Verdict], writer: Writer | None, **rules: Any) -> None:
    """With no writer, or if it fails, the texts are still printed, with the list's own definitions."""
    aids = StudyAids(own_definitions(texts, args.definitions) if args.glossary else {})
    try:
        if writer:
            aids = writer.study_aids(texts, glossary=args.glossary and aids.glossary, questions=args.questions, **rules)
    finally:
        _print(render(texts, args.format, title=args.title, glossary=aids.glossary, questions=aids.questions))
    for remark in aids.notes:
        note(f"note: {remark}")
    if undefined := [word for word, definition in aids.glossary.items() if not definition]:
        note(f"note: the list does not define these, and no model was asked to: {', '.join(undefined)}")


def _print(document: str | bytes) -> None:
    if isinstance(document, bytes):
        sys.stdout.buffer.write(document)
    else:
        sys.stdout.write(printable(document))
