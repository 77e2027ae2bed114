"""In the noise library, compute what `?:` would choose. Its tests come out at random, and a C++
compiler makes branches of them, which the processor then mispredicts.

    isHigh ? 1.0 : -1.0    ->    -1.0 + float(isHigh) * 2.0
    isHigh ? a : b         ->    b + (0u - uint(isHigh) & a - b)
"""

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_functions, rewrite_block, with_body
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import FLOAT, INT, UINT
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.rules import fold


def avoid_branches(module: Module) -> Module:
    helpers = Helpers()

    def rule(node: Expr) -> Expr:
        match node:
            case tree.Builtin(name="abs", operands=(tree.Construct(operands=(whole,)),)) if (
                node.type is FLOAT
                and isinstance(whole, tree.Construct)
                and whole.type is INT
                and whole.operands[0].type is UINT
            ):
                return nodes.call(helpers.callee("magnitudeOf"), *whole.operands)
        return _computed(node)

    def visit(function: Function) -> Function:
        return with_body(function, rewrite_block(function.body, rule))

    return helpers.add_to(map_functions(module, lambda f: visit(f) if is_library_noise(f) else f))


def _is_exact(value: Expr) -> bool:
    """Whether sums of such floats need no rounding."""
    return isinstance(value, tree.Literal) and abs(value.value) < 256 and value.value * 256 % 1 == 0


def _folded(operator: str, left: Expr, right: Expr) -> Expr:
    return fold(nodes.binary(operator, left, right))


def _computed(choice: Expr) -> Expr:
    if not isinstance(choice, tree.Conditional):
        return choice
    test, yes, no = choice.operands
    if choice.type is FLOAT and _is_exact(yes) and _is_exact(no):
        change = _folded("*", nodes.construct(FLOAT, test), _folded("-", yes, no))
    elif choice.type is UINT and nodes.is_trivial(yes) and nodes.is_trivial(no):
        mask = nodes.binary("-", nodes.zero(UINT), nodes.construct(UINT, test))
        change = _folded("&", mask, _folded("-", yes, no))
    else:
        return choice
    return _folded("+", no, change)
