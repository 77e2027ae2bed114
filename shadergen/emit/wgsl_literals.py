"""Keep arithmetic on bare literals in 32 bits. Left alone, WGSL does it in 64.

fract(0.1 * 1e4)    ->    fract(0.1f * 1e4)
"""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT, INT


class Suffixed(tree.Literal):
    """A literal that is printed with its type, as in `0.1f`."""

    __slots__ = ()


def _is_abstract(node: Expr) -> bool:
    """Whether WGSL would compute it in 64 bits, and choose its type from the context."""
    if type(node) is tree.Literal:
        return node.type in (FLOAT, INT)
    return isinstance(node, tree.Binary) and _is_exact_pair(node)


def _is_exact_pair(node: tree.Binary) -> bool:
    """True if it rounds alike in 32 and 64 bits, as one operation on `1.0` and `3.0` does."""
    return node.type is FLOAT and all(
        type(operand) is tree.Literal
        and float(operand.spelling or abs(operand.value)) == abs(operand.value)
        and (operand.value * 1024) % 1 == 0
        for operand in node.operands
    )


def _deciding_operands(node: Expr) -> Sequence[Expr]:
    """The operands from which an operation takes its type."""
    if isinstance(node, tree.Binary) and node.operator in nodes.SHIFTS:
        return node.operands[:1]
    if isinstance(node, tree.Conditional):
        return node.operands[1:]
    if isinstance(node, tree.Builtin) and node.name == "mix":
        return node.operands[:2]
    if isinstance(node, tree.Construct) and node.type.kind == "scalar":
        return node.operands
    return node.operands if isinstance(node, (tree.Unary, tree.Binary, tree.Builtin)) else ()


def made_concrete(node: Expr) -> Expr:
    """Give one literal a suffix if nothing else fixes the type of this operation."""
    if (
        node.operands
        and type(node.operands[0]) is tree.Name
        and not isinstance(node, tree.Conditional)
    ):
        return node
    deciding = _deciding_operands(node)
    if not deciding or not all(map(_is_abstract, deciding)) or _is_abstract(node):
        return node
    return with_operands(node, [_suffixed(o) if o is deciding[0] else o for o in node.operands])


def _suffixed(operand: Expr) -> Expr:
    if isinstance(operand, tree.Literal):
        return Suffixed(operand.type, operand.span, (), operand.value, operand.spelling)
    return with_operands(operand, [_suffixed(operand.operands[0]), *operand.operands[1:]])
