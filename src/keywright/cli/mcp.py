"""Offer checking, fitting and writing to a chat assistant, as MCP tools on standard input and output.

The assistant starts this command itself. Give it the command `keywright` with the argument `mcp`.
"""

import argparse
import asyncio

from keywright.cli.model_options import add_model_flags, writer_from
from keywright.extras import require

_MOST_WAITING = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)


def run(args: argparse.Namespace) -> int:
    require("keywright mcp", "mcp", extra="mcp")
    from keywright.web.desk import Desk, ModelFlags
    from keywright.web.mcp_tools import serve

    writer = writer_from(args)  # which also settles `args.model`
    asyncio.run(serve(Desk(writer, _MOST_WAITING, ModelFlags(args.model))))
    return 0
