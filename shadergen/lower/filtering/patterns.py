"""Rewrite the ways in which people spell cells, checkers and edges as those that can be filtered.

p - floor(p)                           ->    fract(p)
mod(floor(x) + floor(y), 2.0)          ->    two steps on sawtooths, joined by exclusive or
if (d < 0.1) color = ink;              ->    color = d < 0.1 ? ink : color;
"""

from collections.abc import Hashable, Mapping
from functools import partial, reduce
from itertools import permutations

from shadergen.analysis.origins import is_in_noise_library
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    block_writes,
    blocks,
    own_expression,
    rewrite,
    rewrite_function,
    stored_whole,
    subexpressions,
    substitution,
    variables_in,
    with_blocks,
    with_body,
    with_expression,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.gradients.influence import locate
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.rules import is_all, is_same

# What a variable was last set to, as long as that expression would still give the same.
_Known = dict[Variable, Expr]
# The built-in functions that give a number for any numbers.
_TOTAL = frozenset("abs min max clamp mix step smoothstep fract floor sin cos dot length".split())


def with_plain_patterns(function: Function, helpers: Helpers) -> Function:
    return with_body(function, _Rewriter(helpers).block(function.body, {}, in_loop=False))


def with_shapes_inlined(function: Function, functions: Mapping[Callee, Function]) -> Function:
    """Inline the library's `shapeOctave`, so that each shape is seen to follow from its noise."""

    def rule(call: tree.Call) -> Expr:
        if call.callee.name != "shapeOctave" or not is_in_noise_library(call.callee.span):
            return call
        shaping = functions[call.callee]

        def inlined(*given: Expr) -> Expr:
            known: dict[Variable, Expr] = dict(zip(shaping.parameters, given, strict=True))
            for statement in shaping.body:
                if value := own_expression(statement):
                    result = rewrite(value, substitution(known))
                    known |= dict.fromkeys(filter(None, stored_whole(statement)[:1]), result)
            return result

        return nodes.once(call.operands, inlined, "octave")

    return rewrite_function(function, rule, tree.Call)


def is_safe(value: Expr) -> bool:
    """True if it may be computed and blended in where the source would not compute it."""

    def is_total(node: Expr) -> bool:
        if isinstance(node, tree.Builtin):
            return node.name in _TOTAL
        is_division = nodes.operator_of(node) == "/" and not constant_value(node.operands[1])
        return not (
            is_division or isinstance(node, (tree.Call, tree.Index)) or nodes.may_write(node)
        )

    is_blendable = value.type.scalar == "float" and value.type.kind != "matrix"
    return is_blendable and all(map(is_total, subexpressions(value)))


class _Rewriter:
    def __init__(self, helpers: Helpers) -> None:
        self._helpers = helpers

    def block(self, block: Block, known: _Known, *, in_loop: bool) -> Block:
        lines: list[Stmt] = []
        for statement in block:
            changed, is_loop = block_writes([statement]), isinstance(statement, tree.Loop)
            later = {v: e for v, e in known.items() if changed.isdisjoint({v, *variables_in(e)})}
            rule = partial(self._rule, known=later if is_loop else known)
            statement = with_expression(statement, partial(rewrite, rule=rule))
            inner = partial(self.block, known=later, in_loop=in_loop or is_loop)
            statement = with_blocks(statement, inner)
            is_last = in_loop or not isinstance(statement, tree.If)
            lines += [statement] if is_last else _as_choices(statement)
            variable, value = stored_whole(statement)
            known = dict(later)
            if variable and value and not nodes.may_write(value):
                known |= {} if variable in variables_in(value) else {variable: value}
        return tuple(lines)

    def _rule(self, node: Expr, known: _Known) -> Expr:
        match node:
            case tree.Binary(operator="-", operands=(whole, part)):
                for name, other in (("floor", "fract"), ("fract", "floor")):
                    if (inner := _argument(part, name, known)) and is_same(inner, whole):
                        return tree.Builtin(node.type, node.span, (whole,), other)
            case tree.Builtin(name="mod", operands=(count, two)) if is_all(two, 2):
                if node.type is FLOAT and (places := _floored_terms(count, known)):
                    odd = (
                        self._helpers.spelt("step(0.5, fract(0.5 * at))", at=at) for at in places
                    )
                    return reduce(self._either, odd)
        return node

    def _either(self, first: Expr, second: Expr) -> Expr:
        return self._helpers.spelt("0.5 - 2.0 * (a - 0.5) * (b - 0.5)", a=first, b=second)


def _argument(value: Expr, function: str, known: _Known) -> Expr | None:
    """Return `x` if the value is `function(x)`, also by way of a variable or a swizzle."""
    if isinstance(value, tree.Swizzle):
        inner = _argument(value.operands[0], function, known)
        return inner and nodes.swizzle(inner, value.components, value.alphabet)
    if isinstance(value, tree.Name) and value.variable in known:
        return _argument(known[value.variable], function, known)
    is_call = isinstance(value, tree.Builtin) and value.name == function
    return value.operands[0] if is_call and not nodes.may_write(value) else None


def _floored_terms(value: Expr, known: _Known) -> list[Expr]:
    """Return `[x, y]` for `floor(x) + floor(y)`, or nothing if it is not such a sum."""
    if isinstance(value, tree.Binary) and value.operator in "+-":
        left, right = (_floored_terms(each, known) for each in value.operands)
        return left + right if left and right else []
    if inner := _argument(value, "floor", known):
        return [inner]
    variable = nodes.variable_of(value)
    return _floored_terms(known[variable], known) if variable and variable in known else []


def _as_choices(branch: Stmt) -> Block:
    """Turn a branch that only sets some unrelated floats into `?:`, which can blend its arms."""
    assert isinstance(branch, tree.If)
    arms: list[dict[Hashable, tuple[Expr, Expr]]] = [{}, {}]
    lines: list[Stmt] = []
    for arm, body in zip(arms, blocks(branch), strict=True):
        for statement in (each for each in body if not isinstance(each, tree.Comment)):
            store = (
                statement.value if isinstance(statement, (tree.Evaluate, tree.Declare)) else None
            )
            is_ours = isinstance(statement, tree.Declare) and statement.variable.synthetic
            if is_ours and store and store.type is BOOL and not (nodes.may_write(store) or arm):
                lines.append(statement)  # the test of an inner branch
                continue
            if not (isinstance(store, tree.Assign) and is_safe(nodes.updated(store))):
                return (branch,)
            if (key := nodes.fingerprint(store.operands[0])) in arm or not is_safe(
                store.operands[0]
            ):
                return (branch,)
            arm[key] = store.operands[0], nodes.updated(store)
    places = {key: place for arm in arms for key, (place, _) in arm.items()}
    for key, (_, value) in (item for arm in arms for item in arm.items()):
        if any(_reads(value, place) for other, place in places.items() if other != key):
            return (branch,)
    overlaps = any(_reads(a, b) for a, b in permutations(places.values(), 2))
    if not places or overlaps or constant_value(branch.value) or nodes.may_write(branch.value):
        return (branch,)
    test = branch.value if len(places) == 1 else nodes.declared(branch.value, "holds", lines)
    for key, place in places.items():
        yes, no = (arm.get(key, (place, place))[1] for arm in arms)
        lines.append(nodes.assign(place, nodes.choice(test, yes, no)))
    return tuple(lines)


def _reads(value: Expr, place: Expr) -> bool:
    """True if the value reads the variable or the field that the place lies in."""
    if not nodes.root_variable(value):
        return any(_reads(operand, place) for operand in value.operands)
    (ours, path, _), (theirs, other, _) = locate(value), locate(place)
    return ours is theirs and all(a == b for a, b in zip(path, other, strict=False))
