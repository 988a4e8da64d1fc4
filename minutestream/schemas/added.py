"""A field that was added to an input after its release."""

from dataclasses import field, fields
from typing import Any, TypeVar

Value = TypeVar("Value")


def added(default: Value) -> Value:
    return field(default=default, metadata={"added": True})


def content_of(body: Any) -> dict[str, Any]:
    """The fields, less added ones that have their default. An input's id rests on this, and so survives an upgrade."""
    kept = (each for each in fields(body) if not (each.metadata and getattr(body, each.name) == each.default))
    return {each.name: getattr(body, each.name) for each in kept}
