"""Apply GLSL's typing rules for operators, constructors and calls to checked operands."""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.constants import is_linear_product
from shadergen.ir.tree import Callee, Expr
from shadergen.ir.types import BOOL, Type, conversion_cost
from shadergen.support.spans import Span

_INTEGER_ONLY = frozenset("% & | ^".split())


def coerce(expression: Expr, wanted: Type, purpose: str) -> Expr:
    if expression.type is wanted:
        return expression
    if conversion_cost(expression.type, wanted) is None:
        raise expression.span.error(f"{purpose} must be {wanted}, not {expression.type}")
    return nodes.convert(expression, wanted.scalar)


def balance(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Convert two numbers to one scalar type, as desktop GLSL does."""
    scalars = {left.type.scalar, right.type.scalar}
    if len(scalars) == 1 or not scalars <= {"int", "uint", "float"}:
        return left, right
    common = "float" if "float" in scalars else "uint"
    return nodes.convert(left, common), nodes.convert(right, common)


def binary(operator: str, left: Expr, right: Expr) -> Expr:
    written = f"{left.type} and {right.type}"
    if operator not in nodes.SHIFTS:
        left, right = balance(left, right)
    if not _accepts(operator, left.type, right.type):
        hint = "; use mod() for floats" if operator == "%" and left.type.scalar == "float" else ""
        if operator in ("<", ">", "<=", ">=") and left.type.kind == "vector":
            hint = "; use lessThan() and its like for vectors"
        raise left.span.through(right.span).error(f"'{operator}' cannot take {written}{hint}")
    return nodes.binary(operator, left, right)


def _accepts(operator: str, left: Type, right: Type) -> bool:
    if operator in nodes.LOGICAL:
        return left is right is BOOL
    if operator in ("==", "!="):
        return left is right and left.size > 0
    if operator in nodes.SHIFTS:
        return left.is_integer and right.is_integer and right.rows in (1, left.rows)
    if left.scalar != right.scalar or left.scalar in ("", "bool"):
        return False
    if operator in nodes.COMPARISONS:
        return left.kind == right.kind == "scalar"
    if operator in _INTEGER_ONLY and not left.is_integer:
        return False
    if operator == "*" and is_linear_product(left, right):
        return left.length == right.rows
    return left is right or "scalar" in (left.kind, right.kind)


def unary(operator: str, operand: Expr, span: Span) -> Expr:
    type_ = operand.type
    accepted = {"!": type_ is BOOL, "~": type_.is_integer}
    if not accepted.get(operator, type_.scalar not in ("", "bool")):
        raise span.error(f"'{operator}' cannot take {type_}")
    return operand if operator == "+" else nodes.unary(operator, operand, span)


def require_writable(place: Expr) -> None:
    variable = nodes.root_variable(place)
    if variable is None:
        raise place.span.error("only a variable, or a part of one, can be written to")
    if variable.read_only or variable.type.kind == "sampler":
        kinds = {
            "uniform": "a uniform",
            "input": "an input",
            "buffer": "readonly",
            "image": "readonly",
        }
        what = kinds.get(variable.storage, "constant")
        raise place.span.error(f"cannot write to '{variable.name}': it is {what}")
    while place.operands:
        if isinstance(place, tree.Swizzle) and len(set(place.components)) < len(place.components):
            raise place.span.error("cannot write to a swizzle that repeats a component")
        place = place.operands[0]


def construct(type_: Type, arguments: Sequence[Expr], span: Span) -> Expr:
    if type_.is_aggregate:
        if len(arguments) != len(type_.parts):
            raise span.error(f"{type_} takes {len(type_.parts)} value(s), not {len(arguments)}")
        pairs = zip(arguments, type_.parts, strict=True)
        converted = (coerce(each, part, f"this part of {type_}") for each, part in pairs)
        return tree.Construct(type_, span, tuple(converted))
    if not type_.scalar:
        raise span.error(f"{type_} has no constructor")
    for argument in arguments:
        if not argument.type.scalar:
            raise argument.span.error(f"cannot make {type_} from {argument.type}")
    given = sum(argument.type.size for argument in arguments)
    from_matrix = type_.kind == "matrix" and any(a.type.kind == "matrix" for a in arguments)
    if from_matrix and len(arguments) > 1:
        raise span.error("a matrix that is made from a matrix takes no other argument")
    too_few = given < type_.size and given != 1 and not from_matrix
    if too_few or given - arguments[-1].type.size >= type_.size:
        raise span.error(f"{type_} takes {type_.size} component(s), not {given}")
    respelt = tuple(
        nodes.convert(argument, type_.scalar) if isinstance(argument, tree.Literal) else argument
        for argument in arguments
    )
    if len(respelt) == 1 and respelt[0].type is type_:
        return respelt[0]
    return tree.Construct(type_, span, respelt)


def choose_overload(
    name: str, candidates: list[Callee], given: tuple[Type, ...], span: Span
) -> Callee:
    """Return the candidate that needs the least conversion; of two alike, the earlier."""
    viable: dict[tuple[Type, ...], tuple[int, Callee]] = {}
    for candidate in candidates:
        if candidate.types == given:
            return candidate
        cost = _cost(candidate, given)
        if cost is not None:
            viable.setdefault(candidate.types, (cost, candidate))
    ranked = sorted(viable.values(), key=lambda entry: entry[0])
    if not ranked:
        shown = [c for c in candidates if len(c.types) == len(given)] or list(candidates)
        forms = ", ".join(_signature(name, c.types) for c in shown[:4])
        more = ", ..." if len(shown) > 4 else ""
        raise span.error(f"cannot call {_signature(name, given)}; there is {forms}{more}")
    if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
        forms = " and ".join(_signature(name, callee.types) for _, callee in ranked[:2])
        raise span.error(f"{_signature(name, given)} is ambiguous between {forms}")
    return ranked[0][1]


def _cost(candidate: Callee, given: tuple[Type, ...]) -> int | None:
    if len(given) != len(candidate.types):
        return None
    total = 0
    for actual, formal, direction in zip(given, candidate.types, candidate.directions, strict=True):
        cost = conversion_cost(actual, formal)
        if cost is None or (cost and direction != "in"):
            return None
        total += 10 + cost if cost else 0  # the number of conversions matters more than their cost
    return total


def _signature(name: str, types: Sequence[Type]) -> str:
    return f"{name}({', '.join(map(str, types))})"
