"""Writing a kernel in Python. Its function is run once, on stand-ins that write each operation down in LLVM's language.

A Python `for` or `if` therefore shapes the code, while `loop` and `when` are the kernel's own.
"""

import contextlib
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Trace:
    lines: list[str] = field(default_factory=list)
    stack: list[str] = field(default_factory=list)  # room for variables, which must come first
    declarations: dict[str, str] = field(default_factory=dict)


current: ContextVar[Trace] = ContextVar("trace")


@dataclass(frozen=True)
class Value:
    """A number, or a vector of them. In arithmetic, a number stands for itself in every lane."""

    name: str
    kind: str  # "float", or an integer such as "i32"
    lanes: int = 1

    @property
    def type(self) -> str:
        return self.kind if self.lanes == 1 else f"<{self.lanes} x {self.kind}>"

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __add__(self, other: "Number") -> "Value":
        return self.apply("add", "fadd contract", other)

    def __sub__(self, other: "Number") -> "Value":
        return self.apply("sub", "fsub contract", other)

    def __mul__(self, other: "Number") -> "Value":
        return self.apply("mul", "fmul contract", other)

    def __truediv__(self, other: "Number") -> "Value":
        return self.apply("sdiv", "fdiv", other)

    def __mod__(self, other: "Number") -> "Value":
        return self.apply("srem", "frem", other)

    def __lt__(self, other: "Number") -> "Value":
        return self.apply("icmp slt", "fcmp olt", other, "i1")

    def equals(self, other: "Number") -> "Value":
        return self.apply("icmp eq", "fcmp oeq", other, "i1")

    def at_least(self, other: "Number") -> "Value":
        return (self < other).choose(self.like(other), self)

    def at_most(self, other: "Number") -> "Value":
        return (self < other).choose(self, other)

    def choose(self, if_true: "Value", if_false: "Number") -> "Value":
        return emit(f"select {self}, {if_true}, {if_true.like(if_false)}", if_true.kind, if_true.lanes)

    def apply(self, for_integers: str, for_floats: str, other: "Number", kind: str | None = None) -> "Value":
        operation = for_floats if self.kind == "float" else for_integers
        return emit(f"{operation} {self}, {self.like(other).name}", kind or self.kind, self.lanes)

    def like(self, other: "Number") -> "Value":
        if not isinstance(other, Value):
            return constant(other, self.kind, self.lanes)
        return other if other.lanes == self.lanes else other.pick([0] * self.lanes)

    def cast(self, operation: str, kind: str, lanes: int | None = None) -> "Value":
        result = Value("", kind, lanes or self.lanes)
        return emit(f"{operation} {self} to {result.type}", kind, result.lanes)

    def pick(self, lanes: Iterable[int], following: "Value | None" = None) -> "Value":
        """These lanes, counting on through the `following` vector."""
        order = constant(list(lanes), "i32")
        if self.lanes == 1:
            vector = f"<1 x {self.kind}>"
            alone = emit(f"bitcast {self} to {vector}", self.kind).name
            return emit(f"shufflevector {vector} {alone}, {vector} poison, {order}", self.kind, order.lanes)
        if order.lanes == 1:
            return emit(f"extractelement {self}, {order}", self.kind)
        return emit(f"shufflevector {self}, {following or self}, {order}", self.kind, order.lanes)

    def folded(self, combine: Callable[["Value", "Value"], "Value"]) -> "Value":
        """All the lanes as one."""
        if not (half := self.lanes // 2):
            return self
        return combine(self.pick(range(half)), self.pick(range(half, self.lanes))).folded(combine)


Number = Value | int | float


@dataclass(frozen=True)
class Pointer:
    address: Value
    kind: str

    def __add__(self, offset: Value | int) -> "Pointer":
        return Pointer(emit(f"getelementptr {self.kind}, {self.address}, {_index(offset)}", "ptr"), self.kind)

    def load(self, lanes: int = 1) -> Value:
        return emit(f"load {Value('', self.kind, lanes).type}, {self.address}, align 1", self.kind, lanes)

    def store(self, value: Value) -> None:
        write(f"store {value}, {self.address}, align 1")

    def prefetch(self) -> None:
        call("llvm.prefetch.p0", None, self.address, *(constant(flag, "i32") for flag in (0, 3, 1)))


class Variable:
    """A value that changes from one turn of a `loop` to the next."""

    def __init__(self, first: Value) -> None:
        self._place, self._lanes = scratch(first.kind, 1, first.type), first.lanes
        self.value = first

    @property
    def value(self) -> Value:
        return self._place.load(self._lanes)

    @value.setter
    def value(self, value: Value) -> None:
        self._place.store(value)


def constant(numbers: float | Sequence[float], kind: str, lanes: int = 1) -> Value:
    def spelled(number: float) -> str:
        if kind != "float":
            return str(number)
        return "0x" + struct.pack(">d", *struct.unpack("f", struct.pack("f", number))).hex()

    each = numbers if isinstance(numbers, Sequence) else [numbers] * lanes
    if len(set(each)) == 1:
        return Value(spelled(each[0]) if len(each) == 1 else f"splat ({kind} {spelled(each[0])})", kind, len(each))
    return Value(f"<{', '.join(f'{kind} {spelled(number)}' for number in each)}>", kind, len(each))


def pointer(address: Value, kind: str) -> Pointer:
    return Pointer(address.cast("inttoptr", "ptr"), kind)


def scratch(kind: str, count: int, each: str | None = None) -> Pointer:
    stack = current.get().stack
    stack.append(f"%s{len(stack)} = alloca {each or kind}, i64 {count}, align 64")
    return Pointer(Value(f"%s{len(stack) - 1}", "ptr"), kind)


def call(name: str, like: Value | None, *arguments: Value) -> Any:
    """One of LLVM's own functions, which returns a value `like` this one."""
    returns = like.type if like else "void"
    current.get().declarations[name] = f"declare {returns} @{name}({', '.join(own.type for own in arguments)})"
    text = f"call {returns} @{name}({', '.join(map(str, arguments))})"
    return emit(text, like.kind, like.lanes) if like else write(text)


def loop(stop: Value | int, step: Value | int = 1, start: Value | int = 0) -> Iterator[Value]:
    counter = Variable(_index(start))
    again = label()
    with when(counter.value < stop, then=again):
        yield counter.value
        counter.value += step


def label() -> str:
    """A place to come back to."""
    name = f"again{len(current.get().lines)}"
    write(f"br label %{name}\n{name}:")
    return name


@contextlib.contextmanager
def when(condition: Value, then: str | None = None) -> Iterator[None]:
    number = len(current.get().lines)
    write(f"br {condition}, label %yes{number}, label %after{number}\nyes{number}:")
    yield
    write(f"br label %{then or f'after{number}'}\nafter{number}:")


def emit(text: str, kind: str, lanes: int = 1) -> Value:
    name = f"%v{len(current.get().lines)}"
    write(f"{name} = {text}")
    return Value(name, kind, lanes)


def write(line: str) -> None:
    current.get().lines.append(line)


def _index(number: Value | int) -> Value:
    return number if isinstance(number, Value) else constant(number, "i64")
