"""The targets. Each is a list of passes, a dialect, a frame and a runtime, named only here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from shadergen.emit import bridge, wgsl
from shadergen.emit.glsl import Glsl450Printer, GlslPrinter
from shadergen.emit.godot import GodotPrinter
from shadergen.emit.printer import Printer
from shadergen.emit.vulkan import VulkanPrinter
from shadergen.errors import unknown
from shadergen.front.tree import Module, Variable
from shadergen.front.types import vector
from shadergen.lower import folding, missing_builtins, samplers, sequencing, switches, uniforms
from shadergen.lower.array_values import simplify_array_values
from shadergen.lower.constructors import simplify_constructors
from shadergen.lower.depth import limit_depth
from shadergen.lower.entry import host_uniform
from shadergen.lower.hashes import order_hash_sums
from shadergen.lower.loops import count_single_rounds, simplify_headers
from shadergen.lower.matrices import lower_matrices
from shadergen.lower.mutable_globals import thread_globals
from shadergen.lower.operators import lower_operators
from shadergen.lower.parameters import copy_written_parameters
from shadergen.lower.prune import prune
from shadergen.lower.swizzle_stores import split_swizzle_stores
from shadergen.lower.zeroes import zero_unset_variables

Pass = Callable[[Module], Module]


@dataclass(frozen=True)
class Target:
    name: str
    # The folder in targets/ that has its frames, STAGE.jinja.
    frames: str
    # By stage: fragment, compute or library; or, for an engine's materials, surface.
    extensions: Mapping[str, str]
    samplers: samplers.Abilities
    passes: tuple[Pass, ...]
    printer: Callable[[Module, set[str]], Printer]
    runtime: str
    validator: str
    # The smallest shader that could include a library, which is validated inside it.
    library_host: str
    # The kinds of output, "picture" and "field", that become compute shaders if they can.
    computes: tuple[str, ...] = ()
    top_down: bool = False
    # If not, its frame has a "float_bits" variant to read 32-bit floats back with.
    exact_floats: bool = True
    # Bindings of the uniform buffer and of a compute shader's output.
    bindings: tuple[int | None, int | None] = (None, None)
    # Whether hosts have to bring a vertex shader; if so, its frames' vertex.jinja is one.
    vertex_shader: bool = False
    entry_points: Mapping[str, Mapping[str, str]] | None = None
    # Whether the engine may convert colours to linear light on their way in.
    converts_colors: bool = False
    # What makes another language, or a binary, of the framed text. Both also take the stage.
    translate: Callable[[str, str], str] | None = None
    assemble: Callable[[str, str], bytes] | None = None
    # The user's template, for every stage but a library.
    own_frame: Path | None = None


def _add_viewport_origin(module: Module) -> Module:
    """WGSL's pixel position counts from the corner of the whole render target."""
    if module.is_library or any(u.parameter.role in ("origin", "size") for u in module.uniforms):
        return module
    origin = Variable("u_origin", vector("int", 2), "uniform", synthetic=True)
    declarations = (*module.declarations, host_uniform(origin, "origin"))
    return replace(module, declarations=declarations, roots=(*module.roots, origin))


_GLSL_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    folding.fold_non_square_constructors,
    partial(folding.fold_initialisers, is_allowed=folding.is_glsl_constant),
    partial(sequencing.sequence, abilities=sequencing.Abilities()),
    partial(simplify_headers, lists=True),
)
_GODOT_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    folding.fold_exceptional,
    uniforms.split_arrays_with_defaults,
    missing_builtins.lower_rare_builtins,
    partial(lower_matrices, non_square=False),
    partial(lower_operators, unsigned_shift_counts=False),
    partial(simplify_constructors, matrix_from_scalars=False),
    partial(folding.fold_initialisers, is_allowed=folding.is_portable_constant),
    simplify_array_values,
    partial(sequencing.sequence, abilities=sequencing.Abilities(side_effects=False)),
    folding.fold_exceptional,  # what is left of `max(0u, (i++, 5u))` is a constant
    partial(simplify_headers, lists=True, assigning_start=False),
    switches.remove_fall_through,
    switches.avoid_inner_jumps,
    count_single_rounds,
    prune,
    thread_globals,
)
_WGSL_EXPRESSIONS = sequencing.Abilities(side_effects=False, lazy_conditional=False)
_WGSL_PASSES: tuple[Pass, ...] = (
    partial(zero_unset_variables, short_zeroes=True),
    folding.fold_exceptional,
    order_hash_sums,
    _add_viewport_origin,
    uniforms.store_as_std140,
    missing_builtins.lower_rare_builtins,
    missing_builtins.lower_for_wgsl,
    partial(lower_matrices, non_square=True),
    partial(lower_operators, unsigned_shift_counts=True),
    partial(simplify_constructors, matrix_from_scalars=True),
    limit_depth,
    partial(folding.fold_initialisers, is_allowed=folding.is_portable_constant),
    partial(sequencing.sequence, abilities=_WGSL_EXPRESSIONS),
    folding.fold_exceptional,
    split_swizzle_stores,
    partial(simplify_headers, lists=False),
    switches.remove_fall_through,
    copy_written_parameters,
)

# wgpu reads SPIR-V with naga, so what WGSL lacks is best left out of it as well.
SPIRV_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    folding.fold_exceptional,
    order_hash_sums,
    missing_builtins.lower_rare_builtins,
    missing_builtins.lower_for_spirv,
    partial(lower_matrices, non_square=True),
    partial(folding.fold_initialisers, is_allowed=folding.is_portable_constant),
    partial(sequencing.sequence, abilities=sequencing.Abilities(side_effects=False)),
    partial(simplify_headers, lists=True),
    switches.remove_fall_through,
)

_DEFAULTS = (
    Target(
        "gles300",
        "gles300",
        {"fragment": ".frag", "library": ".glsl"},
        samplers.Abilities(),
        _GLSL_PASSES,
        GlslPrinter,
        runtime="opengl",
        validator="glslang",
        library_host="#version 300 es\n{}void main() {{}}\n",
        vertex_shader=True,
    ),
    Target(
        "glsl450",
        "glsl450",
        {"compute": ".comp", "fragment": ".frag", "library": ".glsl"},
        samplers.Abilities(implicit_level=False),
        _GLSL_PASSES,
        Glsl450Printer,
        runtime="opengl",
        validator="glslang",
        library_host="#version 450 core\n{}void main() {{}}\n",
        vertex_shader=True,
        computes=("picture", "field"),
        bindings=(1, 0),
    ),
    Target(
        "godot",
        "godot",
        {"fragment": ".gdshader", "library": ".gdshaderinc"},
        samplers.Abilities(offsets=False),
        _GODOT_PASSES,
        GodotPrinter,
        runtime="godot",
        validator="godot",
        library_host="shader_type canvas_item;\n{}",
        exact_floats=False,
        converts_colors=True,
        top_down=True,
        entry_points={"fragment": {"fragment": "fragment"}},
    ),
    Target(
        "wgsl",
        "wgsl",
        {"compute": ".wgsl", "fragment": ".wgsl", "library": ".wgsl"},
        samplers.Abilities(implicit_level=False),
        _WGSL_PASSES,
        wgsl.WgslPrinter,
        runtime="webgpu",
        validator="naga",
        library_host="{}",
        computes=("field",),
        top_down=True,
        bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
        entry_points={"fragment": {"vertex": "vs_main", "fragment": "fs_main"}},
    ),
)
_SPIRV = Target(
    "spirv",
    "vulkan",
    {"compute": ".spv", "fragment": ".spv"},
    samplers.Abilities(implicit_level=False),
    (_add_viewport_origin, uniforms.store_as_std140, *SPIRV_PASSES),
    VulkanPrinter,
    runtime="webgpu",
    validator="spirv-val",
    library_host="",
    computes=("field",),
    top_down=True,
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    assemble=bridge.to_spirv,
)
_STAGES = ("compute", "fragment", "library")
_HLSL = replace(
    _SPIRV,
    name="hlsl",
    extensions=dict.fromkeys(_STAGES, ".hlsl"),
    runtime="hlsl",
    validator="glslang-hlsl",
    library_host="{}void main() {{}}\n",
    translate=bridge.to_hlsl,
    assemble=None,
)
_MSL = replace(
    _HLSL,
    name="msl",
    extensions=dict.fromkeys(_STAGES, ".metal"),
    runtime="",
    validator="",
    entry_points={stage: {stage: "main0"} for stage in _STAGES},
    translate=bridge.to_msl,
)
TARGETS = {target.name: target for target in (*_DEFAULTS, _HLSL, _MSL, _SPIRV)}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise unknown("target", name, TARGETS)
    return TARGETS[name]


def target_names(names: Iterable[str]) -> list[str]:
    """The named targets, each once; the default four if none is named."""
    return [target.name for target in [*map(find_target, dict.fromkeys(names))] or _DEFAULTS]
