"""A table's cell as the value of a request field. What cannot be converted is left for `parse_request` to refuse."""

import json
import re
import unicodedata
from typing import Any

from keywright.errors import InputError
from keywright.files.word_lists import split_list
from keywright.rules.request import REQUEST_SCHEMA

# Excel saves a boolean in its own language.
_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "x", "1", "1.0", "wahr", "vrai", "verdadero", "vero", "waar"], True),
    **dict.fromkeys(["false", "no", "n", "0", "0.0", "falsch", "faux", "falso", "onwaar"], False),
}
_SPREADSHEET_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)")
_KEPT_COMMA = "\ue02c"  # stands for WooCommerce's \, while a list is split
_JSON_OBJECT = re.compile(r'\{\s*"[a-z_]+"\s*:')
_RANGE = re.compile(r"['\[(]?(\d{1,4})(?:\s*(?:[-–—−]|to|,\s)\s*(\d{1,4}))?[\])]?(?: words)?")
_DATE = re.compile(
    r"\d+([-/.])\d+\1\d+.*|\d+/\d+|\d+[-./ ]+[^\W\d]{3,4}\.?([-/ ]\d+)?|[^\W\d]{3,4}[-./ ]+\d+(, \d+)?|\d{5}"
)


def cell_value(field: str, cell: str) -> Any:
    refuse_error(field, cell)
    match REQUEST_SCHEMA[field].kind.json:
        case {"type": "array"}:
            return _items(field, cell)
        case {"items": {"minimum": _}}:
            return _range(field, _plain(cell))
        case {"enum": choices}:
            return {_plain(choice): choice for choice in choices}.get(_plain(cell), cell)
        case {"type": "boolean"}:
            return _BOOLEANS.get(_plain(cell), cell)
        case {"type": "integer" | "number" as kind}:
            return _number(field, _plain(cell), whole=kind == "integer")
    return cell.replace("\\,", ",")


def refuse_error(name: str, cell: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(cell):
        raise InputError(f"the {name} cell holds the spreadsheet's error {cell}; mend its formula")


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold()


def _items(field: str, cell: str) -> Any:
    if not (cell.startswith("[") and _JSON_OBJECT.search(cell)):
        return [item.replace(_KEPT_COMMA, ",") for item in split_list(cell.replace("\\,", _KEPT_COMMA))]
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        raise InputError(
            f"the {field} cell holds an object but is not JSON; mend it, or write it as violin, storm"
        ) from None


def _range(field: str, text: str) -> Any:
    if match := _RANGE.fullmatch(text):
        return "-".join(filter(None, match.groups()))
    if _DATE.fullmatch(text):
        raise InputError(
            f"{field} is {text!r}, which looks like a range that a spreadsheet has turned into a date; "
            "write it as 10 to 12, or format the column as text"
        )
    return _number(field, text, whole=True)


def _number(field: str, text: str, whole: bool) -> Any:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and (whole or "," in text):
        raise InputError(f"{field} is {text!r}, which may or may not mean thousands; write it without the separator")
    if match := re.fullmatch(r"(\d{1,20})(?:[.,]0+)?", text):
        return int(match[1])
    if not whole and re.fullmatch(r"\d*[.,]?\d+(e[-+]?\d+)?", text):
        return float(text.replace(",", "."))
    return text
