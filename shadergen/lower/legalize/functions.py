"""Replace the built-in functions, and forms of them, that a language lacks or means differently.

mod(x, 2.0)    ->    floorMod(x, 2.0)        the fallback in its row of `ir/builtins.py`
max(v, 0.0)    ->    max(v, vec3(0.0))
dFdy(h)        ->    -dFdy(h)                where rows count from the top
"""

from collections.abc import Callable

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import CPU, TABLE, WIDENS, Language, has_trait, row_of
from shadergen.ir.traversal import map_expressions, with_operands
from shadergen.ir.tree import Expr, Module
from shadergen.lower.helpers import Helpers, map_with_helpers


def use_fallbacks(
    module: Module, language: Language, prepare: Callable[[Module], Module] = lambda same: same
) -> Module:
    def rule(call: tree.Builtin, helpers: Helpers) -> Expr:
        is_lacking = language in row_of(call).lacked_by
        return helpers.fallback(call, is_pure=language in CPU) if is_lacking else call

    for _ in range(2):  # a fallback may call what is lacking too
        module = map_with_helpers(prepare(module), rule, tree.Builtin)
    return module


def restore_out_functions(module: Module) -> Module:
    """Call `umulExtended` and its like again, which `undefined.py` replaced with helpers.

    A GPU has an instruction for each. This comes last, since other transforms expect the helpers.
    """
    rows = {row.fallback.partition("(")[0]: row for row in TABLE if row.writes}

    def rule(call: tree.Call) -> Expr:
        row = rows.get(call.callee.name) if call.callee.synthetic else None
        if not row or len(call.operands) != row.writes[-1] + 1:
            return call
        return tree.Builtin(call.type, call.span, call.operands, row.name)

    return map_expressions(module, rule, tree.Call)


def widen_arguments(module: Module) -> Module:
    def rule(call: tree.Builtin) -> Expr:
        widened = (nodes.splat(operand, call.type) for operand in call.operands)
        return with_operands(call, list(widened)) if has_trait(call, WIDENS) else call

    return map_expressions(module, rule, tree.Builtin)


def flip_derivatives(module: Module) -> Module:
    def rule(call: tree.Builtin) -> Expr:
        return nodes.unary("-", call) if call.name == "dFdy" else call

    return map_expressions(module, rule, tree.Builtin)
