"""The typed tree that the checker builds, the transforms rewrite and the printers read.

Nodes are immutable. They refer to variables and functions by identity, never by name, so a
transform can move code without fear of capture; the final names are chosen just before printing.
"""

from __future__ import annotations

from dataclasses import field, replace
from typing import Any, NamedTuple

from shadergen.ir.immutable import node
from shadergen.ir.layout import Layout
from shadergen.ir.parameters import Parameter
from shadergen.ir.stage_values import StageValue
from shadergen.ir.types import Scalar, Type, Value
from shadergen.support.spans import NOWHERE, Span
from shadergen.support.stages import Stage

LOCAL_STORAGE = ("local", "in", "out", "inout")
# What a kernel's invocations have in common.
MEMORY_STORAGE = ("buffer", "shared", "image")
GLOBAL_STORAGE = ("global", "input", "output", *MEMORY_STORAGE)


@node
class Variable:
    name: str
    type: Type
    # local, global, uniform, const; in, out or inout for parameters; input or output for varyings;
    # and those of MEMORY_STORAGE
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
class Port:
    """A value that enters or leaves a stage: an attribute, a varying, an output or a built-in."""

    variable: Variable
    # What the source calls it, such as `color` or `gl_FragData[1]`.
    name: str
    # None stands for the host.
    written_by: Stage | None
    read_by: Stage | None
    location: int | None = None
    # Any of flat, noperspective, centroid and invariant. A block also has some for each member.
    qualifiers: frozenset[str] = frozenset()
    member_qualifiers: tuple[frozenset[str], ...] = ()
    builtin: StageValue | None = None
    # For an attribute: what a mesh feeds it, and which of the source's scalars it starts at.
    usual: str = ""
    start: int = 0
    # For an output that was widened to four components: its type in the source.
    declared: Type | None = None
    above: tuple[str, ...] = ()
    beside: str = ""

    @property
    def is_attribute(self) -> bool:
        return not (self.written_by or self.builtin)

    @property
    def is_varying(self) -> bool:
        return bool(self.written_by and self.read_by)

    @property
    def is_output(self) -> bool:
        return not (self.read_by or self.builtin)


@node
class Memory:
    """A kernel's buffer, image or shared variable. The variable's storage says which."""

    variable: Variable
    # What `--set` calls it: the name of a buffer's block, or an image's own.
    name: str
    binding: int | None = None
    # Any of readonly, writeonly, coherent, volatile and restrict.
    qualifiers: frozenset[str] = frozenset()
    format: str = ""
    # A buffer's layout. It stays as the source has it, even if the variable becomes plain words.
    layout: Layout | None = None
    packing: str = ""
    row_major: frozenset[int] = frozenset()
    # Whether the variable is the whole block, and not its only member.
    is_block: bool = False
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
    # What `@antialias` says of it or of its file, if anything.
    antialias: bool | None = None
    # How many coordinates its first parameters hold, if it is marked `@grid`.
    grid_axes: int = 0
    # The function that it samples, if it fills a grid in a CPU twin.
    samples: Callee | None = None
    # Whether it only hands a host's values to a function of scalars, in a CPU twin.
    is_facade: bool = False
    # The function that also gives its gradient, if it is marked `@gradient`.
    gradient: Callee | None = None
    # The function whose gradient it is to give. Until then, its body only calls that.
    differentiates: Callee | None = None
    # The stage whose wrapper calls it, if it is an entry point.
    stage: Stage | None = None
    # A kernel's entry point also states the size of its workgroups.
    workgroup_size: tuple[int, ...] = ()
    # What has been worked out about it; see `traversal.remembered`. A changed copy starts afresh.
    facts: dict[object, Any] = field(default_factory=dict, init=False, repr=False)


Declaration = Global | Uniform | Port | Memory | Struct | Function | Comment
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

    @property
    def ports(self) -> list[Port]:
        return [item for item in self.declarations if isinstance(item, Port)]

    def built_in(self, value: StageValue) -> Variable:
        return next(port.variable for port in self.ports if port.builtin is value)

    def ports_of(self, stage: Stage) -> list[Port]:
        return [port for port in self.ports if stage in (port.written_by, port.read_by)]

    @property
    def memories(self) -> list[Memory]:
        return [item for item in self.declarations if isinstance(item, Memory)]

    def adding(self, *added: Declaration) -> Module:
        return replace(self, declarations=(*self.declarations, *added)) if added else self
