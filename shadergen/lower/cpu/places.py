"""Track where a value's scalars are stored, once every variable has been split into leaves.

A leaf is a scalar, or an array of scalars: `vec2 points[3]` has `pointsX[3]` and `pointsY[3]`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from shadergen.ir import nodes
from shadergen.ir.builtins import FROM_HOST, TO_HOST
from shadergen.ir.naming import joined
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import INT, Scalar, Type, Value, array


@cache
def _leaves(type_: Type) -> list[tuple[tuple[str, ...], Type]]:
    """The words that name each leaf, and its type."""
    if type_.kind == "scalar":
        return [((), type_)]
    if type_.kind == "array":
        inner = _leaves(type_.element)
        return [(words, array(leaf.base, leaf.size * type_.length)) for words, leaf in inner]
    names = [f.name for f in type_.fields] or ("xyzw" if type_.kind == "vector" else "0123")
    return [
        ((name, *words), leaf)
        for name, part in zip(names, type_.parts, strict=False)
        for words, leaf in _leaves(part)
    ]


def has_arrays(type_: Type) -> bool:
    return any(leaf.kind == "array" for _, leaf in _leaves(type_))


def _leaf_values(type_: Type, scalars: Iterator[Scalar]) -> list[list[Scalar]]:
    if type_.kind == "scalar":
        return [[next(scalars)]]
    parts = [_leaf_values(part, scalars) for part in type_.parts]
    if type_.kind != "array":
        return [leaf for part in parts for leaf in part]
    return [[n for piece in pieces for n in piece] for pieces in zip(*parts, strict=True)]


def leaf_values(type_: Type, value: Value) -> list[Value]:
    return list(map(tuple, _leaf_values(type_, iter(value))))


def split(variable: Variable) -> tuple[Variable, ...]:
    leaves, name = _leaves(variable.type), variable.name
    constants = leaf_values(variable.type, variable.constant) if variable.constant else None
    return tuple(
        replace(
            variable,
            name=joined(name, *words, like=name),
            type=leaf,
            constant=constants[n] if constants else None,
        )
        for n, (words, leaf) in enumerate(leaves)
    )


@dataclass(frozen=True)
class Place:
    """A variable, or a part of one."""

    type: Type
    leaves: tuple[Variable, ...] = ()
    # Its position among the elements of the arrays that it lies in.
    offset: Expr | None = None
    # In place of leaves: what the host keeps in one piece, such as a uniform.
    whole: Expr | None = None

    def part(self, position: int) -> "Place":
        if self.type.kind == "array":
            return self.element(nodes.literal(INT, position))
        type_ = self.type.parts[position]
        if self.whole:
            return Place(type_, whole=nodes.part(self.whole, position))
        start = sum(len(_leaves(part)) for part in self.type.parts[:position])
        return Place(type_, self.leaves[start : start + len(_leaves(type_))], self.offset)

    def element(self, index: Expr) -> "Place":
        if self.whole:
            return Place(self.type.element, whole=nodes.index(self.whole, index))
        if self.offset:
            passed = nodes.binary("*", self.offset, nodes.literal(INT, self.type.length))
            index = nodes.binary("+", passed, index)
        return Place(self.type.element, self.leaves, index)

    def scalars(self) -> list[Expr]:
        if self.type.kind != "scalar":
            return [each for n in range(len(self.type.parts)) for each in self.part(n).scalars()]
        if self.whole:
            return [nodes.builtin(FROM_HOST, self.type, self.whole)]
        leaf = nodes.name(self.leaves[0])
        return [nodes.index(leaf, self.offset) if self.offset else leaf]


def for_host(type_: Type, scalars: Sequence[Expr]) -> Expr:
    """Put scalars together as the vector, matrix or struct that the host sees."""
    remaining = iter(scalars)

    def leaf(part: Type) -> Expr | None:
        return nodes.builtin(TO_HOST, part, next(remaining)) if part.kind == "scalar" else None

    return nodes.assembled(type_, leaf)
