"""Composed values to typed settings, with faults named as the user would type them."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from gpr_lightning.errors import UserError

Checked = TypeVar("Checked")


def validated(kind: type[Checked], values: Any, prefix: str = "") -> Checked:
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(filter(None, [prefix, *_keys_in(values, fault["loc"])]))
            key += f".{fault['loc'][-1]}" if fault["type"] == "missing" else ""
            message = fault["msg"].removeprefix("Value error, ")
            faults.append(
                f"{key}={fault['input']!r}: {message}"
                if key and not isinstance(fault["input"], dict)
                else f"{key}: {message}".strip(" .:")
            )
        raise UserError("Invalid settings: " + "; ".join(faults)) from None


def _keys_in(values: Any, location: tuple[int | str, ...]) -> Iterator[str]:
    """The keys in a fault's location, without the tags of unions, such as "strip", that Pydantic adds."""
    for part in location:
        if isinstance(values, dict) and part in values:
            yield str(part)
            values = values[part]
