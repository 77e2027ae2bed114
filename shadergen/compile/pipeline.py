"""Run passes in order, keeping what each one made."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from shadergen.ir.tree import Module

Pass = Callable[[Module], Module]


class Step(NamedTuple):
    name: str
    module: Module


def pass_name(lowering: Pass) -> str:
    return (lowering.func if isinstance(lowering, partial) else lowering).__name__


def run_passes(module: Module, passes: Iterable[Pass]) -> Iterator[Step]:
    """With $SHADERGEN_VERIFY set, each result is checked before it goes on."""
    for lowering in passes:
        module = lowering(module)
        if os.environ.get("SHADERGEN_VERIFY"):
            from shadergen.ir.verify import verify

            verify(module, f"after {pass_name(lowering)}")
        yield Step(pass_name(lowering), module)
