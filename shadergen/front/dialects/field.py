"""The dialect of a 2D or 3D data texture: `vec4 field(vec2 uv)` or `vec4 field(vec3 uvw)`."""

from shadergen.front.dialects.dialect import Dialect
from shadergen.front.dialects.inputs import find_varyings
from shadergen.front.log import Log
from shadergen.ir.interface import PLACE, Argument, Entry, Interface, Output
from shadergen.ir.tree import Callee, Module
from shadergen.ir.types import VEC2, VEC3, VEC4
from shadergen.support.contents import FIELD
from shadergen.support.stages import FRAGMENT

_SIZES = {VEC2: (256, 256), VEC3: (64, 64, 64)}


def _fits(callee: Callee) -> bool:
    return callee.returns is VEC4 and callee.directions == ("in",) and callee.types[0] in _SIZES


def _describe(callee: Callee, module: Module, log: Log) -> Interface:
    varyings = find_varyings(module, log, has_mesh=False)
    entry = Entry(FRAGMENT, callee, (Argument((PLACE,)),), varyings)
    output = Output("rgba8", FIELD, may_widen=True)
    return Interface("field", _SIZES[callee.types[0]], (entry,), output)


DIALECT = Dialect("vec4 field(vec2 or vec3)", _fits, _describe)
