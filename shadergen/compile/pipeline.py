"""The order of all transforms, from a checked program to the tree that a printer gets.

Each row has the condition under which its transform runs. For a target, those conditions ask only
its record of abilities.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from shadergen.compile.variant import Variant
from shadergen.ir.builtins import CPU, CPU_VECTORS
from shadergen.ir.program import Program
from shadergen.ir.tree import Module
from shadergen.ir.types import Value
from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.allocations import keep_arrays, unbox_calls
from shadergen.lower.cpu.gpu_features import lower_scalar_builtins, refuse_gpu_features
from shadergen.lower.cpu.grids import add_grids
from shadergen.lower.cpu.integers import clamp_indices, wrap_integers
from shadergen.lower.cpu.local_names import name_temporaries
from shadergen.lower.cpu.noise_tuning import tune_noise
from shadergen.lower.cpu.returned_outputs import return_outputs
from shadergen.lower.cpu.scalars import export_field, split_into_scalars
from shadergen.lower.cpu.single_precision import round_to_single
from shadergen.lower.driver_faults.layers import tell_layers
from shadergen.lower.driver_faults.loops import anchor_loops
from shadergen.lower.driver_faults.predication import (
    avoid_deep_switches,
    merge_many_returns,
    predicate_if_deep,
    require_shallow,
)
from shadergen.lower.driver_faults.stage_loop_checks import add_loop_checks
from shadergen.lower.driver_faults.tables import move_tables
from shadergen.lower.driver_faults.watch import watch_values
from shadergen.lower.entry.blocks import BlockPlan
from shadergen.lower.entry.colors import decode_colors, follow_engine_colors
from shadergen.lower.entry.defaults import set_defaults
from shadergen.lower.entry.global_initialisers import require_constant_globals
from shadergen.lower.entry.joining import add_entry, add_viewport_origin
from shadergen.lower.entry.ports import adapt_ports
from shadergen.lower.entry.stages import add_stage_entries
from shadergen.lower.filtering.roots import filter_library, is_filtered
from shadergen.lower.gradients.promises import differentiate
from shadergen.lower.legalize.aggregates import declare_aggregates, return_arrays_as_parameters
from shadergen.lower.legalize.array_values import simplify_array_values
from shadergen.lower.legalize.barriers import (
    make_barriers_uniform,
    merge_memory_barriers,
    order_shared_memory,
)
from shadergen.lower.legalize.buffers import keep_as_words, unwrap_buffers
from shadergen.lower.legalize.constants import (
    fold_comparisons,
    fold_initialisers,
    fold_non_square_constructors,
)
from shadergen.lower.legalize.constructors import simplify_constructors
from shadergen.lower.legalize.depth import limit_depth
from shadergen.lower.legalize.exceptional_constants import fold_exceptional
from shadergen.lower.legalize.flow import tidy_flow
from shadergen.lower.legalize.functions import (
    flip_derivatives,
    restore_out_functions,
    use_fallbacks,
    widen_arguments,
)
from shadergen.lower.legalize.hashes import order_hash_sums
from shadergen.lower.legalize.images import cubes_as_layers, wrap_images
from shadergen.lower.legalize.loops import count_single_rounds, simplify_headers, use_while_loops
from shadergen.lower.legalize.matrices import lower_matrices
from shadergen.lower.legalize.mutable_globals import (
    start_globals_afresh,
    thread_globals,
    thread_ports,
)
from shadergen.lower.legalize.opaque_parameters import bind_images
from shadergen.lower.legalize.operators import (
    avoid_signed_remainders,
    avoid_unsigned_negation,
    lower_operators,
)
from shadergen.lower.legalize.samplers import lower_samplers
from shadergen.lower.legalize.samplings import (
    ask_about_decoding,
    filter_by_hand,
    read_engines_screen,
    turn_textures,
    use_plain_samplers,
)
from shadergen.lower.legalize.sequencing import sequence
from shadergen.lower.legalize.stores import (
    copy_written_parameters,
    spell_out_indexed_stores,
    split_swizzle_stores,
)
from shadergen.lower.legalize.switches import (
    avoid_inner_jumps,
    avoid_stacked_labels,
    remove_fall_through,
    switches_to_ifs,
)
from shadergen.lower.legalize.undefined import define_the_undefined
from shadergen.lower.legalize.uniform_pieces import (
    split_arrays_with_defaults,
    split_structs,
    split_until,
)
from shadergen.lower.legalize.uniform_storage import store_as
from shadergen.lower.legalize.zeroes import zero_unset_variables
from shadergen.lower.simplify.constant_globals import promote_unwritten
from shadergen.lower.simplify.prune import prune
from shadergen.lower.simplify.specialising import specialise_library
from shadergen.lower.simplify.temporaries import tidy_temporaries
from shadergen.support.contents import KERNEL
from shadergen.support.formats import Format
from shadergen.support.sizes import Size
from shadergen.support.stages import Stage

Transform = Callable[[Module], Module]


def _chosen(*rows: tuple[object, Transform]) -> list[Transform]:
    return [transform for is_wanted, transform in rows if is_wanted]


def _asking(can: Abilities) -> Callable[[Callable[..., Module]], Transform]:
    return lambda transform: partial(transform, can=can)


def first_transforms(program: Program) -> list[Transform]:
    """The transforms before blocks are planned, which has to see constants and gradients."""
    return [promote_unwritten, partial(differentiate, own=program.file)]


def shared_transforms(
    program: Program, stage: Stage, plan: BlockPlan | None, variant: Variant
) -> list[Transform]:
    """The transforms that depend on the stage alone, so that targets can share their result."""
    joining = partial(add_entry, program=program, stage=stage, plan=plan)
    is_staged = bool(program.content.stage)
    is_joined = program.can_run and not is_staged
    return _chosen(
        (is_staged, partial(add_stage_entries, program=program)),
        *((program.content is KERNEL, each) for each in (bind_images, cubes_as_layers)),
        (is_staged and variant.checks_loops, add_loop_checks),
        (
            is_joined,
            partial(joining, checks_loops=variant.checks_loops, fits_blocks=variant.in_blocks),
        ),
        (True, prune),
        (not (program.can_run or variant.is_for_cpu) and is_filtered(program), filter_library),
        (not program.can_run, require_constant_globals),
        (not program.can_run, prune),
        # Gradients, also those of a material's entry, are written for the library as it stands.
        (True, specialise_library),
        # Colours are decoded field by field, so structs are split first.
        (True, split_structs),
        (program.can_run and program.output.is_linear, decode_colors),
        (True, define_the_undefined),
        (True, tidy_flow),
        (True, prune),
    )


def variant_transforms(variant: Variant, stored: Format | None) -> list[Transform]:
    """The transforms for runs only. They come before a target's, which legalize what they add."""
    flattening = (avoid_deep_switches, merge_many_returns, tidy_flow, predicate_if_deep)
    return _chosen(
        (variant.is_watched, partial(watch_values, format_=stored)),
        *((variant.moves_tables, each) for each in (move_tables, prune)),
        *((variant.is_flat, each) for each in (*flattening, tidy_flow, prune, require_shallow)),
        (variant.anchors_loops, anchor_loops),
    )


def target_transforms(
    program: Program, can: Abilities, stage: Stage, defaults: Mapping[str, Value], size: Size
) -> list[Transform]:
    surface, is_cpu = program.interface.surface, can.language in CPU
    is_shown = program.content.is_upright and not program.is_state
    is_flipped = (surface and "upright" in surface.encoding) or (
        can.top_down and (is_shown or not program.can_run)
    )
    is_staged, is_kernel = bool(program.content.stage), program.content is KERNEL
    asking = _asking(can)
    is_color = is_shown and stage.is_rasterised and not program.output.is_raw
    colors = partial(follow_engine_colors, converts_result=is_color)
    fallbacks = partial(use_fallbacks, language=CPU_VECTORS if is_cpu else can.language)
    return _chosen(
        # The host's side: defaults, textures, colours and uniforms.
        (True, partial(set_defaults, values=defaults, size=size)),
        (is_staged, asking(adapt_ports)),
        (not can.typed_samplers, use_plain_samplers),
        (can.may_decode, ask_about_decoding),
        (program.passes or program.is_state or can.unfiltered, asking(filter_by_hand)),
        (can.pictures_top_down, asking(turn_textures)),
        (can.screen and surface and surface.reads_screen, asking(read_engines_screen)),
        (True, asking(lower_samplers)),
        # Filtering by hand adds derivatives, which have to be flipped too.
        (is_flipped, flip_derivatives),
        # A library's colours are in the engine's own space, like those of the shader around it.
        (can.converts_colors and program.can_run, colors),
        (can.holds_uniform, asking(split_until)),
        (not can.array_defaults, split_arrays_with_defaults),
        (not (can.local_pixels or is_staged), add_viewport_origin),
        (can.stores_uniform, asking(store_as)),
        (is_cpu, refuse_gpu_features),
        # These add code of every kind, which the transforms below then legalize.
        *(_kernel_rows(can) if is_kernel else ()),
        (not can.counts_layers, tell_layers),
        (True, asking(zero_unset_variables)),
        # Expressions. Constants are worked out while they still call only built-in functions.
        (not can.exceptional_constants, fold_exceptional),
        (not can.non_square_constants, fold_non_square_constructors),
        (not can.ordered_dot, order_hash_sums),
        (True, fallbacks),
        (not can.mixed_arguments, widen_arguments),
        (not can.signed_remainders, avoid_signed_remainders),
        (not can.unsigned_negation, avoid_unsigned_negation),
        # Fallbacks use matrices, matrices use operators, and all of them use constructors.
        (not can.matrix_arithmetic, asking(lower_matrices)),
        (not can.mixed_operands, asking(lower_operators)),
        (not can.converting_constructors, asking(simplify_constructors)),
        (not can.deep_expressions, limit_depth),
        # The transforms above may have put calls and temporaries into constants.
        (can.is_constant, asking(fold_initialisers)),
        (not can.array_values, simplify_array_values),
        (not can.aggregate_values, return_arrays_as_parameters),
        (not can.aggregate_values, declare_aggregates),
        # Statements. Only the transforms above may make a `Let`, which this one turns into those.
        (True, asking(sequence)),
        # What is left of `max(0u, (i++, 5u))` is a constant.
        (not can.exceptional_constants, fold_exceptional),
        (not can.constant_comparisons, fold_comparisons),
        (not can.indexed_stores, spell_out_indexed_stores),
        (not can.swizzle_stores, split_swizzle_stores),
        (not can.fall_through, remove_fall_through),
        # A global is passed by reference, so sequencing must have seen it as a global.
        (can.passes_uniform or is_cpu or is_kernel, prune),
        (is_kernel and not can.global_ports, thread_ports),
        (can.passes_uniform, asking(thread_globals)),
        *(_cpu_rows(program, can) if is_cpu else ()),
        # Splitting into scalars and sequencing both put several statements into loop headers.
        (can.general_loops, asking(simplify_headers)),
        (not can.general_loops, use_while_loops),
        ("break" not in can.inner_jumps, asking(avoid_inner_jumps)),
        (not can.stacked_labels, avoid_stacked_labels),
        # A switch that became `if`s may be wrapped in a loop of one round.
        (not can.single_rounds, count_single_rounds),
        (is_cpu, partial(tidy_flow, follows_loops=can.follows_loops)),
        (not can.stack_arrays, keep_arrays),
        (not can.unboxed_floats, unbox_calls),
        (not can.writable_parameters, copy_written_parameters),
        (is_kernel and can.out_functions, restore_out_functions),
        (True, prune),
    )


def _kernel_rows(can: Abilities) -> Iterable[tuple[object, Transform]]:
    asking = _asking(can)
    yield from (
        (not can.buffer_blocks, unwrap_buffers),
        (can.holds_buffer or not can.loose_atomics, asking(keep_as_words)),
        (not can.divergent_barriers, asking(make_barriers_uniform)),
        (not can.barriers_order, order_shared_memory),
        (not can.memory_barriers, merge_memory_barriers),
        (True, asking(wrap_images)),
    )


def _cpu_rows(program: Program, can: Abilities) -> Iterable[tuple[object, Transform]]:
    asking = _asking(can)
    yield True, start_globals_afresh
    if program.content.has_format:
        yield True, partial(export_field, field=program.entry.callee)
    yield from (
        (True, clamp_indices),
        (True, asking(split_into_scalars)),
        (True, asking(lower_scalar_builtins)),
        (True, prune),
        (True, partial(specialise_library, for_cpu=True)),
        # Its patterns show only once the library's helpers have been inlined.
        (True, asking(tune_noise)),
        (True, tidy_flow),
        (True, asking(wrap_integers)),
        (True, prune),
        (not can.single_arithmetic, asking(round_to_single)),
        # A grid inlines the code as it now is, so that it gives the values of single calls.
        (True, asking(add_grids)),
        (not can.switches, switches_to_ifs),
        (not can.out_parameters, return_outputs),
        (not can.single_arithmetic, partial(tidy_temporaries, pins_results=not can.out_parameters)),
        # It reuses variables, which would blur what the transforms above know of each.
        (True, name_temporaries),
    )
