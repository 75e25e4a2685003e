"""Stopping a call midway, and letting threads take turns at a model."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from keywright.errors import InputError, TimeLimitError

_LOOK_SECONDS = 0.05  # how often a thread that waits for its turn looks whether to stop

Value = TypeVar("Value")

_reasons: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("reasons to stop", default=())
_turn: ContextVar["_Turn | None"] = ContextVar("turn", default=None)


class _Stopped(BaseException):
    """No `Exception`, so that nothing on its way out takes it for a failed step and tries another."""


def checkpoint() -> None:
    """Long work calls this wherever it could stop without harm."""
    if any(is_due() for is_due in _reasons.get()):
        raise _Stopped


def stopping_when(is_due: Callable[[], bool]) -> contextlib.AbstractContextManager[None]:
    return _setting(_reasons, (*_reasons.get(), is_due))


def unstoppable() -> contextlib.AbstractContextManager[None]:
    return _setting(_reasons, ())


def checked_limit(seconds: Any) -> float | None:
    if seconds is not None and (isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds > 0):
        raise InputError(f"time_limit must be a number of seconds above 0, not {seconds!r}")
    return seconds


@contextlib.contextmanager
def within(seconds: float | None) -> Iterator[None]:
    deadline = time.monotonic() + (limit := checked_limit(seconds) or math.inf)
    try:
        with stopping_when(lambda: time.monotonic() >= deadline):
            yield
    except _Stopped:
        if time.monotonic() < deadline:
            raise
        raise TimeLimitError(limit) from None


class _Turn:
    def __init__(self, lock: "threading.RLock") -> None:
        self._lock, self._is_held = lock, False

    def take(self) -> None:
        while not self._is_held:
            checkpoint()
            self._is_held = self._lock.acquire(timeout=_LOOK_SECONDS)

    def give_up(self) -> None:
        if self._is_held:
            self._is_held = False
            self._lock.release()


@contextlib.contextmanager
def taking_turn(lock: "threading.RLock") -> Iterator[None]:
    turn = _Turn(lock)
    try:
        turn.take()
        with _setting(_turn, turn):
            yield
    finally:
        turn.give_up()


@contextlib.contextmanager
def stepping_aside() -> Iterator[None]:
    """Let other threads have their turns while this one only waits."""
    if turn := _turn.get():
        turn.give_up()
    yield
    if turn:
        turn.take()


@contextlib.contextmanager
def _setting(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
