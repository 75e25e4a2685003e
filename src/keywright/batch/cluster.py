"""Answering requests on Ray, with a model in each worker."""

import contextlib
import logging
import math
import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

from keywright.batch.dispatch import WorkerLostError, spread
from keywright.batch.recorders import Outcome
from keywright.errors import InputError, KeywrightError, ModelError
from keywright.extras import require
from keywright.rules.request import Request
from keywright.writer import Writer

MakeWriter = Callable[[str, str | None], Writer]  # from a model's name and a device

LOCAL = "local"
_SHARE = 8  # requests that a worker takes at a time, unless told otherwise
_LOCAL_WORKERS = 2
_OBJECT_STORE_BYTES = 2**28  # only requests and results pass through it

_log = logging.getLogger(__name__)


class Cluster(contextlib.AbstractContextManager["Cluster"]):
    """Stands in for a `Writer`. Ray is started or joined only when there is a request for it."""

    def __init__(self, address: str, workers: int | None, model: str, device: str | None, make: MakeWriter) -> None:
        require("running on Ray", "ray", extra="ray")
        # Read as Ray is imported. Under `uv run` it would upload the working folder, with every file in it.
        os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
        if address != LOCAL and Path(model).expanduser().exists():
            model = str(Path(model).expanduser().resolve())
        if gpu := re.fullmatch(r"cuda:(\d+)", device or ""):
            _use_only_gpu(int(gpu[1]), address)
            device = "cuda"
        self._address = address
        self._workers = workers
        self._make_writer = partial(make, model, device)
        self._device = device
        self._ray: Any = None

    def __exit__(self, *_: object) -> None:
        if self._ray:
            self._ray.shutdown()

    def run_many(self, requests: Iterable[Request], together: int | None) -> Iterator[Outcome]:
        requests = iter(requests)
        if (first := next(requests, None)) is None:
            return
        ray = self._ray = start_local() if self._address == LOCAL else _join(self._address)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        usual = _LOCAL_WORKERS if self._address == LOCAL else sum("CPU" in node for node in nodes)
        workers, resources = divide(nodes, self._workers, usual, use_gpus=self._device != "cpu")
        if self._address == LOCAL and workers > nodes[0]["CPU"]:  # they share its cores; a cluster may yet grow
            resources["num_cpus"] = 0
        _log.info(f"workers on Ray: {workers}")
        actor = ray.remote(_Model).options(scheduling_strategy="SPREAD", **resources)

        def hire() -> _RayWorker:
            return _RayWorker(ray, actor.remote(self._make_writer, together))

        yield from spread(chain([first], requests), hire, workers, together or _SHARE)


def _use_only_gpu(number: int, address: str) -> None:
    """Ray shows each worker only its own GPU, as number 0, so the choice is made by hiding the others from Ray."""
    if address != LOCAL:
        raise InputError(
            "Ray gives each worker its GPU; pass --device cuda, and choose GPUs with CUDA_VISIBLE_DEVICES on each node"
        )
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    chosen = [str(number)] if visible is None else [*filter(None, visible.split(","))][number : number + 1]
    if not chosen:
        raise InputError(f"there is no cuda:{number} among CUDA_VISIBLE_DEVICES={visible}; they count from 0")
    os.environ["CUDA_VISIBLE_DEVICES"] = chosen[0]


def divide(
    nodes: Sequence[Mapping[str, float]], workers: int | None, usual: int, use_gpus: bool
) -> tuple[int, dict[str, float]]:
    """How many workers to start, and the largest equal part of the machines that each can have."""
    gpus = int(sum(node.get("GPU", 0) for node in nodes)) if use_gpus else 0
    workers = workers or gpus or max(usual, 1)
    if gpus:
        return workers, {"num_cpus": 1, "num_gpus": math.floor(100 / math.ceil(workers / gpus)) / 100}
    cores = [int(node.get("CPU", 0)) for node in nodes]
    fitting = (each for each in range(max(cores), 0, -1) if sum(count // each for count in cores) >= workers)
    return workers, {"num_cpus": next(fitting, 1)}


def start_local() -> Any:
    """A Ray of this process's own, which listens on loopback alone and contacts no other host."""
    # Read as Ray is imported, on Linux too: take the loopback address, and do not look for a route to the outside.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_AUTH_MODE"] = "token"  # or any user of this machine could run code in it
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()
    import ray
    from ray._private.node import Node

    # Even with the dashboard and usage reports off, this server asks the clouds' metadata addresses where it is.
    # No setting stops it from being started. Ray does the same for a TPU, unless told that there is none.
    with patch.object(Node, "start_api_server"):
        try:
            ray.init(
                address=LOCAL,
                resources={"TPU": 0},
                object_store_memory=_OBJECT_STORE_BYTES,
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
        except Exception as error:  # Ray raises a bare one when it is too slow to start
            raise ModelError(
                f"Ray did not start; if this machine is very busy, try again later. Ray says: {error}"
            ) from None
    return ray


def _join(address: str) -> Any:
    import ray

    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(
            f"cannot join Ray at {address}; give its head's HOST:PORT, or local. Ray says: {error}"
        ) from None
    return ray


class _Model:
    """Runs in a worker's process."""

    def __init__(self, make_writer: Callable[[], Writer], together: int | None) -> None:
        self._writer = make_writer()
        self._together = together

    def ready(self) -> None:
        pass

    def answer(self, requests: list[Request]) -> list[Outcome] | KeywrightError:
        try:
            outcomes = self._writer.run_many(requests, self._together)
            return [_portable(outcome) if isinstance(outcome, KeywrightError) else outcome for outcome in outcomes]
        except KeywrightError as error:
            return _portable(error)


def _portable(error: KeywrightError) -> KeywrightError:
    """Not every error can be built again from its message."""
    return (InputError if isinstance(error, InputError) else ModelError)(str(error))


class _RayWorker:
    def __init__(self, ray: Any, actor: Any) -> None:
        self._ray = ray
        self._actor = actor

    def start(self) -> Future[Any]:
        return self._actor.ready.remote().future()

    def submit(self, requests: list[Request]) -> Future[Any]:
        return self._actor.answer.remote(requests).future()

    def result(self, future: Future[Any]) -> Any:
        try:
            value = future.result()
        except self._ray.exceptions.RayError as error:
            self._ray.kill(self._actor)
            raise WorkerLostError(str(error)) from None
        if isinstance(value, KeywrightError):  # its model cannot be loaded
            raise value
        return value
