"""--ask and --answer: a chat window in the place of a model."""

import argparse
import sys
from typing import Any

from keywright.cli.output import note, printable
from keywright.files.records import json_line
from keywright.files.text import decode, read_bytes
from keywright.pasting import Answer, Chat
from keywright.rules.text import count_words

_LONG_PROMPT = 5_000  # words


def print_prompt(args: argparse.Namespace, chat: Chat) -> None:
    prompt = chat.prompt()
    print(json_line({"prompt": prompt}) if args.json else f"{printable(prompt)}\n", end="", flush=True)
    if (words := count_words(prompt)) > _LONG_PROMPT:
        note(f"note: the prompt has {words:,} words; if the chat cuts it or refuses it, attach it as a file")
    note("Paste this into a chat, and save its reply. Then run the same command with --answer FILE in place of --ask.")


def read_answer_files(args: argparse.Namespace, chat: Chat) -> Answer:
    return chat.answer([decode(read_bytes(name), name) for name in args.answer])


def print_follow_up(args: argparse.Namespace, answer: Answer) -> None:
    """Alone on stdout, so that it can be piped to the clipboard, unless a document is expected there."""
    if args.json:
        record: dict[str, Any] = {"error": "; ".join(answer.problems), "follow_up": answer.follow_up}
        print(json_line(record), end="", flush=True)
    else:
        for result in answer.results:
            note(f"{f'story {result.id}' if result.id else f'draft {result.draft}'} fits:\n{result.text}\n")
        print(printable(answer.follow_up or ""), file=sys.stderr if args.format else sys.stdout, flush=True)
    for problem in answer.problems:
        note(f"not met: {problem}")
    note("Paste this follow-up into the chat. Then run this again with one more --answer FILE, for the new reply.")
