"""Follow values through straight-line code as formulas in `uvw`, uniforms and constants."""

from collections.abc import Hashable, Mapping

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import rewrite, subexpressions, substitution, variables_in
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import FLOAT, vector

# A field's argument, by its dimensions.
UVW = {n: Variable("uvw", vector("float", n), "local") for n in (2, 3)}
_LARGEST_FORMULA = 64
_IMPURE = (tree.Assign, tree.Increment, tree.Call, tree.Let)

Formulas = dict[Variable, Expr]


def formula(expression: Expr, known: Mapping[Variable, Expr]) -> Expr | None:
    """The expression in terms of `UVW` and uniforms, or None if it depends on anything else."""
    for node in subexpressions(expression):
        if isinstance(node, _IMPURE) or node.type.kind == "sampler":
            return None
        if isinstance(node, tree.Name) and not (
            node.variable in known or node.variable.storage in ("uniform", "const")
        ):
            return None
    # Folding also removes local constants, which are out of scope where the formula is used.
    result = rewrite(rewrite(expression, substitution(known)), nodes.as_value)
    return result if len(subexpressions(result)) <= _LARGEST_FORMULA else None


def is_uniform(expression: Expr) -> bool:
    return variables_in(expression).isdisjoint(UVW.values())


def is_per_axis(position: Expr) -> bool:
    """Whether it is `uvw` scaled and shifted, so that each component follows its own axis."""
    if isinstance(position, tree.Name):
        return position.variable in UVW.values()
    if isinstance(position, tree.Unary):
        return is_per_axis(position.operands[0])
    if not isinstance(position, tree.Binary) or position.type.kind != "vector":
        return False
    left, right = position.operands
    if "matrix" in (left.type.kind, right.type.kind):
        return False
    if is_uniform(right):
        return is_per_axis(left)
    return position.operator != "/" and is_uniform(left) and is_per_axis(right)


def along_axis(position: Expr, axis: int, coordinates: Expr) -> Expr:
    """One component of a per-axis position, for several coordinates on that axis."""
    if is_uniform(position):
        match position:
            case tree.Construct(operands=(only,)) if only.type.kind == "scalar":
                return nodes.convert(only, "float")
        return nodes.part(position, axis if position.type.kind == "vector" else 0)
    operands = [along_axis(operand, axis, coordinates) for operand in position.operands]
    if isinstance(position, tree.Binary):
        return nodes.binary(position.operator, *operands)
    return nodes.unary("-", operands[0]) if operands else coordinates


def slope(position: Expr) -> Expr:
    """How far a per-axis position moves as `uvw` goes from 0 to 1, up to its sign."""
    if isinstance(position, tree.Name):
        return nodes.literal(FLOAT, 1)
    inner = slope(next(operand for operand in position.operands if not is_uniform(operand)))
    if not isinstance(position, tree.Binary) or position.operator in "+-":
        return inner
    factor = next(filter(is_uniform, position.operands))
    if position.operator == "*" and isinstance(inner, tree.Literal) and inner.value == 1:
        return factor
    return nodes.binary(position.operator, inner, factor)


def identity(expression: Expr) -> Hashable:
    """Return a key that ignores the order of factors, so that (f * 2) * 2 equals f * 4."""
    coefficient, factors = _monomial(expression)
    return coefficient, tuple(sorted(factors, key=hash))


def _monomial(expression: Expr) -> tuple[float, list[Hashable]]:
    operands = expression.operands
    match expression:
        case tree.Literal():
            return expression.value, []
        case tree.Name():
            return 1, [expression.variable]
        case tree.Binary(operator="*") if all(o.type.kind != "matrix" for o in operands):
            (a, left), (b, right) = map(_monomial, operands)
            return a * b, left + right
        case tree.Construct(operands=(only,)) if (
            expression.type.kind in ("scalar", "vector")
            and only.type.size in (1, expression.type.size)
            and only.type.kind != "matrix"
            and (only.type.scalar, expression.type.scalar)
            in ((expression.type.scalar,) * 2, ("int", "float"))
        ):
            return _monomial(only)
    return 1, [
        (
            type(expression).__name__,
            expression.type,
            nodes.detail(expression),
            *map(identity, operands),
        )
    ]
