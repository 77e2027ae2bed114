"""The syntax tree: the parser's output, with no names resolved and no types."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from shadergen.front.lexer import Token
from shadergen.support.spans import Span


class Remark(NamedTuple):
    """One line of a comment, as it would stand after `//`. The span is the whole comment's."""

    text: str
    span: Span


def remarks(comment: Token) -> tuple[Remark, ...]:
    """Split a comment into its lines, as they would stand after `//`."""
    text, span = comment.text, comment.span
    if text.startswith("//"):
        return (Remark(text[2:].rstrip(), span),)
    first, *rest = (line.rstrip() for line in text[2:-2].strip("*").split("\n"))
    if all(line.lstrip().startswith("*") for line in rest if line):
        rest = [line.lstrip()[1:] for line in rest]
    body = "\n".join([first.strip(), textwrap.dedent("\n".join(rest))]).strip("\n")
    return tuple(Remark(f" {line}".rstrip(), span) for line in body.split("\n"))


class Number(NamedTuple):
    span: Span
    text: str
    alias: str


class Name(NamedTuple):
    span: Span
    text: str


class Unary(NamedTuple):
    span: Span
    operator: str
    operand: Expr
    postfix: bool = False


class Chain(NamedTuple):
    """Binary operators applied from the left. Kept flat, since sums can be very long."""

    span: Span
    first: Expr
    rest: list[tuple[str, Expr]]


class Assign(NamedTuple):
    span: Span
    operator: str
    target: Expr
    value: Expr


class Conditional(NamedTuple):
    span: Span
    condition: Expr
    yes: Expr
    no: Expr


class Comma(NamedTuple):
    span: Span
    items: list[Expr]


class Call(NamedTuple):
    span: Span
    callee: Expr
    arguments: list[Expr]


class Member(NamedTuple):
    span: Span
    base: Expr
    name: Token


class Index(NamedTuple):
    span: Span
    base: Expr
    subscript: Expr | None


class Braces(NamedTuple):
    """An initialiser list."""

    span: Span
    items: list[Expr]


Expr = Number | Name | Unary | Chain | Assign | Conditional | Comma | Call | Member | Index | Braces


class TypeName(NamedTuple):
    span: Span
    name: str
    sizes: list[Expr | None]
    # Present when this is a struct's definition.
    fields: list[Variables] | None = None


class Declarator(NamedTuple):
    span: Span
    name: str
    sizes: list[Expr | None]
    value: Expr | None = None


class Qualifiers(frozenset[str]):
    """The words before a type. A layout qualifier is spelt "layout(location)"."""

    # The value of each layout qualifier that has one, by its plain name.
    numbers: Mapping[str, Expr] = {}


class Variables(NamedTuple):
    span: Span
    qualifiers: Qualifiers
    type: TypeName
    declarators: list[Declarator]
    # Filled in for globals and fields; within a function, comments are statements.
    above: tuple[Remark, ...] = ()
    beside: tuple[Remark, ...] = ()


class Trivia(NamedTuple):
    """A comment, or a blank line if it has no lines."""

    span: Span
    lines: tuple[Remark, ...]
    trailing: bool = False


class Block(NamedTuple):
    span: Span
    statements: list[Stmt]


class Evaluate(NamedTuple):
    span: Span
    expression: Expr


class If(NamedTuple):
    span: Span
    # The `if` and each `else if`. Kept flat, since such chains can be very long.
    arms: list[tuple[Expr, Block]]
    otherwise: Block | None


class Loop(NamedTuple):
    span: Span
    keyword: str
    start: Variables | Evaluate | None
    condition: Variables | Expr | None
    step: Expr | None
    body: Block


class Switch(NamedTuple):
    span: Span
    selector: Expr
    body: Block


class Label(NamedTuple):
    span: Span
    value: Expr | None


class Jump(NamedTuple):
    span: Span
    keyword: str
    value: Expr | None


class Broken(NamedTuple):
    """The code that was skipped after a syntax error."""

    span: Span
    # The names that it seems to declare, and those that it might.
    declared: list[str]
    mentioned: list[str]
    # The blocks in it that could still be parsed.
    blocks: list[Block]


Stmt = Broken | Variables | Trivia | Block | Evaluate | If | Loop | Switch | Label | Jump


class Deferred(NamedTuple):
    """A function of the noise library that has not been parsed; see `deferring.py`."""

    span: Span


class Function(NamedTuple):
    span: Span
    returns: TypeName
    name: str
    parameters: list[Variables]
    body: Block | Deferred | None
    above: tuple[Remark, ...] = ()
    qualifiers: frozenset[str] = frozenset()


class InterfaceBlock(NamedTuple):
    """A block of uniforms, inputs or outputs, or a buffer."""

    span: Span
    qualifiers: Qualifiers
    name: str
    members: list[Variables]
    instance: Declarator | None
    above: tuple[Remark, ...] = ()


class Defaults(NamedTuple):
    """Qualifiers that stand alone, such as `layout(local_size_x = 64) in;`."""

    span: Span
    qualifiers: Qualifiers


# An Evaluate here lists the outputs that `invariant` names, and a Token is a `glslify.edge`.
Declaration = (
    Evaluate | InterfaceBlock | Defaults | Variables | Function | Deferred | Token | Broken | Trivia
)
