"""The derivatives of operators. Those of built-in functions are in `ir/builtins.py`."""

from shadergen.ir import tree
from shadergen.ir.builtins import DERIVATIVE, FLATTENING, has_trait, row_of
from shadergen.ir.constants import constant_value
from shadergen.ir.tree import Expr

# The derivative by each operand, written as in that table.
_PARTIALS = {"+": "1.0; 1.0", "-": "1.0; -1.0", "*": "y; x", "/": "1.0 / y; -(v / y)"}
# Drivers square a negative base too.
_OF_A_SQUARE = "2.0 * x; 0.0"


def partials(node: tree.Binary | tree.Builtin) -> list[str]:
    """The formula for each operand; none unless the node works on each component alone."""
    if isinstance(node, tree.Binary):
        return _PARTIALS[node.operator].split(";")
    is_square = node.name == "pow" and set(constant_value(node.operands[1]) or ()) == {2}
    return [
        text for text in (_OF_A_SQUARE if is_square else row_of(node).partials).split(";") if text
    ]


def flattened_operands(node: Expr) -> range:
    """The positions of the operands whose infinite slopes would give NaN here."""
    is_division = isinstance(node, tree.Binary) and node.operator == "/"
    if is_division and node.type.kind != "matrix" and constant_value(node.operands[1]) is None:
        return range(2)
    return range(len(node.operands) * has_trait(node, FLATTENING))


def why_not(call: tree.Builtin) -> str:
    """Say why the function has no derivative."""
    if call.name.startswith("texture"):
        return "a texture has none; sample it at a place that does not move, or compute the value"
    if has_trait(call, DERIVATIVE):
        return "it compares neighbouring pixels"
    return "the bits of a number have none; take those of floor(p), for a hash"
