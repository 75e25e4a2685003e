"""Change a text, your own or anyone's, as little as will meet the rules. It comes back in its own format.

keywright fit draft.txt violin@50 --words 50-54
keywright fit notice.docx --avoid unfortunately --keep "by noon on Friday" -o fitted.docx
"""

import argparse
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from keywright.cli.drafts import add_draft_flags, print_drafts
from keywright.cli.options import add_flags, add_keywords, request_fields
from keywright.cli.output import marked, note
from keywright.errors import InputError
from keywright.files.atomic import replace_file
from keywright.files.documents import document_format, document_text
from keywright.files.editing import Document, open_document
from keywright.files.records import json_line, refuse_overwriting
from keywright.files.text import read_bytes, suffix_of
from keywright.rules.request import REQUEST_SCHEMA
from keywright.rules.result import Result
from keywright.writer import checked_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the text: plain, Markdown, HTML, DOCX or PDF; - for standard input")
    add_keywords(parser)
    add(
        "-o", "--output", metavar="FILE", default="-", help="write a file of the same format; DOCX gets tracked changes"
    )
    add("--overwrite", action="store_true", help="replace the output if it exists")
    add("--keep", metavar="TEXT", action="append", help=f"{REQUEST_SCHEMA['keep'].help}; may be given again")
    add_flags(parser, "prompt")
    add_draft_flags(parser)


def run(args: argparse.Namespace) -> int:
    fields, data = request_fields(args), read_bytes(args.file)
    document, format = open_document(data, args.file), document_format(data, args.file)
    if args.output != "-":
        _check_output(args, format, document)
    elif document is None:
        note(f"note: a {format} file cannot be written back, so its text is printed")
    elif format == "DOCX" and not (args.json or args.format):
        note("note: only the text is printed; -o FILE.docx keeps the formatting, and tracks the changes")
    plan = checked_plan(fields | {"task": "fit", "text": document.text if document else document_text(data, args.file)})
    if document is None:
        return print_drafts(args, plan)
    is_text_only = args.format or (format == "DOCX" and args.output == "-")
    plan = replace(plan, regions=tuple(document.marked.regions()))
    return print_drafts(args, plan, None if is_text_only else partial(_put, args, document))


def _check_output(args: argparse.Namespace, format: str, document: Document | None) -> None:
    path, suffix = Path(args.output), suffix_of(args.file)
    if document is None:
        raise InputError(
            f"a {format} file cannot be written back; fit the document that it was made from, or leave out -o to "
            "print the text"
        )
    if args.format or (args.n or 1) > 1:
        raise InputError("-o writes one document in its own format; leave out --format and -n, or leave out -o")
    if suffix and _format_named(path) != _format_named(Path(args.file)):
        raise InputError(f"the output is {format}, as {args.file} is; give it a name that ends in {suffix}")
    if not suffix and (named := _format_named(path)) in ("DOCX", "PDF") and named != format:
        raise InputError(f"the output is {format}, as the input is; give it a name that does not end in {path.suffix}")
    refuse_overwriting(path, args.overwrite, args.file)
    if (path.exists() and not path.is_file()) or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}; name a file in a folder that exists, and that you may write in")


def _format_named(path: Path) -> str:
    return suffix_of(path)[1:].upper() if suffix_of(path) in (".docx", ".pdf") else document_format(b"", path.name)


def _put(args: argparse.Namespace, document: Document, result: Result) -> None:
    data = document.with_text(result.text)
    if args.output != "-":
        replace_file(Path(args.output), data)
    if args.json:
        shown = result if document.format == "DOCX" else document.in_source(result)
        print(json_line(shown.to_dict()), end="", flush=True)
    elif args.output == "-" and sys.stdout.isatty():
        print(marked(document.in_source(result)).replace("\\r\n", "\n").rstrip(), flush=True)
    elif args.output == "-":
        sys.stdout.buffer.write(b"\n\n" * ((result.draft or 1) > 1) + data)
        sys.stdout.flush()
