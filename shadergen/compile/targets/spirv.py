"""SPIR-V for Vulkan, which glslang makes from GLSL."""

from shadergen.compile.target import Target
from shadergen.emit import wgsl
from shadergen.emit.vulkan import VulkanPrinter
from shadergen.ir.builtins import Language
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.buffers import is_std430
from shadergen.lower.legalize.constants import (
    is_portable_constant,
)
from shadergen.lower.legalize.uniform_storage import as_std140
from shadergen.support.contents import FIELD
from shadergen.support.spirv import to_spirv
from shadergen.support.stages import COMPUTE, FRAGMENT, PROGRAM, VERTEX

# wgpu reads SPIR-V with naga, so what WGSL lacks is best left out of it as well.
_ABILITIES = Abilities(
    Language.SPIRV,
    stores_uniform=as_std140,
    local_pixels=False,
    top_down=True,
    compound_ports=False,
    symmetric_depth=False,
    holds_buffer=is_std430,
    loose_atomics=False,
    safe_outside=("imageStore",),
    samples_integers=False,
    implicit_level=False,
    is_constant=is_portable_constant,
    exceptional_constants=False,
    side_effects=False,
    ordered_dot=False,
    signed_remainders=False,
    unsigned_negation=False,
    matrix_arithmetic=False,
    fall_through=False,
)

TARGET = Target(
    "spirv",
    "vulkan",
    {COMPUTE: ".spv", FRAGMENT: ".spv", PROGRAM: ".frag.spv", VERTEX: ".vert.spv"},
    _ABILITIES,
    VulkanPrinter,
    runtime="webgpu",
    validator="spirv-val",
    computes=(FIELD,),
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    assemble=to_spirv,
)
