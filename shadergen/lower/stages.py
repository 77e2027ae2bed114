"""Draw one marked variable in place of a source's result.

float density = fbm(p); // @stage Density    ->    ...; shown = vec4(vec3(density), 1.0);
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from shadergen.errors import UsageError, unknown
from shadergen.front import nodes, tree
from shadergen.front.program import Program
from shadergen.front.spans import Span
from shadergen.front.traversal import blocks, map_statements, statements
from shadergen.front.tree import Block, Expr, Stmt, Variable
from shadergen.front.types import FLOAT, VEC3, VEC4

_MARK = re.compile(r"\s*@stage\s+(?:(\d+)\.\s+)?(\S.*?)\s*")


def stage_names(program: Program) -> list[str]:
    """In the order of their numbers, as in `@stage 2. Warp field`, and else of the source."""
    marks = sorted(_marks(program), key=lambda mark: int(mark[0][1] or 2**31))
    return list(dict.fromkeys(match[2] for match, _, _ in marks))


def show_stage(program: Program, wanted: str) -> Program:
    """`wanted` is a stage's name in any case, or its place from 1. The last value set is shown."""
    names = stage_names(program)
    if not names:
        raise UsageError(f"{program.name} has no stages; mark a variable with // @stage NAME")
    choices = {str(n): name for n, name in enumerate(names, start=1)}
    name = (choices | {name.casefold(): name for name in names}).get(wanted.casefold())
    if name is None:
        raise unknown("stage", wanted, names)
    shown = Variable("shown", VEC4, "global", synthetic=True)
    stores = {
        marked: nodes.assign(nodes.name(shown), _as_color(marked, span))
        for match, marked, span in _marks(program)
        if match[2] == name
    }
    module = map_statements(program.module, lambda s: (s, stores[s]) if s in stores else (s,))
    declarations = (tree.Global(shown, None), *module.declarations)
    return replace(program, module=replace(module, declarations=declarations), shown=shown)


def _marks(program: Program) -> Iterator[tuple[re.Match[str], Stmt | None, Span]]:
    """A mark stands beside its statement, or on the line above."""
    for function in program.module.functions:
        inner = (block for s in statements(function.body) for block in blocks(s))
        for block in (function.body, *inner):
            yield from _marks_in(block)


def _marks_in(block: Block) -> Iterator[tuple[re.Match[str], Stmt | None, Span]]:
    for (before, comment), after in zip(pairwise((None, *block)), (*block[1:], None), strict=False):
        if isinstance(comment, tree.Comment):
            for match in filter(None, map(_MARK.fullmatch, comment.lines)):
                yield match, before if comment.trailing else after, comment.span


def _as_color(marked: Stmt | None, span: Span) -> Expr:
    """One number is grey, and two are red and green."""
    variable = None
    match marked:
        case tree.Declare():
            variable = marked.variable
        case tree.Evaluate(tree.Assign(operands=(place, _))):
            variable = nodes.root_variable(place)
    if variable is None or variable.type.kind not in ("scalar", "vector"):
        raise span.error("@stage marks a line that declares or assigns a number or a vector")
    value = nodes.convert(nodes.name(variable, span), "float")
    value = nodes.splat(value, VEC3)
    rest = (nodes.literal(FLOAT, number) for number in (0, 1)[value.type.rows - 2 :])
    return value if value.type is VEC4 else nodes.construct(VEC4, value, *rest)
