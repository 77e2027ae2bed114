"""The typed tree that the checker builds, the passes rewrite and the printers read.

Nodes are immutable. They refer to variables and functions by identity, never by name, so a pass
can move code without fear of capture; the final names are chosen just before printing.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.front.spans import NOWHERE, Span
from shadergen.front.types import Type

Scalar = bool | int | float
# A constant of any type, flattened to its scalars; matrices go column by column.
Value = tuple[Scalar, ...]


class Sampling(NamedTuple):
    filter: str = "linear"
    wrap: str = "repeat"
    srgb: bool = False

    @property
    def host_wrap(self) -> str:
        """The shader does its own mirroring, over a clamped texture."""
        return "repeat" if self.wrap == "repeat" else "clamp"


@dataclass(frozen=True, eq=False, slots=True)
class Variable:
    name: str
    type: Type
    # local, global, uniform, const; in, out or inout for parameters; input or output for varyings
    storage: str
    span: Span = NOWHERE
    constant: Value | None = None
    read_only: bool = False
    # Ours, not the user's: it gives way when two names collide.
    synthetic: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Callee:
    """What a call knows of a function."""

    name: str
    returns: Type
    types: tuple[Type, ...]
    directions: tuple[str, ...]
    span: Span = NOWHERE
    synthetic: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Expr:
    type: Type
    span: Span
    operands: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Literal(Expr):
    value: Scalar
    spelling: str = ""  # the digits as written, without a suffix


@dataclass(frozen=True, eq=False, slots=True)
class Name(Expr):
    variable: Variable


@dataclass(frozen=True, eq=False, slots=True)
class Unary(Expr):
    operator: str


@dataclass(frozen=True, eq=False, slots=True)
class Binary(Expr):
    operator: str


@dataclass(frozen=True, eq=False, slots=True)
class Assign(Expr):
    operator: str  # empty for plain assignment, "+" for +=


@dataclass(frozen=True, eq=False, slots=True)
class Increment(Expr):
    operator: str  # + or -
    postfix: bool


class Conditional(Expr):
    __slots__ = ()


class Comma(Expr):
    __slots__ = ()


class Construct(Expr):
    __slots__ = ()


class Index(Expr):
    __slots__ = ()


@dataclass(frozen=True, eq=False, slots=True)
class Swizzle(Expr):
    components: tuple[int, ...]
    alphabet: str = "xyzw"


@dataclass(frozen=True, eq=False, slots=True)
class Member(Expr):
    position: int


@dataclass(frozen=True, eq=False, slots=True)
class Call(Expr):
    callee: Callee


@dataclass(frozen=True, eq=False, slots=True)
class Builtin(Expr):
    name: str


@dataclass(frozen=True, eq=False, slots=True)
class Let(Expr):
    """Binds each variable to the operand in its position, and yields the last operand.

    No target has this; the sequencing pass turns it into declarations.
    """

    variables: tuple[Variable, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Comment:
    """A comment, or a blank line if it has no lines."""

    lines: tuple[str, ...]
    trailing: bool = False
    span: Span = NOWHERE


@dataclass(frozen=True, eq=False, slots=True)
class Declare:
    variable: Variable
    value: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Evaluate:
    value: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Jump:
    keyword: str  # return, break, continue or discard
    value: Expr | None = None
    span: Span = NOWHERE


@dataclass(frozen=True, eq=False, slots=True)
class Scope:
    body: Block


@dataclass(frozen=True, eq=False, slots=True)
class If:
    value: Expr
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True, eq=False, slots=True)
class Loop:
    keyword: str  # for, while or do
    start: Block
    value: Expr | None
    step: Block
    body: Block


class Case(NamedTuple):
    labels: tuple[int | None, ...]  # None is `default`
    body: Block


@dataclass(frozen=True, eq=False, slots=True)
class Switch:
    value: Expr
    cases: tuple[Case, ...]


Stmt = Comment | Declare | Evaluate | Jump | Scope | If | Loop | Switch
Block = tuple[Stmt, ...]


class Range(NamedTuple):
    low: float
    high: float
    step: float | None = None


@dataclass(frozen=True, slots=True)
class Parameter:
    """What a host knows of a uniform."""

    name: str  # as given to --set: `gain`, `light.colour`, `lights[0].colour`
    type: Type
    default: Value
    label: str = ""
    range: Range | None = None
    limit: Range | None = None
    color: bool = False
    sampling: Sampling | None = None
    # The field that a sampler reads unless it is set: as `@bake` names it, and its file if it is
    # not a built-in.
    bake: str = ""
    bake_path: Path | None = None
    # Set when the host feeds it from the size or the clock; see docs/targets.md.
    role: str = ""
    # Set when a target splits an array parameter, and this uniform is one element of it.
    element: int | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Global:
    variable: Variable
    value: Expr | None
    above: tuple[str, ...] = ()
    beside: str = ""
    # What `value` comes to, if it is a constant expression.
    known: Value | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Uniform:
    variable: Variable
    parameter: Parameter
    above: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Struct:
    type: Type
    span: Span = NOWHERE
    above: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Function:
    callee: Callee
    parameters: tuple[Variable, ...]
    body: Block
    above: tuple[str, ...] = ()
    # What has been worked out about it; see `traversal.remembered`. A changed copy starts afresh.
    facts: dict[object, Any] = field(default_factory=dict, init=False, repr=False)


Declaration = Global | Uniform | Struct | Function | Comment
Symbol = Variable | Callee | Type


@dataclass(frozen=True, eq=False, slots=True)
class Module:
    declarations: tuple[Declaration, ...]
    # What is used from outside: the entry point and then what its frame reads, or the exports.
    roots: tuple[Symbol, ...]
    is_library: bool = False
    # Uniforms that the entry point no longer reads, but takes as its last parameters.
    passed: tuple[Variable, ...] = ()

    @property
    def functions(self) -> list[Function]:
        return [item for item in self.declarations if isinstance(item, Function)]

    @property
    def uniforms(self) -> list[Uniform]:
        return [item for item in self.declarations if isinstance(item, Uniform)]

    @property
    def globals(self) -> list[Global]:
        return [item for item in self.declarations if isinstance(item, Global)]
