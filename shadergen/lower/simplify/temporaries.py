"""Compute each value once, and keep no temporary that only hands a value on.

float a = floor(x); y = x - floor(x);    ->    float a = floor(x); y = x - a;
float next = x * 2.0; y = next;          ->    y = x * 2.0;
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import partial

from shadergen.analysis.effects import Effects
from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    block_writes,
    expressions,
    map_functions,
    own_expression,
    rewrite,
    statements,
    stored_whole,
    subexpressions,
    substitution,
    with_blocks,
    with_body,
    with_expression,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Block, Expr, Function, Module, Stmt, Variable
from shadergen.lower.simplify.dead_stores import without_dead_stores

# In nodes: how long an expression may grow, and the largest value that moves past other statements.
_LONGEST_EXPRESSION, _LONGEST_MOVED = 24, 8


def tidy_temporaries(module: Module, *, pins_results: bool = False) -> Module:
    return map_functions(
        module, partial(tidied, effects=Effects(module), pins_results=pins_results)
    )


def tidied(
    function: Function, effects: Effects, *, pins_results: bool = False, is_ours: bool = False
) -> Function:
    """Tidy a function. With `pins_results`, a call's results last only until the next call.

    Equal values are shared only in the library's code, and in a function that `is_ours`.
    """
    body = without_dead_stores(function.body, effects)
    if (is_ours or is_library_noise(function)) and not pins_results:
        body = without_dead_stores(_Sharing(body, effects).block(body, {}), effects)
    uses = Counter(map(nodes.variable_of, expressions(body)))
    once = {v for v, count in uses.items() if v and count == 1 and v.synthetic} - block_writes(body)
    if pins_results:
        once -= set(_bound_to_calls(body, is_only_call=function.is_facade))
    return with_body(function, _pass_on(body, once, effects))


def _bound_to_calls(body: Block, *, is_only_call: bool) -> Iterator[Variable]:
    kinds = (tree.Call,) if is_only_call else (tree.Call, tree.Member, tree.Swizzle)
    for statement in statements(body):
        if isinstance(statement, tree.Declare) and any(
            isinstance(e, kinds) for e in expressions([statement])
        ):
            yield statement.variable


class _Sharing:
    """Reads a value from the variable that holds it already, if nothing in it ever changes."""

    def __init__(self, body: Block, effects: Effects) -> None:
        self._changing, self._effects = block_writes(body), effects

    def _is_steady(self, value: Expr) -> bool:
        reads, writes = self._effects.of(value)
        is_shared = any(variable.storage in GLOBAL_STORAGE for variable in reads)
        return not (writes or is_shared or reads & self._changing)

    def block(self, block: Block, holders: dict[Hashable, Expr]) -> Block:
        def rule(node: Expr) -> Expr:
            return holders.get(nodes.fingerprint(node), node) if holders else node

        lines = []
        for statement in block:
            statement = with_expression(statement, partial(rewrite, rule=rule))
            match statement:
                case tree.Declare(variable=variable, value=Expr() as value) if (
                    variable not in self._changing and self._is_steady(value)
                ):
                    if isinstance(value, tree.Name) and variable.synthetic:
                        holders[nodes.fingerprint(nodes.name(variable))] = value
                    elif not nodes.is_trivial(value) and constant_value(value) is None:
                        holders[nodes.fingerprint(value)] = nodes.name(variable)
            lines.append(with_blocks(statement, lambda inner: self.block(inner, dict(holders))))
        return tuple(lines)


def _pass_on(block: Block, once: set[Variable], effects: Effects) -> Block:
    """Move the value of a temporary that is read once to that place, if it is the same there."""
    lines: list[Stmt | None] = []
    waiting: dict[Variable, tuple[int, Expr]] = {}

    def forget(changes: Iterable[Expr]) -> None:
        if writes := {variable for each in changes for variable in effects.of(each).writes}:
            for variable, (_, value) in list(waiting.items()):
                if writes & effects.of(value).reads:
                    del waiting[variable]

    for statement in block:
        own = own_expression(statement)
        if own and waiting and not isinstance(statement, tree.Loop):
            forget(own.operands)  # the outermost node stores only after its operands are read
            size, values = len(parts := subexpressions(own)), {}
            read_here = set(map(nodes.variable_of, parts))
            for read in [variable for variable in reversed(waiting) if variable in read_here]:
                position, value = waiting.pop(read)
                grown = size + (length := len(subexpressions(value))) - 1
                is_near = length <= _LONGEST_MOVED or not any(lines[position + 1 :])
                if is_near and grown <= max(size, _LONGEST_EXPRESSION):
                    size, values[read], lines[position] = grown, value, None
            statement = with_expression(statement, partial(rewrite, rule=substitution(values)))
        forget(filter(None, map(own_expression, statements([statement] if waiting else []))))
        variable, held = stored_whole(statement)
        if variable and held and variable in once and not effects.of(held).writes:
            waiting[variable] = len(lines), held
        lines.append(with_blocks(statement, lambda inner: _pass_on(inner, once, effects)))
    return tuple(filter(None, lines))
