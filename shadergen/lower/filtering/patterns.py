"""Rewrite the ways in which people spell cells, checkers and edges as those that can be filtered.

p - floor(p)                           ->    fract(p)
min(f, 1.0 - f)                        ->    0.5 - abs(f - 0.5)
step(0.1, min(f.x, f.y))               ->    min(step(0.1, f.x), step(0.1, f.y))
mod(floor(x) + floor(y), 2.0)          ->    two steps on sawtooths, joined by exclusive or
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations

from shadergen.analysis.origins import is_in_noise_library
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    block_writes,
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
    with_operands,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Stmt, Variable
from shadergen.ir.types import FLOAT
from shadergen.lower.filtering.branches import as_choices, as_extreme
from shadergen.lower.filtering.spreads import constant
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.rules import is_all, is_same

# What a variable was last set to, as long as that expression would still give the same.
_Known = dict[Variable, Expr]


def with_plain_patterns(function: Function, helpers: Helpers) -> Function:
    return with_body(function, _Rewriter(helpers).block(function.body, {}))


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


class _Rewriter:
    def __init__(self, helpers: Helpers) -> None:
        self._helpers = helpers
        self._checkers: list[Expr] = []
        self._detailed: set[Variable] = set()

    def block(self, block: Block, known: _Known) -> Block:
        lines: list[Stmt] = []
        for statement in block:
            changed, is_loop = block_writes([statement]), isinstance(statement, tree.Loop)
            later = {v: e for v, e in known.items() if changed.isdisjoint({v, *variables_in(e)})}
            rule = partial(self._rule, known=later if is_loop else known)
            statement = with_expression(statement, partial(rewrite, rule=rule))
            inner = partial(self.block, known=later)
            statement = with_blocks(statement, inner)
            if isinstance(statement, tree.If):
                lines += as_choices(statement, has_detail=self._has_detail(statement.value))
            else:
                lines.append(statement)
            variable, value = stored_whole(statement)
            known = dict(later)
            self._detailed |= (
                {variable} if variable and value and self._has_detail(value) else set()
            )
            if variable and value and not nodes.may_write(value):
                known |= {} if variable in variables_in(value) else {variable: value}
        return tuple(lines)

    def _has_detail(self, value: Expr) -> bool:
        """True if it may come from a noise or a wave."""
        return not self._detailed.isdisjoint(variables_in(value)) or any(
            isinstance(each, tree.Call) or nodes.detail(each) in ("fract", "mod", "sin", "cos")
            for each in subexpressions(value)
        )

    def _rule(self, node: Expr, known: _Known) -> Expr:
        match node:
            case tree.Binary(operator="-", operands=(whole, part)):
                for name, other in (("floor", "fract"), ("fract", "floor")):
                    if (inner := _argument(part, name, known)) and is_same(inner, whole):
                        return tree.Builtin(node.type, node.span, (whole,), other)
                if (inner := _argument(part, "round", known)) and is_same(inner, whole):
                    return self._helpers.spelt("fract(x + 0.5) - 0.5", x=whole)
            case tree.Conditional():
                return as_extreme(*node.operands) or node
            case tree.Binary(operator="*", operands=pair) if node.type is FLOAT:
                return _scaled_square(*pair) or _scaled_square(*pair[::-1]) or node
            case tree.Assign(operator="*", operands=(place, factor)) if node.type is FLOAT:
                product = _scaled_square(place, factor)
                return replace(node, operator="", operands=(place, product)) if product else node
            case tree.Builtin(name="min" | "max", operands=pair):
                return self._triangle(node, *pair) or self._triangle(node, *pair[::-1]) or node
            case tree.Builtin(name="step" | "smoothstep") if node.type is FLOAT:
                return self._apart(node, known)
            case tree.Binary(operator="<" | ">" | "<=" | ">=") if node.operands[0].type is FLOAT:
                return self._apart(node, known)
            case tree.Binary(operator="==" | "!=", operands=(count, wanted)):
                odd, parity = self._parity(count, known), constant_value(wanted)
                # A negative remainder is not 1.
                is_signed = nodes.operator_of(_resolved(count, known)) == "%"
                if odd and (parity == (0,) or (parity == (1,) and not is_signed)):
                    is_odd = (parity == (1,)) == (node.operator == "==")
                    return nodes.binary(">" if is_odd else "<", odd, nodes.literal(FLOAT, 0.5))
            case tree.Construct(operands=(count,)) if node.type is FLOAT:
                if nodes.operator_of(_resolved(count, known)) == "&":
                    return self._parity(count, known) or node
            case tree.Builtin(name="mod"):
                return self._parity(node, known) or _floor_last(node, known) or node
        return node

    def _parity(self, value: Expr, known: _Known) -> Expr | None:
        """Return a checker of 0 and 1 for the remainder by 2 of a sum of cells' numbers."""
        if (value := _resolved(value, known)) in self._checkers:
            return value
        divisor = {"mod": 2, "%": 2, "&": 1}.get(str(nodes.detail(value)))
        if not (divisor and value.type.size == 1 and is_all(value.operands[1], divisor)):
            return None
        places = _floored_terms(value.operands[0], known)
        odd = [self._helpers.spelt("step(0.5, fract(0.5 * at))", at=at) for at in places]
        self._checkers += [reduce(self._either, odd)] if odd else []
        return self._checkers[-1] if odd else None

    def _either(self, first: Expr, second: Expr) -> Expr:
        return self._helpers.spelt("0.5 - 2.0 * (a - 0.5) * (b - 0.5)", a=first, b=second)

    def _triangle(self, extreme: tree.Builtin, rising: Expr, falling: Expr) -> Expr | None:
        match falling:
            case tree.Binary(operator="-", operands=(one, other)) if is_all(one, 1):
                if is_same(rising, other) and rising.type is extreme.type:
                    text = f"0.5 {'-' if extreme.name == 'min' else '+'} abs(x - 0.5)"
                    return (
                        self._helpers.spelt(text, x=rising)
                        if rising.type.scalar == "float"
                        else None
                    )
        return None

    def _apart(self, edge: Expr, known: _Known) -> Expr:
        """Give each of the values under a `min` or a `max` an edge of its own."""
        is_smooth = nodes.detail(edge) == "smoothstep"
        for at in (2,) if is_smooth else (0, 1):
            others = [each for n, each in enumerate(edge.operands) if n != at]
            found = _extreme(edge.operands[at], known)
            if not found or any(map(_has_calls, others)):
                continue
            is_min, parts = found
            sides = [
                self._apart(with_operands(edge, [*others[:at], part, *others[at:]]), known)
                for part in parts
            ]
            if isinstance(edge, tree.Binary):
                is_above = (">" in edge.operator) == (at == 0)
                return nodes.binary("&&" if is_min == is_above else "||", *sides)
            rises = _rises(*others) if is_smooth else at == 1
            if rises is not None:
                return nodes.builtin("min" if is_min == rises else "max", FLOAT, *sides)
            # Only a run can tell which way this edge goes.
            low, high = (nodes.builtin(name, FLOAT, *others) for name in ("min", "max"))
            rising = with_operands(edge, [low, high, edge.operands[at]])
            return self._helpers.spelt(
                "0.5 + (2.0 * step(a, b) - 1.0) * (rising - 0.5)",
                a=others[0],
                b=others[1],
                rising=self._apart(rising, known),
            )
        return edge


def _floor_last(remainder: Expr, known: _Known) -> Expr | None:
    """Return `floor(mod(x, 3.0))` for `mod(floor(x), 3.0)`, whose sawtooth would be too high."""
    count, divisor = remainder.operands
    inner, size = _argument(count, "floor", known), constant(divisor)
    if not (inner and size and size.is_integer() and inner.type is count.type):
        return None
    return nodes.builtin("floor", count.type, with_operands(remainder, [inner, divisor]))


def _scaled_square(x: Expr, multiple: Expr) -> Expr | None:
    """Return `c * (x * x)` for `x` and `c * x`, which would pass for two unrelated values."""
    factors = multiple.operands if nodes.operator_of(multiple) == "*" else ()
    for same, other in permutations(factors, 2):
        if is_same(x, same) and not is_same(x, other) and not _has_calls(x):
            return nodes.binary("*", other, nodes.binary("*", x, x))
    return None


def _rises(start: Expr, end: Expr) -> bool | None:
    """True for the ends of a rising smoothstep, False for a falling one, and None if unknown."""
    if nodes.detail(start) == "min" and nodes.detail(end) == "max":
        return all(map(is_same, start.operands, end.operands)) or None
    if nodes.operator_of(end) == "+" and is_same(start, end.operands[0]):
        start, end = nodes.zero(FLOAT), end.operands[1]
    low, high = constant_value(start), constant_value(end)
    return low < high if low and high else None


def _resolved(value: Expr, known: _Known) -> Expr:
    variable = nodes.variable_of(value)
    return _resolved(known[variable], known) if variable and variable in known else value


def _has_calls(value: Expr) -> bool:
    return any(
        isinstance(each, tree.Call) or nodes.may_write(each) for each in subexpressions(value)
    )


def _may_vary(value: Expr) -> bool:
    return any(each.storage not in ("uniform", "const") for each in variables_in(value))


def _extreme(value: Expr, known: _Known) -> tuple[bool, list[Expr]] | None:
    """Return whether a value is the lesser or the greater of two that vary, and those."""
    value = _resolved(value, known)
    if _has_calls(value):
        return None
    if nodes.detail(value) in ("min", "max"):
        is_wanted = all(map(_may_vary, value.operands))
        return (nodes.detail(value) == "min", list(value.operands)) if is_wanted else None
    operator = nodes.operator_of(value) if isinstance(value, tree.Binary) else ""
    for at, operand in enumerate(value.operands if operator in ("+", "-", "*") else ()):
        other = value.operands[1 - at]
        factor = (
            constant_value(other) if operator == "*" else (-1 if operator == "-" and at else 1,)
        )
        if factor and (found := _extreme(operand, known)):
            parts = [with_operands(value, [each, other][:: -1 if at else 1]) for each in found[1]]
            return found[0] == (factor[0] > 0), parts
    return None


def _argument(value: Expr, function: str, known: _Known) -> Expr | None:
    """Return `x` if the value is `function(x)`, also by way of a variable or a swizzle."""
    if isinstance(value, tree.Swizzle):
        inner = _argument(value.operands[0], function, known)
        return inner and nodes.swizzle(inner, value.components, value.alphabet)
    if isinstance(value, tree.Name) and value.variable in known:
        return _argument(known[value.variable], function, known)
    if isinstance(value, tree.Construct) and value.type.scalar == "int" and function == "floor":
        is_conversion = value.operands[0].type.size == value.type.size
        return _argument(value.operands[0], function, known) if is_conversion else None
    is_call = isinstance(value, tree.Builtin) and value.name == function
    return value.operands[0] if is_call and not nodes.may_write(value) else None


def _floored_terms(value: Expr, known: _Known) -> list[Expr]:
    """Return `[x, y]` for `floor(x) + floor(y)`, or nothing if it is not such a sum."""
    if isinstance(value, tree.Binary) and value.operator in ("+", "-", "^"):
        left, right = (_floored_terms(each, known) for each in value.operands)
        return left + right if left and right else []
    if inner := _argument(value, "floor", known):
        return [inner]
    variable = nodes.variable_of(value)
    return _floored_terms(known[variable], known) if variable and variable in known else []
