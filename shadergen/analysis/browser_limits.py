"""Find what is valid, but more than Safari or ANGLE accepts."""

from collections.abc import Iterator, Sequence

from shadergen.analysis.flow import jumps_out
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import find, jumps
from shadergen.ir.tree import Block, Function, Module, Variable
from shadergen.ir.types import Type
from shadergen.support.diagnostics import Diagnostic

_SAFARI_BYTES = 8192
_ANGLE_BYTES = 65_536


def safari_warnings(module: Module) -> Iterator[Diagnostic]:
    """Warn of variables that take more memory than WGSL promises, which Safari refuses."""
    groups = {"the global variables": _globals(module)}
    groups |= {f"the variables of '{f.callee.name}'": _locals(f) for f in module.functions}
    for what, variables in groups.items():
        changing = [variable for variable in variables if variable.constant is None]
        if (total := sum(_bytes(each.type) for each in changing)) > _SAFARI_BYTES:
            message = f"{what} take {total:,} bytes, and Safari refuses WGSL with over 8,192"
            yield max(changing, key=lambda each: _bytes(each.type)).span.diagnostic(
                "warning", message
            )


def angle_warnings(module: Module) -> Iterator[Diagnostic]:
    """Warn of what ANGLE refuses. It runs WebGL in Chrome, Firefox and Safari."""
    for variable in (*_globals(module), *(v for f in module.functions for v in _locals(f))):
        if (size := 4 * variable.type.size) >= _ANGLE_BYTES:
            message = f"'{variable.name}' takes {size:,} bytes, and WebGL refuses 65,536 or more"
            yield variable.span.diagnostic("warning", message)
    for function in module.functions:
        for loop in find(function, tree.Loop):
            is_endless = loop.value is None or constant_value(loop.value) == (True,)
            if is_endless and not _has_exit(loop.body):
                yield loop.span.diagnostic("warning", "this loop has no exit, which WebGL refuses")


def _globals(module: Module) -> Sequence[Variable]:
    return [item.variable for item in module.globals]


def _locals(function: Function) -> Sequence[Variable]:
    return [*function.parameters, *(each.variable for each in find(function, tree.Declare))]


def _bytes(type_: Type) -> int:
    """Return the type's size in WGSL, where a vec3 mostly takes the room of a vec4."""
    if type_.kind == "array":
        return type_.length * _bytes(type_.element)
    if type_.kind in ("struct", "matrix"):
        return sum(map(_bytes, type_.parts))
    return 16 if type_.rows == 3 else 4 * type_.size


def _has_exit(body: Block) -> bool:
    return bool(jumps(body, "return", "discard")) or jumps_out(body, "break")
