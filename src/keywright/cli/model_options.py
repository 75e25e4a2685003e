"""The flags that choose a model, and the writer that they describe."""

import argparse

from keywright.engines.remote.endpoint import KEY_VARIABLE, Endpoint
from keywright.errors import InputError
from keywright.writer import Writer

_LIMITS = ("parallel", "timeout", "max_calls")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add(
        "-m",
        "--model",
        help="a Hub id, a folder, a GGUF file, or a name that the endpoint knows "
        "(default: KEYWRIGHT_MODEL if it is set, or else the usual model)",
    )
    add("--device", help="cpu, cuda, cuda:1 or mps (default: the best present)")
    add = parser.add_argument_group("endpoint").add_argument
    add("--endpoint", metavar="URL", help=f"an OpenAI-compatible server that writes; its key is in {KEY_VARIABLE}")
    add("--local-model", metavar="MODEL", help="finishes a text that cannot be fitted (default: as for --model)")
    add("--parallel", type=int, metavar="N", help=f"calls at once (default: {Endpoint.parallel})")
    add("--timeout", type=float, metavar="SECONDS", help=f"for one call (default: {Endpoint.timeout})")
    add("--max-calls", type=int, metavar="N", help=f"for one text (default: {Endpoint.max_calls})")


def endpoint_from(args: argparse.Namespace) -> Endpoint | None:
    limits = {name: value for name in _LIMITS if (value := getattr(args, name)) is not None}
    if args.endpoint is not None:
        return Endpoint(args.endpoint, **limits)
    if limits:
        raise InputError(f"--{next(iter(limits)).replace('_', '-')} is for calls to a server; add --endpoint URL")
    return None


def writer_from(args: argparse.Namespace) -> Writer:
    return Writer(args.model, device=args.device, endpoint=endpoint_from(args), local_model=args.local_model)
