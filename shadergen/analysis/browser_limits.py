"""Find what is valid, but more than Safari, ANGLE or a plain WebGPU device accepts."""

import math
import re
from collections.abc import Iterator, Sequence

from shadergen.analysis.features import memory_access
from shadergen.analysis.flow import jumps_out
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import find, jumps
from shadergen.ir.tree import Block, Function, Module, Variable
from shadergen.ir.types import Type, locations_taken
from shadergen.support.diagnostics import Diagnostic

_SAFARI_BYTES = 8192
_ANGLE_BYTES = 65_536
# The formats of the images that every WebGPU has, and of those that a kernel can update, in a
# buffer if need be.
_STORED_FORMATS, _UPDATED_FORMATS = (
    r"rgba8.*|rgba16(f|u?i)|.*32.*",
    r".*32.*|rgba8(_snorm)?|rg(ba)?16(f|_snorm)?",
)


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


def webgpu_warnings(module: Module) -> Iterator[Diagnostic]:
    """Warn of what Safari refuses, and of what is beyond a WebGPU device's default limits."""
    yield from safari_warnings(module)
    shared = [each.variable for each in module.memories if each.variable.storage == "shared"]
    buffers = [each.variable for each in module.memories if each.variable.storage == "buffer"]
    varyings = [port.variable for port in module.ports if port.is_varying]
    kernels = [function for function in module.functions if function.workgroup_size]
    invocations = sum(math.prod(function.workgroup_size) for function in kernels)
    for symbols, count, what, most in (
        (shared, sum(_bytes(each.type) for each in shared), "bytes of shared memory", 16_384),
        (buffers, len(buffers), "buffers", 8),
        (varyings, sum(locations_taken(each.type) for each in varyings), "varyings", 16),
        ([function.callee for function in kernels], invocations, "invocations in a group", 256),
    ):
        if count > most:
            message = f"this makes {count:,} {what}, and a WebGPU host must ask for over {most:,}"
            yield symbols[-1].span.diagnostic("warning", message)
    access = memory_access(module)
    for image in (each for each in module.memories if each.format):
        is_updated = access[image.variable] == "read_write"
        if not re.fullmatch(_UPDATED_FORMATS if is_updated else _STORED_FORMATS, image.format):
            use = "both reads and writes" if is_updated else "has"
            message = f"WebGPU {use} an image of {image.format} only with an optional feature"
            yield image.variable.span.diagnostic("warning", message)
