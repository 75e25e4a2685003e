"""What `story`, `summarize` and `write` have in common: putting results on the terminal."""

import argparse
import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from keywright.cli.formatting import add_output_flags, check_output_flags, print_document
from keywright.cli.model_options import writer_from
from keywright.cli.options import add_writing_flags
from keywright.cli.output import ProgressLine, evidence_lines, marked, note, note_changes
from keywright.files.records import json_line
from keywright.rules.planning import Plan
from keywright.rules.result import Result, Step
from keywright.writer import Writer

Put = Callable[[Result], None]  # takes the place of printing a result to stdout


def add_draft_flags(parser: argparse.ArgumentParser, summaries: bool = False) -> None:
    add_output_flags(parser)
    group = parser.add_argument_group("any chat window, with no model here").add_mutually_exclusive_group()
    group.add_argument("--ask", action="store_true", help="print the request as a prompt to paste into a chat")
    group.add_argument(
        "--answer",
        metavar="FILE",
        action="append",
        help="take the text from the chat's reply; - for standard input. After a follow-up, give it for each reply",
    )
    add_writing_flags(parser, summaries)


def print_drafts(args: argparse.Namespace, record: dict[str, Any] | Plan, put: Put | None = None) -> int:
    if args.ask or args.answer:
        return print_from_chat(args, record, put)
    _check_output(args, record)
    line = ProgressLine()

    def show(step: Step) -> None:
        line.show(step.fraction, step.text)

    with contextlib.closing(line):
        writer = writer_from(args)
        print_results(args, writer.run(record, progress=show), line, put, writer)
    return 0


def print_from_chat(
    args: argparse.Namespace, record: dict[str, Any] | Plan, put: Put | None = None, per_story: int | None = None
) -> int:
    from keywright.cli.chat_window import print_follow_up, print_prompt, read_answer_files
    from keywright.pasting import Chat

    chat = Chat(record, per_story)
    if args.ask:
        print_prompt(args, chat)
        return 0
    _check_output(args, record)
    answer = read_answer_files(args, chat)
    if args.json or not answer.follow_up:
        print_results(args, answer.results, ProgressLine(), put)
    if answer.follow_up:
        print_follow_up(args, answer)
    return int(bool(answer.follow_up))


def print_results(
    args: argparse.Namespace,
    results: Iterable[Result],
    line: ProgressLine,
    put: Put | None = None,
    writer: Writer | None = None,
) -> None:
    """Each as it comes or, in a format, as one document of all that were written."""
    written: list[Result] = []
    try:
        for result in results:
            line.close()
            for remark in _new_notes(result, written):
                note(f"note: {remark}")
            if put:
                put(result)
            elif args.json:
                print(json_line(result.to_dict()), end="", flush=True)
            elif not args.format:
                print("\n" * bool(written) + marked(result), flush=True)
            if not args.json:
                summary, *faults = result.remarks()
                note(f"[{summary}]")
                note_changes(result)
                for remark in (*evidence_lines(result), *faults):
                    note(remark)
            written.append(result)
    except BaseException:
        writer = None  # what was written is printed at once, with no wait for its glossary or questions
        raise
    finally:
        line.close()
        if args.format and written:
            print_document(args, written, writer)


def _check_output(args: argparse.Namespace, record: dict[str, Any] | Plan) -> None:
    check_output_flags(args, bool(record.request.keywords if isinstance(record, Plan) else record["keywords"]))


def _new_notes(result: Result, earlier: list[Result]) -> Iterator[str]:
    return (remark for remark in result.notes if not (earlier and remark in earlier[-1].notes))
