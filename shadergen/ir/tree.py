"""The typed tree that the checker builds, the transforms rewrite and the printers read.

Nodes are immutable. They refer to variables and functions by identity, never by name, so a
transform can move code without fear of capture; the final names are chosen just before printing.
"""

from __future__ import annotations

from dataclasses import field, replace
from typing import Any, NamedTuple

from shadergen.ir.immutable import node
from shadergen.ir.parameters import Parameter
from shadergen.ir.types import Scalar, Type, Value
from shadergen.support.spans import NOWHERE, Span
from shadergen.support.stages import Stage

LOCAL_STORAGE = ("local", "in", "out", "inout")
GLOBAL_STORAGE = ("global", "input", "output")


@node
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


@node
class Callee:
    """What a call knows of a function."""

    name: str
    returns: Type
    types: tuple[Type, ...]
    directions: tuple[str, ...]
    span: Span = NOWHERE
    synthetic: bool = False


@node
class Expr:
    type: Type
    span: Span
    operands: tuple[Expr, ...]


@node
class Literal(Expr):
    value: Scalar
    spelling: str = ""  # the digits as written, without a suffix


@node
class Name(Expr):
    variable: Variable


@node
class Unary(Expr):
    operator: str


@node
class Binary(Expr):
    operator: str


@node
class Assign(Expr):
    operator: str  # empty for plain assignment, "+" for +=


@node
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


@node
class Swizzle(Expr):
    components: tuple[int, ...]
    alphabet: str = "xyzw"


@node
class Member(Expr):
    position: int


@node
class Call(Expr):
    callee: Callee


@node
class Builtin(Expr):
    name: str


@node
class Let(Expr):
    """Binds each variable to the operand in its position, and yields the last operand.

    No target has this; `sequencing.py` turns it into declarations.
    """

    variables: tuple[Variable, ...]


@node
class Comment:
    """A comment, or a blank line if it has no lines."""

    lines: tuple[str, ...]
    trailing: bool = False
    span: Span = NOWHERE


@node
class Declare:
    variable: Variable
    value: Expr | None


@node
class Evaluate:
    value: Expr


@node
class Jump:
    keyword: str  # return, break, continue or discard
    value: Expr | None = None
    span: Span = NOWHERE


@node
class Scope:
    body: Block


@node
class If:
    value: Expr
    body: Block
    otherwise: Block = ()


@node
class Loop:
    keyword: str  # for, while or do
    start: Block
    value: Expr | None
    step: Block
    body: Block
    span: Span = NOWHERE


class Case(NamedTuple):
    labels: tuple[int | None, ...]  # None is `default`
    body: Block


@node
class Switch:
    value: Expr
    cases: tuple[Case, ...]


Stmt = Comment | Declare | Evaluate | Jump | Scope | If | Loop | Switch
Block = tuple[Stmt, ...]


@node
class Global:
    variable: Variable
    value: Expr | None
    above: tuple[str, ...] = ()
    beside: str = ""
    # What `value` comes to, if it is a constant expression.
    known: Value | None = None


@node
class Uniform:
    variable: Variable
    parameter: Parameter
    above: tuple[str, ...] = ()


@node
class Struct:
    type: Type
    span: Span = NOWHERE
    above: tuple[str, ...] = ()


@node
class Function:
    callee: Callee
    parameters: tuple[Variable, ...]
    body: Block
    above: tuple[str, ...] = ()
    # A bound on its loops that the author states, where none can be derived.
    iterations: int | None = None
    # Whether it is marked `@internal`.
    is_internal: bool = False
    # Whether it only hands a host's values to a function of scalars, in a CPU twin.
    is_facade: bool = False
    # The function that also gives its gradient, if it is marked `@gradient`.
    gradient: Callee | None = None
    # The function whose gradient it is to give. Until then, its body only calls that.
    differentiates: Callee | None = None
    # The stage whose wrapper calls it, if it is an entry point.
    stage: Stage | None = None
    # What has been worked out about it; see `traversal.remembered`. A changed copy starts afresh.
    facts: dict[object, Any] = field(default_factory=dict, init=False, repr=False)


Declaration = Global | Uniform | Struct | Function | Comment
Symbol = Variable | Callee | Type


@node
class Module:
    declarations: tuple[Declaration, ...]
    # What is used from outside: the entry points and what their wrapper reads, or the exports.
    roots: tuple[Symbol, ...]
    is_library: bool = False
    # Uniforms that the entry point no longer reads, but takes as its last parameters.
    passed: tuple[Variable, ...] = ()
    # Functions that the wrapper defines.
    external: tuple[Callee, ...] = ()

    @property
    def functions(self) -> list[Function]:
        return [item for item in self.declarations if isinstance(item, Function)]

    @property
    def by_callee(self) -> dict[Callee, Function]:
        return {function.callee: function for function in self.functions}

    @property
    def entries(self) -> dict[Stage, Callee]:
        return {function.stage: function.callee for function in self.functions if function.stage}

    @property
    def uniforms(self) -> list[Uniform]:
        return [item for item in self.declarations if isinstance(item, Uniform)]

    @property
    def textures(self) -> list[Uniform]:
        return [uniform for uniform in self.uniforms if uniform.parameter.sampling]

    @property
    def value_uniforms(self) -> list[Uniform]:
        return [uniform for uniform in self.uniforms if not uniform.parameter.sampling]

    @property
    def globals(self) -> list[Global]:
        return [item for item in self.declarations if isinstance(item, Global)]

    def adding(self, *added: Declaration) -> Module:
        return replace(self, declarations=(*self.declarations, *added)) if added else self
