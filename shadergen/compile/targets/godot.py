"""Godot 4's shading language."""

from shadergen.compile.target import Target
from shadergen.compile.targets import spirv
from shadergen.emit.godot import GodotPrinter
from shadergen.emit.vulkan import VulkanPrinter
from shadergen.ir.builtins import Language
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.constants import is_godot_constant
from shadergen.lower.legalize.mutable_globals import is_set_by_engine
from shadergen.support.contents import KERNEL
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY, NATIVE, PROGRAM

_ABILITIES = Abilities(
    Language.GODOT,
    array_defaults=False,
    passes_uniform=is_set_by_engine,
    top_down=True,
    converts_colors=True,
    lacks_values=("gl_PointSize", "gl_PointCoord"),
    compound_ports=False,
    linear_varyings=False,
    typed_samplers=False,
    samples_integers=False,
    texel_offsets=False,
    float_passes=False,
    mipmaps_passes=False,
    pictures_top_down=True,
    is_constant=is_godot_constant,
    exceptional_constants=False,
    side_effects=False,
    mixed_operands=False,
    converting_constructors=False,
    matrix_from_scalars=False,
    matrix_arithmetic=False,
    non_square_matrices=False,
    array_values=False,
    assigning_start=False,
    single_rounds=False,
    fall_through=False,
    stacked_labels=False,
    inner_jumps=(),
)

# A RenderingDevice takes GLSL for Vulkan, which it compiles with glslang.
_FOR_KERNELS = Target(
    "godot",
    "godot",
    {COMPUTE: ".glsl"},
    spirv.TARGET.can._replace(holds_buffer=None, loose_atomics=True, samples_integers=True),
    VulkanPrinter,
    runtime="godot",
    validator="godot",
    bindings=spirv.TARGET.bindings,
)

TARGET = Target(
    "godot",
    "godot",
    {FRAGMENT: ".gdshader", LIBRARY: ".gdshaderinc", PROGRAM: ".gdshader", NATIVE: ".gdshader"},
    _ABILITIES,
    GodotPrinter,
    runtime="godot",
    validator="godot",
    library_host="shader_type canvas_item;\n{}",
    exact_floats=False,
    has_defaults=True,
    entry_points={
        FRAGMENT: {"fragment": "fragment"},
        PROGRAM: {"vertex": "vertex", "fragment": "fragment"},
    },
    others={KERNEL: _FOR_KERNELS},
)
