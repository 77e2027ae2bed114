"""WGSL, for WebGPU."""

from shadergen.analysis.browser_limits import webgpu_warnings
from shadergen.compile.target import Target
from shadergen.emit import wgsl
from shadergen.emit.wgsl_kernels import WgslKernelPrinter
from shadergen.ir.builtins import Language
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.buffers import is_std430
from shadergen.lower.legalize.constants import (
    is_portable_constant,
)
from shadergen.lower.legalize.uniform_storage import as_std140
from shadergen.support.contents import FIELD
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY, PROGRAM

_ABILITIES = Abilities(
    Language.WGSL,
    stores_uniform=as_std140,
    local_pixels=False,
    top_down=True,
    compound_ports=False,
    symmetric_depth=False,
    holds_buffer=is_std430,
    loose_atomics=False,
    safe_outside=(),
    samples_integers=False,
    lacks_values=("gl_PointSize", "gl_PointCoord"),
    global_ports=False,
    image_atomics=False,
    updates_images=False,
    divergent_barriers=False,
    memory_barriers=False,
    whole_coordinates=False,
    implicit_level=False,
    is_constant=is_portable_constant,
    exceptional_constants=False,
    short_zeroes=True,
    side_effects=False,
    lazy_conditional=False,
    longest_choice=20,
    deep_expressions=False,
    ordered_dot=False,
    mixed_operands=False,
    mixed_arguments=False,
    signed_shift_counts=False,
    unsigned_negation=False,
    converting_constructors=False,
    matrix_arithmetic=False,
    swizzle_stores=False,
    writable_parameters=False,
    header_lists=False,
    fall_through=False,
)
_ENTRY_POINTS = {"vertex": "vs_main", "fragment": "fs_main"}

TARGET = Target(
    "wgsl",
    "wgsl",
    dict.fromkeys((COMPUTE, FRAGMENT, LIBRARY, PROGRAM), ".wgsl"),
    _ABILITIES,
    WgslKernelPrinter,
    runtime="webgpu",
    validator="naga",
    computes=(FIELD,),
    warnings=webgpu_warnings,
    shares_uniforms=False,
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    entry_points=dict.fromkeys((FRAGMENT, PROGRAM), _ENTRY_POINTS),
)
