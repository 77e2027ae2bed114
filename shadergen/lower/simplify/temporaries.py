"""Tidy up after splitting and specialising: no variable that is unread, or only passes a value on.

float next; next = x * 2.0; y = next;    ->    y = x * 2.0;
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    expressions,
    map_expressions,
    map_functions,
    own_expression,
    rewrite,
    rewrite_statements,
    statements,
    subexpressions,
    substitution,
    variables_in,
    with_blocks,
    with_body,
    with_expression,
    written_variables,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt, Variable
from shadergen.lower.simplify.dead_stores import with_what_feeds_them

_LONGEST_EXPRESSION = 24


def tidy_temporaries(module: Module, *, pins_results: bool = False) -> Module:
    """`pins_results`: what a call has returned lasts only until the next call."""
    effects = Effects(module)

    def tidy(function: Function) -> Function:
        body = _declare_with_values(_without_unread(function.body, effects))
        uses = Counter(e.variable for e in expressions(body) if isinstance(e, tree.Name))
        once = {v for v, count in uses.items() if count == 1 and v.synthetic}
        if pins_results:
            once -= set(_bound_to_calls(body, is_only_call=function.is_facade))
        return with_body(
            function, _pass_on(body, once - written_variables(expressions(body)), effects)
        )

    return map_functions(module, tidy)


def _bound_to_calls(body: Block, *, is_only_call: bool) -> Iterator[Variable]:
    kinds = (tree.Call,) if is_only_call else (tree.Call, tree.Member, tree.Swizzle)
    for statement in statements(body):
        parts = expressions([statement]) if isinstance(statement, tree.Declare) else ()
        if isinstance(statement, tree.Declare) and any(isinstance(e, kinds) for e in parts):
            yield statement.variable


def _stored(statement: Stmt) -> tuple[Variable | None, tuple[Expr, ...]]:
    """The function's own variable that a statement sets, and what it reads for that."""
    match statement:
        case tree.Declare(variable=variable, value=value):
            return variable, (value,) if value else ()
        case tree.Evaluate(tree.Assign() | tree.Increment() as store):
            target, *values = store.operands
            root = nodes.root_variable(target)
            if root and root.storage in ("local", "in"):
                return root, (*target.operands[1:], *values)
    return None, tuple(filter(None, [own_expression(statement)]))


def _without_unread(body: Block, effects: Effects) -> Block:
    read: set[Variable] = set()
    feeds: dict[Variable, set[Variable]] = {}
    for variable, values in map(_stored, statements(body)):
        if variable is None or any(effects.of(value).writes for value in values):
            read |= variables_in(*values)
        else:
            feeds.setdefault(variable, set()).update(variables_in(*values))
    read = with_what_feeds_them(read, feeds)

    def rule(statement: Stmt) -> Block:
        variable, values = _stored(statement)
        if variable is None or variable in read:
            return (statement,)
        return tuple(tree.Evaluate(value) for value in values if effects.of(value).writes)

    return rewrite_statements(body, rule)


def _declare_with_values(block: Block) -> Block:
    lines: list[Stmt | None] = []
    waiting: dict[Variable, int] = {}
    for statement in block:
        match statement:
            case tree.Evaluate(
                tree.Assign(operator="", operands=(tree.Name(variable=variable), value))
            ) if variable in waiting and variable not in variables_in(value):
                lines[waiting.pop(variable)] = None
                statement = tree.Declare(variable, value)
            case tree.Declare(variable=variable, value=None):
                waiting[variable] = len(lines)
        for mentioned in (e.variable for e in expressions([statement]) if isinstance(e, tree.Name)):
            waiting.pop(mentioned, None)
        lines.append(with_blocks(statement, _declare_with_values))
    return tuple(filter(None, lines))


def _pass_on(block: Block, once: set[Variable], effects: Effects) -> Block:
    """Write the value of a temporary that is read once where it is read, if that is the same."""
    lines: list[Stmt | None] = []
    waiting: dict[Variable, tuple[int, Expr]] = {}
    for statement in block:
        own = own_expression(statement)
        if own and not isinstance(statement, tree.Loop):
            size, values = len(subexpressions(own)), {}
            for variable in [e.variable for e in subexpressions(own) if isinstance(e, tree.Name)]:
                position, value = waiting.pop(variable, (0, None))
                if value and (grown := size + len(subexpressions(value)) - 1) <= max(
                    size, _LONGEST_EXPRESSION
                ):
                    size, values[variable], lines[position] = grown, value, None
            statement = with_expression(statement, partial(rewrite, rule=substitution(values)))
        writes = {
            v
            for each in statements([statement])
            if (e := own_expression(each))
            for v in effects.of(e).writes
        }
        if writes:
            waiting = {
                v: held
                for v, held in waiting.items()
                if writes.isdisjoint(effects.of(held[1]).reads)
            }
        match statement:
            case tree.Declare(variable=variable, value=Expr() as value) if (
                variable in once and not writes
            ):
                waiting[variable] = len(lines), value
        lines.append(with_blocks(statement, lambda inner: _pass_on(inner, once, effects)))
    return tuple(filter(None, lines))


def number_namesakes(module: Module) -> Module:
    """Copies of one function have the same parameters, so nothing else tells them apart."""
    counts = Counter(root.name for root in module.roots)
    renamed = {}
    for callee in (f.callee for f in module.functions if f.callee not in module.roots):
        counts[callee.name] += 1
        if (count := counts[callee.name]) > 1:
            renamed[callee] = replace(callee, name=f"{callee.name}_{count}")

    def rule(call: Expr) -> Expr:
        if isinstance(call, tree.Call) and call.callee in renamed:
            return replace(call, callee=renamed[call.callee])
        return call

    module = map_expressions(module, rule, tree.Call)
    return map_functions(
        module, lambda f: replace(f, callee=renamed[f.callee]) if f.callee in renamed else f
    )
