"""Describe the sites of a traced shader: the places at which it notes a value."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from shadergen.front.named_includes import is_shared
from shadergen.front.snippets import SUPPORT
from shadergen.ir import nodes, tree
from shadergen.ir.tree import Callee, Expr, Variable
from shadergen.ir.types import Type
from shadergen.support.spans import NOWHERE, Span

# The built-in functions that give NaN or an infinity for some finite arguments.
_PARTIAL = frozenset(
    """sqrt inversesqrt log log2 pow exp exp2 asin acos atan tan sinh cosh tanh acosh atanh
    mod normalize smoothstep inverse""".split()
)


class Cell(NamedTuple):
    """What holds a value: a variable, a function's result or an operation's, or a part of one."""

    holder: Variable | Callee | Expr
    # The positions of the fields, elements and columns that lead to the part.
    part: tuple[int, ...] = ()

    def contains(self, other: "Cell") -> bool:
        return self.holder is other.holder and other.part[: len(self.part)] == self.part

    def overlaps(self, other: "Cell") -> bool:
        return self.contains(other) or other.contains(self)


class Scope(NamedTuple):
    """The function that a site or a call is in, and the user's loops around it, outermost first."""

    callee: Callee | None = None
    loops: tuple[Span, ...] = ()

    @property
    def span(self) -> Span:
        return self.callee.span if self.callee else NOWHERE

    @property
    def function(self) -> str:
        """Its name as the user wrote it, also in a copy such as its gradient."""
        is_written = self.span.text.isidentifier() and not self.span.definition
        return self.span.text if is_written or not self.callee else self.callee.name


class Caller(NamedTuple):
    span: Span
    scope: Scope


class Site(NamedTuple):
    span: Span
    scope: Scope
    # A scalar or a vector. Of any other value, a hidden site notes only the largest magnitudes.
    type: Type
    # Empty for a hidden site, which is noted only to follow a NaN back.
    name: str = ""
    cell: Cell | None = None
    # False if it sets only some part of its cell, which an index chooses.
    fills_cell: bool = True
    # What its value is computed from. The first is the one to explain, if the NaN starts here.
    sources: tuple[Expr, ...] = ()

    @property
    def is_ours(self) -> bool:
        """True in the code that joins the source to its stage, such as a material's lighting."""
        return not (is_users(self.span) or is_users(self.scope.span))


def is_users(span: Span) -> bool:
    path = span.file.path
    return not (span.file is NOWHERE.file or path.parent == SUPPORT or is_shared(path))


def is_library(callee: Callee) -> bool:
    path = callee.span.file.path
    return is_shared(path) or (path.parent == SUPPORT and path.suffix == ".glsl")


def is_risky(node: Expr, opaque: Collection[Callee]) -> bool:
    """True for an operation that has a site of its own, since a clamp might hide its NaN.

    A call of an `opaque` function, which has no sites inside, counts as one operation.
    """
    is_partial = isinstance(node, tree.Builtin) and node.name in _PARTIAL
    is_call = isinstance(node, tree.Call) and node.callee in opaque
    is_division = isinstance(node, tree.Binary) and node.operator == "/"
    return node.type.scalar == "float" and (is_partial or is_call or is_division)


def cell_of(place: Expr) -> tuple[Cell, bool] | None:
    """Return the smallest cell that surely holds `a.b[i]`, and whether that is all of the cell."""
    if isinstance(place, tree.Name):
        return Cell(place.variable), True
    is_part = isinstance(place, (tree.Member, tree.Index, tree.Swizzle))
    if not (is_part and (outer := cell_of(base := place.operands[0]))):
        return None
    cell, is_whole = outer
    chosen = place if isinstance(place, tree.Member) else place.operands[-1]
    if not is_whole or base.type.kind == "vector":
        return cell, False
    if isinstance(chosen, tree.Literal):
        return cell._replace(part=(*cell.part, int(chosen.value))), True
    if chosen is place and isinstance(place, tree.Member):
        return cell._replace(part=(*cell.part, place.position)), True
    return cell, False


def cells_read(node: Expr, opaque: Collection[Callee]) -> Iterator[Cell]:
    """Yield the cells that an expression's value comes from, without passing any other site."""
    if is_risky(node, opaque):
        yield Cell(node)
    elif isinstance(node, tree.Call) and node.callee not in opaque:
        yield Cell(node.callee)
    elif found := cell_of(node):
        yield found[0]
    else:
        operands = node.operands[-1:] if isinstance(node, (tree.Let, tree.Comma)) else node.operands
        for operand in operands[:1] if isinstance(node, tree.Assign) else operands:
            yield from cells_read(operand, opaque)


def leaves(value: Expr) -> Iterator[Expr]:
    """Yield each scalar and vector in a value."""
    if value.type.kind in ("scalar", "vector"):
        yield value
    else:
        yield from (leaf for part in nodes.parts(value) for leaf in leaves(part))


def spell_place(place: Expr) -> str:
    """Spell `a.b[i]` as the source does."""
    if isinstance(place, tree.Name):
        return place.variable.name
    base, *subscripts = place.operands
    if isinstance(place, tree.Member):
        return f"{spell_place(base)}.{base.type.fields[place.position].name}"
    (index,) = subscripts
    subscript = index.value if isinstance(index, tree.Literal) else index.span.text
    return f"{spell_place(base)}[{subscript}]"
