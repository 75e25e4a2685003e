"""Write a story.

keywright story lighthouse@10 violin@50 forgave@90 --words 50-54
keywright story Josh streets living adopted happy -n 3
"""

import argparse

from keywright.cli.drafts import print_drafts
from keywright.cli.options import add_json_flag, add_keywords, add_writing_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_keywords(parser)
    parser.add_argument("--about", dest="prompt", metavar="TEXT", help="a premise or instruction")
    add_json_flag(parser)
    add_writing_flags(parser)


def run(args: argparse.Namespace) -> int:
    return print_drafts(args, task="story")
