"""Compiling kernels for the processor at hand, and running a list of them on all its cores.

A kernel's work comes in numbered tasks. Each thread takes the next that is free, so a slow one holds up little.
"""

import ctypes
import inspect
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Annotated, Any

import llvmlite.binding as llvm
import numpy as np
import psutil

from keywright.engines.int8.instructions import host_features
from keywright.engines.int8.tracing import (
    Pointer,
    Trace,
    Value,
    Variable,
    current,
    emit,
    label,
    loop,
    pointer,
    when,
    write,
)

Floats = Annotated[Pointer, "float"]
Bytes = Annotated[Pointer, "i8"]
Sums = Annotated[Pointer, "i32"]
Integers = Annotated[Pointer, "i64"]

_TAKEN, _DONE, _TASKS, _KERNEL, _ARGUMENTS, _STEP_SIZE = 0, 1, 2, 3, 4, 16  # the places in a step's record
_MOST_SPINS = 200_000  # while another thread ends its task; after so many, this one gives up its core for a moment
_compiling = threading.Lock()


class Program:
    def __init__(self) -> None:
        self._steps: list[int] = []
        self._blanks: dict[str, list[int]] = defaultdict(list)
        self._arrays: list[np.ndarray] = []  # kept alive

    def add(self, kernel: int, tasks: int | str, *arguments: np.ndarray | int | str) -> None:
        """A step, which begins when the one before it has ended. A string is a blank, which each run fills in."""
        for field in (0, 0, tasks, kernel, *arguments):
            if isinstance(field, str):
                self._blanks[field].append(len(self._steps))
            elif isinstance(field, np.ndarray):
                self._arrays.append(field)
            self._steps.append(0 if isinstance(field, str) else _number(field))
        self._steps += [0] * (_STEP_SIZE - _ARGUMENTS - len(arguments))

    def run(self, **blanks: np.ndarray | int) -> None:
        steps = self._table.copy()
        for name, places in self._blanks.items():
            steps[places] = _number(blanks[name])
        work = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)(compiled(_work))
        arguments = np.array([_number(steps), len(steps)], np.int64)

        def take_part() -> None:
            at = 0
            while (at := work(at, _number(arguments))) < len(steps):
                time.sleep(1e-5)

        with ThreadPoolExecutor(threads := thread_count()) as others:
            for _ in range(threads - 1):
                others.submit(take_part)
            take_part()

    @cached_property
    def _table(self) -> np.ndarray:
        return np.array(self._steps, np.int64)


def _number(argument: np.ndarray | int) -> int:
    return argument.ctypes.data if isinstance(argument, np.ndarray) else argument


def thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else _cores()


@cache
def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


@cache
def compiled(kernel: Callable[..., Value | None], **settings: Any) -> int:
    """The address of its machine code. A kernel takes a task's number, its step's arguments, and these settings."""
    current.set(trace := Trace())
    arguments: list[Value | Pointer] = []
    for number, parameter in enumerate(list(inspect.signature(kernel).parameters.values())[1:]):
        if parameter.name not in settings:
            value = (Pointer(Value("%arguments", "ptr"), "i64") + number).load()
            kinds = getattr(parameter.annotation, "__metadata__", None)
            arguments.append(pointer(value, *kinds) if kinds else value)
    result = kernel(Value("%task", "i64"), *arguments, **settings) or "i64 0"
    name = f"{kernel.__name__}{id(trace)}{time.monotonic_ns()}"
    head = f"define i64 @{name}(i64 %task, ptr %arguments) {{"
    with _compiling:
        module = llvm.parse_assembly(
            "\n".join([*trace.declarations.values(), head, *trace.stack, *trace.lines, f"ret {result}", "}"])
        )
        module.verify()
        machine, engine = _compiler()
        passes = llvm.create_new_function_pass_manager()
        passes.add_sroa_pass()  # puts variables in registers
        passes.run(module.get_function(name), llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        engine.add_module(module)
        engine.finalize_object()
        return engine.get_function_address(name)


@cache
def _compiler() -> tuple[Any, Any]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = host_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(llvm.get_host_cpu_name(), features, jit=True)
    return machine, llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


def _work(first: Value, steps: Integers, end: Value) -> Value:
    """One thread's part in the steps from `first` on. Returns the end, or the step at which it tired of waiting."""

    def count_up(counter: Pointer) -> Value:
        return emit(f"atomicrmw add {counter.address}, i64 1 acq_rel", "i64")

    for at in loop(end, _STEP_SIZE, first):
        step, spins = steps + at, Variable(at.like(0))
        tasks, kernel = (step + _TASKS).load(), pointer((step + _KERNEL).load(), "i8").address
        take = label()
        with when((task := count_up(step + _TAKEN)) < tasks, then=take):
            emit(f"call i64 {kernel.name}({task}, {(step + _ARGUMENTS).address})", "i64")
            count_up(step + _DONE)
        wait = label()
        with when(emit(f"load atomic i64, {(step + _DONE).address} acquire, align 8", "i64") < tasks, then=wait):
            spins.value += 1
            with when(spins.value.equals(_MOST_SPINS)):
                write(f"ret {at}\nnever:")
    return end
