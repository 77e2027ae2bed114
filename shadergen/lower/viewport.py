"""Add the uniform that says where a picture starts, for targets whose pixel position counts from
the corner of the whole render target.

    ->    uniform ivec2 u_origin;
"""

from dataclasses import replace

from shadergen.ir.host_inputs import ORIGIN, SIZE
from shadergen.ir.tree import Module, Variable
from shadergen.ir.types import vector
from shadergen.lower.entry import host_uniform


def add_viewport_origin(module: Module) -> Module:
    if module.is_library or any(u.parameter.supplied in (ORIGIN, SIZE) for u in module.uniforms):
        return module
    origin = Variable("u_origin", vector("int", 2), "uniform", synthetic=True)
    declarations = (*module.declarations, host_uniform(origin, ORIGIN))
    return replace(module, declarations=declarations, roots=(*module.roots, origin))
