"""Turn branches into expressions, since only those can blend their two sides within a pixel.

if (d < 0.1) color = ink;    ->    color = d < 0.1 ? ink : color;
if (d < best) best = d;      ->    best = min(d, best);
"""

from collections.abc import Hashable
from itertools import permutations

from shadergen.analysis.origins import is_in_noise_library
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import blocks, own_expression, subexpressions, written_places
from shadergen.ir.tree import Block, Expr, Stmt
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.gradients.influence import locate
from shadergen.lower.simplify.rules import is_same

# The built-in functions that give a number for any numbers.
_TOTAL = frozenset("abs min max clamp mix step smoothstep fract floor sin cos dot length".split())
# Each place that one arm of a branch sets, and its new value.
_Stores = dict[Hashable, tuple[Expr, Expr]]


def is_safe(value: Expr, *, may_cost: bool = True) -> bool:
    """True if it may be computed and blended in where the source would not compute it."""

    def is_total(node: Expr) -> bool:
        if isinstance(node, tree.Builtin):
            return node.name in _TOTAL
        if isinstance(node, tree.Call):
            return may_cost and is_in_noise_library(node.callee.span) and not written_places(node)
        is_division = nodes.operator_of(node) == "/" and not constant_value(node.operands[1])
        return not (is_division or isinstance(node, tree.Index) or nodes.may_write(node))

    is_blendable = value.type.scalar == "float" and value.type.kind != "matrix"
    return is_blendable and all(map(is_total, subexpressions(value)))


def as_extreme(test: Expr, yes: Expr, no: Expr) -> Expr | None:
    """Return `min` or `max` for a choice between the two floats that its test compares."""
    operator = nodes.operator_of(test)
    if operator not in ("<", ">", "<=", ">=") or yes.type is not FLOAT or nodes.may_write(test):
        return None
    for is_swapped, arms in enumerate([(yes, no), (no, yes)]):
        if all(map(is_same, test.operands, arms)):
            return nodes.builtin("min" if ("<" in operator) != is_swapped else "max", FLOAT, *arms)
    return None


def keeps_a_record(branch: tree.If) -> bool:
    """True for `if (d < best) { best = d; ... }`, which needs values as they were before fading."""
    stores = (
        each for each in map(own_expression, blocks(branch)[0]) if isinstance(each, tree.Assign)
    )
    return any(as_extreme(branch.value, *store.operands) for store in stores)


def as_choices(branch: tree.If, *, has_detail: bool) -> Block:
    """Replace a branch that only sets some unrelated floats.

    Both arms are then computed, so they may call noises only if the test `has_detail`.
    """
    lines: list[Stmt] = []
    yes, no = (_stores(body, lines, may_cost=has_detail) for body in blocks(branch))
    if yes is None or no is None or constant_value(branch.value) or nodes.may_write(branch.value):
        return (branch,)
    places = {key: place for key, (place, _) in (yes | no).items()}
    values = [(key, value) for key, (_, value) in (*yes.items(), *no.items())]
    is_related = any(_reads(a, b) for a, b in permutations(places.values(), 2)) or any(
        _reads(value, place) for key, value in values for own, place in places.items() if own != key
    )
    if not places or is_related or (keeps_a_record(branch) and len(places) > 1):
        return (branch,)
    test = branch.value if len(places) == 1 else nodes.declared(branch.value, "holds", lines)
    for key, place in places.items():
        sides = [arm.get(key, (place, place))[1] for arm in (yes, no)]
        lines.append(nodes.assign(place, as_extreme(test, *sides) or nodes.choice(test, *sides)))
    return tuple(lines)


def _stores(arm: Block, before: list[Stmt], *, may_cost: bool) -> _Stores | None:
    """Return what an arm sets, and add its declarations to `before`; None if it does more."""
    found: _Stores = {}
    for statement in arm:
        match statement:
            case tree.Comment():
                continue
            case tree.Declare(value=tree.Expr() as value):
                is_ours = statement.variable.synthetic and not nodes.may_write(value)
                is_inner_test = is_ours and value.type is BOOL
                is_early = not any(_reads(value, place) for place, _ in found.values())
                if not (is_early and (is_inner_test or (may_cost and is_safe(value)))):
                    return None
                before.append(statement)
            case tree.Evaluate(tree.Assign(operands=(place, _)) as store):
                value, key = nodes.updated(store), nodes.fingerprint(place)
                is_local = nodes.root_variable(place) in {
                    each.variable for each in arm if isinstance(each, tree.Declare)
                }
                if key in found or is_local or not is_safe(place):
                    return None
                if not is_safe(value, may_cost=may_cost):
                    return None
                found[key] = place, value
            case _:
                return None
    return found


def _reads(value: Expr, place: Expr) -> bool:
    """True if the value reads the variable or the field that the place lies in."""
    if not nodes.root_variable(value):
        return any(_reads(operand, place) for operand in value.operands)
    (ours, path, _), (theirs, other, _) = locate(value), locate(place)
    return ours is theirs and all(a == b for a, b in zip(path, other, strict=False))
