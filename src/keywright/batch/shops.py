"""What Shopify's and WooCommerce's exports mean, and what a table's columns are likely to be for."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from keywright.batch.slots import slot_for
from keywright.files.tables import column_key

# Columns by their `column_key`, the likeliest first.
_NAMES = ("title", "name", "product", "productname", "producttitle", "item", "itemname")
_DESCRIPTIONS = ("bodyhtml", "description", "productdescription", "shortdescription")
_DETAILS = ("facts", "details", "features", "specifications")
_KEYWORDS = ("keywords", "tags")
_HANDLES = ("handle", "urlhandle")
COMMON_COLUMNS = (*_NAMES, *_DESCRIPTIONS, *_DETAILS, *_KEYWORDS, *_HANDLES, "sku")

_REQUESTS: dict[str, dict[str, Any]] = {  # by the column that is filled
    "(seo|meta.*)?title|name": {"prompt": "Write a shop's title for {}.", "headline": True, "max_chars": 60},
    "(seo|meta.*)(description|desc)": {"prompt": "Describe {} for a search result.", "max_chars": 155},
    ".*": {"prompt": "Describe {} for an online shop."},
}


def is_shop(keys: Collection[str]) -> bool:
    return is_woocommerce(keys) or ("title" in keys and any(handle in keys for handle in _HANDLES))


def is_woocommerce(keys: Collection[str]) -> bool:
    marks = ("isfeatured", "visibilityincatalog", "shortdescription", "regularprice", "instock")
    return "name" in keys and any(mark in keys for mark in marks)


def with_line_breaks(cell: str) -> str:
    r"""WooCommerce writes a line break as \n, and those two characters as \\n."""
    return re.sub(r"(\\)?\\n", lambda found: r"\n" if found[1] else "\n", cell)


def is_bare_variant(keys: Collection[str], cell: Callable[[str], str]) -> bool:
    """Whether a row is only another size, colour or picture of a product. `cell` reads it by a column's key."""
    if is_woocommerce(keys):
        is_variant = "type" in keys and "variation" in cell("type")
    else:
        is_variant = is_shop(keys) and not cell("title")
    return is_variant and not any(cell(key) for key in _DESCRIPTIONS if key in keys)


def name_column(columns: Sequence[str]) -> str | None:
    return next(iter(_among(columns, _NAMES)), None)


def description_column(columns: Sequence[str]) -> str | None:
    return next(iter(_among(columns, _DESCRIPTIONS)), None)


def keywords_column(columns: Sequence[str]) -> str | None:
    return next(iter(_among(columns, _KEYWORDS)), None)


def fact_columns(columns: Sequence[str]) -> list[str]:
    """A name alone counts only in a shop, where nothing may be invented."""
    details = _among(columns, (*_DESCRIPTIONS, *_DETAILS))
    return [*_among(columns, _NAMES)[:1], *details] if details or is_shop(list(map(column_key, columns))) else []


def facts_from(columns: Sequence[str]) -> str:
    """Facts with a slot for each column. A cell such as 180 means nothing without its column's name."""
    speaking = _among(columns, (*_NAMES, *_DESCRIPTIONS, *_DETAILS))
    return "\n".join(("" if name in speaking else f"{_label(name)}: ") + slot_for(name) for name in columns)


def likely_request(columns: Sequence[str], into: str) -> dict[str, Any]:
    """The prompt and limits that suit a column to be filled."""
    request = next(request for pattern, request in _REQUESTS.items() if re.fullmatch(pattern, column_key(into)))
    name = name_column(columns)
    return request | {"prompt": request["prompt"].format(slot_for(name) if name else "this")}


def _label(name: str) -> str:
    """Without the marks that would part it from its cell."""
    return " ".join(re.sub(r"[,;.!?](?=\s|$)|[{}]", "", name).split())


def _among(columns: Sequence[str], keys: Sequence[str]) -> list[str]:
    return [name for key in keys for name in columns if column_key(name) == key]
