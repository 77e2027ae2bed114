"""Let a runner see the values that would be clipped.

store(texel, value);    ->    store(texel, watched(value, middle, reach, alarm));
toDisplay(color)        ->    toBrightDisplay(color)
"""

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits, narrow
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import FLOAT, VEC4, vector
from shadergen.lower.helpers import Helpers, map_with_helpers
from shadergen.support.formats import ALARM, Format

_ANY = 0xFFFFFFFF


def watch_values(module: Module, format_: Format | None) -> Module:
    """Guard the stores of a field that has this format. For a picture, `format_` is None."""
    to_display = Helpers().callee("toDisplay")

    def rule(call: tree.Call, helpers: Helpers) -> Expr:
        if call.callee is to_display:
            return nodes.call(helpers.callee("toBrightDisplay"), *call.operands)
        if format_ and call.callee in module.external:
            texel, value = call.operands
            watched = nodes.call(helpers.callee("watched"), value, *_settings(format_))
            return nodes.call(call.callee, texel, watched)
        return call

    return map_with_helpers(module, rule, tree.Call)


def _settings(format_: Format) -> tuple[Expr, ...]:
    low, high = format_.bounds
    reach = [float_bits(high / 2 - low / 2)] * format_.channels + [_ANY] * (4 - format_.channels)
    unit = format_.carried.one
    return (
        nodes.literal(FLOAT, (low + high) / 2),
        nodes.from_value(vector("uint", 4), tuple(reach)),
        nodes.from_value(VEC4, tuple(narrow(number / unit, "float") for number in ALARM)),
    )
