"""The flags that choose a model, and the writer that they describe."""

import argparse

from keywright.cli.saved_model import chosen_model
from keywright.engines.defaults import MODEL_VARIABLE
from keywright.engines.remote.endpoint import KEY_VARIABLE, Endpoint
from keywright.engines.remote.services import SERVICES, service_of
from keywright.errors import InputError
from keywright.writer import Writer

MODEL_HELP = f"SERVICE:NAME ({', '.join(SERVICES)}), a Hub id, a folder, a GGUF file, or a name that the endpoint knows"
ENDPOINT_HELP = f"an OpenAI-compatible server that writes; its key is in {KEY_VARIABLE}"
_LIMITS = ("parallel", "timeout", "max_calls")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("-m", "--model", help=f"{MODEL_HELP} (default: {MODEL_VARIABLE}, or else what `keywright use` shows)")
    add("--device", help="cpu, cuda, cuda:1 or mps (default: the best present)")
    add = parser.add_argument_group("endpoint").add_argument
    add("--endpoint", metavar="URL", help=ENDPOINT_HELP)
    add(
        "--local-model",
        metavar="MODEL",
        help="finishes a text that cannot be fitted (default: the usual one, if it is on this machine)",
    )
    add("--parallel", type=int, metavar="N", help=f"calls at once (default: {Endpoint.parallel})")
    add("--timeout", type=float, metavar="SECONDS", help=f"for one call (default: {Endpoint.timeout})")
    add("--max-calls", type=int, metavar="N", help=f"for one text (default: {Endpoint.max_calls})")


def endpoint_from(args: argparse.Namespace) -> Endpoint | None:
    """Also fills in `args.model` and `args.endpoint` where they were left out, so that they say what will write."""
    if args.model is None and args.endpoint is None and (chosen := chosen_model()):
        args.model, args.endpoint = chosen
    if args.endpoint is None:
        args.endpoint = service_of(args.model)
    limits = {name: value for name in _LIMITS if (value := getattr(args, name)) is not None}
    if args.endpoint is not None:
        return Endpoint(args.endpoint, **limits)
    if limits:
        flag = f"--{next(iter(limits)).replace('_', '-')}"
        raise InputError(f"{flag} is for calls to a server; name one with --model SERVICE:NAME or --endpoint URL")
    return None


def writer_from(args: argparse.Namespace) -> Writer:
    endpoint = endpoint_from(args)
    return Writer(args.model, device=args.device, endpoint=endpoint, local_model=args.local_model)
