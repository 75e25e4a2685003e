"""Dataclasses whose fields are annotated with a `Spec`, to and from flat records.

A field that is itself such a dataclass is a group: its fields stand in the record beside the others.
"""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal, get_args

from keywright.errors import InputError
from keywright.rules.kinds import Kind, shown
from keywright.rules.text import capitalize

Section = Literal["rules", "writing", "pplm"]


@dataclass(frozen=True)
class Spec:
    """All that the parser, the flags, the columns and the API's description know of a field."""

    kind: Kind
    help: str
    section: Section | None = None  # of `--help`; without one, it is a flag only where a command asks for it
    metavar: str | None = None
    flags: tuple[str, ...] = ()  # if other than its name
    label: str | None = None  # in messages, if other than its name
    mistaken_for: str = ""  # names that people try for it, in lower case without separators
    slots: bool = False  # in a table, {name} in it stands for a column

    def flags_for(self, name: str) -> tuple[str, ...]:
        return self.flags or ("--" + name.replace("_", "-"),)

    @property
    def sentence(self) -> str:
        return f"For the method pplm, {self.help}." if self.section == "pplm" else f"{capitalize(self.help)}."

    @property
    def is_list(self) -> bool:
        return self.kind.json["type"] == "array"

    @property
    def is_text(self) -> bool:
        """Whether it holds words, and not a setting."""
        return self.kind.json["type"] in ("string", "array") or "maxLength" in self.kind.json


Schema = dict[str, Spec]


def schema_of(owner: Any) -> Schema:
    schema: Schema = {}
    for field in fields(owner):
        schema |= schema_of(field.type) if is_dataclass(field.type) else {field.name: get_args(field.type)[1]}
    return schema


def json_schema(schema: Schema, description: str, required: str) -> dict[str, Any]:
    properties = {name: spec.kind.json | {"description": spec.sentence} for name, spec in schema.items()}
    return {"type": "object", "description": description, "properties": properties, "required": [required]}


def from_values(owner: Any, values: Mapping[str, Any]) -> Any:
    """An instance, from values that have been checked."""
    groups = {field.name: from_values(field.type, values) for field in fields(owner) if is_dataclass(field.type)}
    return owner(**groups, **{field.name: values[field.name] for field in fields(owner) if field.name in values})


def to_record(item: Any) -> Any:
    """As JSON holds it, without the fields that are at their defaults."""
    if isinstance(item, tuple):
        return list(map(to_record, item))
    if not is_dataclass(item):
        return item
    record: dict[str, Any] = {}
    for field in fields(item):
        if (value := getattr(item, field.name)) != field.default:
            record |= to_record(value) if is_dataclass(value) else {field.name: to_record(value)}
    return record


def mistaken_names(schema: Schema) -> dict[str, str]:
    return {mistake: name for name, spec in schema.items() for mistake in spec.mistaken_for.split()}


def reject_unknown(record: Mapping[str, Any], schema: Schema, owner: str) -> None:
    for name in record:
        if name not in schema:
            typed = str(name)[:100].lower()
            meant = mistaken_names(schema).get(typed.replace("_", ""), typed)
            nearest = difflib.get_close_matches(meant, schema, n=1, cutoff=0)[0]
            raise InputError(
                f'unknown {owner} field {shown(name)}; did you mean "{nearest}"? The fields are {", ".join(schema)}'
            )
