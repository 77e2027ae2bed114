"""Godot 4's shading language."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.target import Target
from shadergen.emit.godot import GodotPrinter
from shadergen.lower import missing_builtins, samplings, sequencing
from shadergen.lower.array_values import simplify_array_values
from shadergen.lower.constant_initialisers import fold_initialisers, is_godot_constant
from shadergen.lower.constructors import simplify_constructors
from shadergen.lower.exceptional_constants import fold_exceptional
from shadergen.lower.fall_through import remove_fall_through
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.matrices import lower_matrices
from shadergen.lower.mutable_globals import thread_globals
from shadergen.lower.operators import lower_operators
from shadergen.lower.prune import prune
from shadergen.lower.single_rounds import count_single_rounds
from shadergen.lower.switch_chains import avoid_inner_jumps, avoid_stacked_labels
from shadergen.lower.uniform_pieces import split_arrays_with_defaults
from shadergen.lower.zeroes import zero_unset_variables
from shadergen.support.stages import FRAGMENT, LIBRARY

_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    fold_exceptional,
    split_arrays_with_defaults,
    missing_builtins.lower_rare_builtins,
    partial(lower_matrices, non_square=False),
    partial(lower_operators, unsigned_shift_counts=False),
    partial(simplify_constructors, matrix_from_scalars=False),
    partial(fold_initialisers, is_allowed=is_godot_constant),
    simplify_array_values,
    partial(sequencing.sequence, abilities=sequencing.Abilities(side_effects=False)),
    fold_exceptional,  # what is left of `max(0u, (i++, 5u))` is a constant
    partial(simplify_headers, lists=True, assigning_start=False),
    remove_fall_through,
    partial(avoid_inner_jumps, returns=False),
    avoid_stacked_labels,
    count_single_rounds,
    prune,
    thread_globals,
)

TARGET = Target(
    "godot",
    "godot",
    {FRAGMENT: ".gdshader", LIBRARY: ".gdshaderinc"},
    samplings.Abilities(
        offsets=False, float_passes=False, mipmaps_passes=False, pictures_top_down=True
    ),
    _PASSES,
    GodotPrinter,
    runtime="godot",
    validator="godot",
    library_host="shader_type canvas_item;\n{}",
    exact_floats=False,
    has_defaults=True,
    converts_colors=True,
    top_down=True,
    entry_points={FRAGMENT: {"fragment": "fragment"}},
)
