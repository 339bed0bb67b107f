"""Keywords in the form that the native module takes."""

from collections.abc import Mapping
from typing import Any, Literal

from ._arrays import format_label

DecimalMark = Literal["point", "comma"] | None


def build_request(
    function: str, keywords: dict[str, Any], columns: Mapping[str, Any] | None, decimal: DecimalMark
) -> dict[str, Any]:
    return {
        "function": function,
        "keywords": keywords,
        "columns": format_items(columns),
        "decimal": decimal,
    }


def format_items(mapping: Mapping[Any, Any] | None) -> list[tuple[str, str]]:
    return [(format_label(key), format_label(value)) for key, value in (mapping or {}).items()]


def format_optional(label: object) -> str | None:
    return None if label is None else format_label(label)
