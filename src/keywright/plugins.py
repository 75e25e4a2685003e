"""The parts that `papers/` adds to the product. Each is imported only when it is asked for by name."""

from pkgutil import resolve_name
from typing import Any, Literal

Kind = Literal["method", "model type", "recipe"]

PLUGINS: dict[Kind, dict[str, str]] = {
    "method": {"pplm": "keywright.papers.pplm.method"},
    "model type": {"keywright_bilstm": "keywright.papers.bilstm"},  # importing it registers it with transformers
    "recipe": {"seq2seq": "keywright.papers.seq2seq:Seq2SeqRecipe"},
}


def find(kind: Kind, name: str | None) -> Any:
    """The module or class of this name, or None if it is no plugin's."""
    return resolve_name(PLUGINS[kind][name]) if name in PLUGINS[kind] else None
