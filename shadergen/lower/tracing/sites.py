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


# The positions of the fields, elements and columns that lead to a part of a value.
Steps = tuple[int, ...]


class Cell(NamedTuple):
    """What holds a value: a variable, a function's result or an operation's, or a part of one."""

    holder: Variable | Callee | Expr
    part: Steps = ()

    def inner(self, steps: Steps) -> "Cell":
        return Cell(self.holder, self.part + steps)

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
    # Which part of a struct, an array or a matrix it notes.
    part: Steps = ()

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


def has_own_site(node: Expr) -> bool:
    """True for a call, and for an operation that may make a NaN which a clamp then hides."""
    is_partial = isinstance(node, tree.Builtin) and node.name in _PARTIAL
    is_division = isinstance(node, tree.Binary) and node.operator == "/"
    return is_partial or is_division or isinstance(node, tree.Call)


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
        return cell.inner((int(chosen.value),)), True
    if chosen is place and isinstance(place, tree.Member):
        return cell.inner((place.position,)), True
    return cell, False


def cells_read(site: Site, opaque: Collection[Callee]) -> Iterator[Cell]:
    """Yield the cells that a site's value comes from. `opaque` functions have no sites inside."""
    first, *others = site.sources or [None]
    if not (first and site.cell and site.cell.holder is first):
        for source in site.sources:
            yield from _cells_in(source, () if others else site.part)
    elif isinstance(first, tree.Call) and first.callee not in opaque:
        yield Cell(first.callee, site.part)
    else:
        yield from (cell for operand in first.operands for cell in _cells_in(operand))


def _cells_in(node: Expr, part: Steps = ()) -> Iterator[Cell]:
    if node.type.scalar not in ("", "float"):
        return  # a bool or an integer carries no NaN
    if has_own_site(node):
        yield Cell(node, part)
        # A call has no site in our own code.
        if isinstance(node, tree.Call) and not is_users(node.span):
            yield Cell(node.callee, part)
    elif found := cell_of(node):
        cell, is_whole = found
        yield cell.inner(part) if is_whole else cell
    elif isinstance(node, tree.Construct) and node.type.is_aggregate and part:
        yield from _cells_in(node.operands[part[0]], part[1:])
    elif isinstance(node, (tree.Let, tree.Comma, tree.Assign)):
        yield from _cells_in(node.operands[0 if isinstance(node, tree.Assign) else -1], part)
    else:
        for operand in node.operands:
            yield from _cells_in(operand, part if isinstance(node, tree.Conditional) else ())


class Leaf(NamedTuple):
    """A scalar or a vector in a value, and the way to it, such as `.lights[2]`."""

    value: Expr
    part: Steps = ()
    suffix: str = ""


def leaves(value: Expr) -> Iterator[Leaf]:
    if value.type.kind in ("scalar", "vector"):
        yield Leaf(value)
        return
    for position in range(len(value.type.parts)):
        step = f".{value.type.fields[position].name}" if value.type.fields else f"[{position}]"
        for leaf, part, suffix in leaves(nodes.part(value, position)):
            yield Leaf(leaf, (position, *part), step + suffix)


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
