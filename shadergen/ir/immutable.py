"""The decorator for the nodes of both trees."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def node(class_: type[_Class]) -> type[_Class]:
    """Make a dataclass compared by identity. Only mypy freezes it, as frozen ones are slow."""
    return dataclass(eq=False, slots=True)(class_)
