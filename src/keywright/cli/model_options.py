"""The flags that choose a model, and the writer that they describe."""

import argparse

from keywright.writer import Writer


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("-m", "--model", help="a Hub id or a folder (default: KEYWRIGHT_MODEL if it is set, or else the usual model)")
    add("--device", help="cpu, cuda, cuda:1 or mps (default: the best present)")


def writer_from(args: argparse.Namespace) -> Writer:
    return Writer(args.model, device=args.device)
