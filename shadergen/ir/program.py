"""A checked source, ready to be lowered for any target."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from shadergen.ir.interface import Entry, Interface, Output
from shadergen.ir.parameters import Parameter
from shadergen.ir.tree import Callee, Module, Stmt, Variable
from shadergen.support.contents import NOTHING, Content
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.sizes import Size
from shadergen.support.spans import SourceFile
from shadergen.support.stages import FRAGMENT

OptionValue = bool | int | float | str
# The texels along each side of the block that one invocation bakes on a software driver.
BLOCK_SIDE = 4


class Option(NamedTuple):
    """A compile-time option that a template declared."""

    default: OptionValue
    choices: tuple[OptionValue, ...]


class Checkpoint(NamedTuple):
    """A variable, after one statement, that can be drawn in place of the result."""

    name: str
    statement: Stmt
    variable: Variable


@dataclass(frozen=True, eq=False)
class Program:
    name: str
    path: Path
    # The source itself, apart from what it includes.
    file: SourceFile
    module: Module
    interface: Interface
    options: Mapping[str, Option]
    warnings: tuple[Diagnostic, ...]
    # The comment at the top of the source.
    header: tuple[str, ...]
    checkpoints: tuple[Checkpoint, ...]
    # For each function with `@block`, the one that computes a whole block of its results at once.
    block_functions: Mapping[Callee, Callee]
    # A global that holds the chosen checkpoint's value.
    shown: Variable | None = None
    # None unless the user has chosen it.
    block_side: int | None = None
    # What is drawn before it in each frame, in order.
    passes: "tuple[Program, ...]" = ()
    # The names that its conditionals asked about and found undefined, which a host might define.
    undefined_macros: frozenset[str] = frozenset()

    @property
    def entry(self) -> Entry:
        """A kernel's entry point, or else the one that computes a pixel or a texel."""
        return self.interface.entry(FRAGMENT) or self.interface.stages[0]

    @property
    def output(self) -> Output:
        assert self.interface.output
        return self.interface.output

    @property
    def kind(self) -> str:
        return self.interface.kind

    @property
    def size(self) -> Size:
        return self.interface.size

    @property
    def dimensions(self) -> int:
        return len(self.size)

    @property
    def format(self) -> str:
        return self.output.format if self.can_run else "rgba32f"

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.interface.parameters

    @property
    def screens(self) -> list[Parameter]:
        """Its samplers with `@screen` or `@depth`."""
        return [each for each in self.parameters.values() if each.sampling and each.sampling.screen]

    @property
    def can_run(self) -> bool:
        return self.interface.output is not None

    @property
    def content(self) -> Content:
        return self.output.content if self.can_run else NOTHING

    @property
    def is_state(self) -> bool:
        return self.can_run and self.output.is_state

    @property
    def is_raw(self) -> bool:
        return self.can_run and self.output.is_raw

    def viewed(self, view: str) -> "Program":
        """Return this material with another `Surface.view`; other programs are unchanged."""
        if (surface := self.interface.surface) is None:
            return self
        return replace(self, interface=replace(self.interface, surface=replace(surface, view=view)))

    @property
    def checkpoint_names(self) -> list[str]:
        return list(dict.fromkeys(checkpoint.name for checkpoint in self.checkpoints))
