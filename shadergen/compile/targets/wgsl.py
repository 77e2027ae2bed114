"""WGSL, for WebGPU."""

from shadergen.analysis.browser_limits import safari_warnings
from shadergen.compile.target import Target
from shadergen.emit import wgsl
from shadergen.ir.builtins import Language
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.constants import (
    is_portable_constant,
)
from shadergen.lower.legalize.uniform_storage import as_std140
from shadergen.support.contents import FIELD
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY

_ABILITIES = Abilities(
    Language.WGSL,
    stores_uniform=as_std140,
    local_pixels=False,
    top_down=True,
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

TARGET = Target(
    "wgsl",
    "wgsl",
    {COMPUTE: ".wgsl", FRAGMENT: ".wgsl", LIBRARY: ".wgsl"},
    _ABILITIES,
    wgsl.WgslPrinter,
    runtime="webgpu",
    validator="naga",
    computes=(FIELD,),
    warnings=safari_warnings,
    shares_uniforms=False,
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    entry_points={FRAGMENT: {"vertex": "vs_main", "fragment": "fs_main"}},
)
