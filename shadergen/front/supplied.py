"""Recognise the uniforms whose values the host supplies."""

import re
from collections.abc import Collection, Sequence

from shadergen.front.dialects.dialect import Dialect
from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.host_inputs import HOST_INPUTS, LIKELY_RESOLUTION, HostInput
from shadergen.ir.traversal import find, subexpressions
from shadergen.ir.tree import Declaration, Expr, Variable


def find_supplied(
    declarations: Sequence[Declaration], log: Log, given: Collection[str], dialect: Dialect | None
) -> dict[Variable, HostInput]:
    """A uniform that the user has `given` a value is theirs, unless it has a role's own name."""
    found, plain_names = {}, dialect and dialect.has_plain_names
    for item in declarations:
        if not isinstance(item, tree.Global) or item.variable.storage != "uniform" or item.value:
            continue
        name, type_ = item.variable.name, item.variable.type.name
        plain = re.sub(r"^(?:[ui]_|[ui](?=[A-Z]))|_", "", name).lower()
        named = next(
            (e for e in HOST_INPUTS.values() if type_ in dict(e.names).get(plain, ())), None
        )
        if named and (plain_names or re.match(r"i[A-Z]", name)):
            if name not in given or plain == named.role or item.variable.synthetic:
                found[item.variable] = named
        elif (
            dialect
            and name not in given
            and type_ in ("vec2", "ivec2")
            and _divides_pixels(item.variable, declarations)
        ):
            found[item.variable] = LIKELY_RESOLUTION
            message = f"'{name}' is taken for the size in pixels; if it is not, give it a default"
            log.warn(item.variable.span, message)
    return found


def _divides_pixels(uniform: Variable, declarations: Sequence[Declaration]) -> bool:
    """Then zero cannot be what its author has in mind."""

    def variables(expression: Expr) -> list[Variable]:
        return [e.variable for e in subexpressions(expression) if isinstance(e, tree.Name)]

    return any(
        uniform in variables(node.operands[1])
        and any(v.name in ("gl_FragCoord", "fragCoord") for v in variables(node.operands[0]))
        for item in declarations
        if isinstance(item, tree.Function)
        for node in find(item, tree.Binary)
        if node.operator == "/"
    )
