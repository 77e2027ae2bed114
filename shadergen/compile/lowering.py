"""Choose the stage that a program becomes, and the passes that take it there."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial

from shadergen.analysis.branch_depth import SAFE_DEPTH, branch_depth
from shadergen.analysis.features import uses_derivatives, uses_discard
from shadergen.compile.pipeline import Pass, Step, run_passes
from shadergen.compile.target import Target
from shadergen.compile.variant import Variant
from shadergen.ir.program import Program
from shadergen.ir.tree import Module
from shadergen.ir.types import Value
from shadergen.lower import samplers, samplings
from shadergen.lower.blocks import BlockPlan, plan_blocks
from shadergen.lower.colors import decode_colors
from shadergen.lower.constant_globals import promote_unwritten
from shadergen.lower.defaults import set_defaults
from shadergen.lower.derivatives import flip_derivatives
from shadergen.lower.engine_colors import follow_engine_colors
from shadergen.lower.entry import add_entry
from shadergen.lower.flow import tidy_flow
from shadergen.lower.global_initialisers import require_constant_globals
from shadergen.lower.gradients.promises import differentiate
from shadergen.lower.loop_anchors import anchor_loops
from shadergen.lower.predication import predicate_branches
from shadergen.lower.prune import prune
from shadergen.lower.returns import merge_many_returns
from shadergen.lower.sequencing import Abilities, sequence
from shadergen.lower.switch_chains import avoid_deep_switches
from shadergen.lower.tables import move_tables
from shadergen.lower.undefined import define_the_undefined
from shadergen.lower.uniform_pieces import split_structs
from shadergen.lower.watch import watch_values
from shadergen.support.errors import RunError, UsageError
from shadergen.support.formats import Format
from shadergen.support.paths import display
from shadergen.support.sizes import Size
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY, SURFACE, VERTEX, Stage

_SHARED_PASSES = (define_the_undefined, tidy_flow, prune)


def choose_stage(program: Program, target: Target) -> Stage:
    if not program.can_run:
        if LIBRARY not in target.extensions:
            raise UsageError(f"{display(program.path)} is a library, which {target.name} cannot be")
        return LIBRARY
    if SURFACE in target.extensions:
        return SURFACE
    wants_compute = program.content in target.computes
    return COMPUTE if wants_compute and not _needs_fragment_stage(program) else FRAGMENT


@lru_cache(maxsize=16)
def _needs_fragment_stage(program: Program) -> bool:
    return _needs_pixels(program.module)


def _needs_pixels(module: Module) -> bool:
    explicit = samplers.lower_samplers(prune(module), samplings.Abilities(implicit_level=False))
    return uses_derivatives(explicit) or uses_discard(explicit)


def _require_vertex_code(program: Program) -> None:
    moves = program.interface.entry(VERTEX)
    if moves and _needs_pixels(replace(program.module, roots=(moves.callee,))):
        raise moves.callee.span.error(
            "displacement() runs for vertices, which have no derivatives and cannot discard; "
            "read a mipmapped texture with textureLod"
        )


@lru_cache(maxsize=16)
def _first_steps(program: Program) -> tuple[Step, ...]:
    def check(module: Module) -> Module:
        return module

    passes = (check, promote_unwritten, partial(differentiate, own=program.file))
    return tuple(run_passes(program.module, passes))


@lru_cache(maxsize=16)
def block_plan(program: Program) -> BlockPlan | None:
    if not program.is_field or program.interface.surface or program.interface.sphere:
        return None
    return plan_blocks(_first_steps(program)[-1].module, program.entry.callee, program.twins)


@lru_cache(maxsize=16)
def shared_steps(
    program: Program, stage: Stage, *, probe: bool, in_blocks: bool
) -> tuple[tuple[Step, ...], bool]:
    """What all targets share. Also says whether samples were hoisted."""
    plan = block_plan(program) if stage.is_dispatched and not probe else None

    def hoist_samples(module: Module) -> Module:
        return plan.module if plan else module

    passes: list[Pass] = [hoist_samples] if plan else []
    if program.can_run:
        passes.append(
            partial(
                add_entry,
                program=program,
                stage=stage,
                plan=plan,
                probe=probe,
                fits_blocks=in_blocks,
            )
        )
    else:
        passes += (prune, require_constant_globals)
    passes += (prune, split_structs)
    _require_vertex_code(program)
    if program.can_run and program.output.is_linear:
        passes.append(decode_colors)
    first = _first_steps(program)
    return (*first, *run_passes(first[-1].module, (*passes, *_SHARED_PASSES))), plan is not None


def target_passes(
    program: Program, target: Target, stage: Stage, defaults: Mapping[str, Value], size: Size
) -> Iterator[Pass]:
    yield partial(set_defaults, values=defaults, size=size)
    if target.samplers.may_decode:
        yield samplings.ask_about_decoding
    if program.passes or program.is_state or target.samplers.unfiltered:
        yield partial(samplings.filter_by_hand, abilities=target.samplers)
    if target.samplers.pictures_top_down:
        yield partial(samplings.turn_textures, abilities=target.samplers)
    yield partial(samplers.lower_samplers, abilities=target.samplers)
    surface = program.interface.surface
    is_upright_map = surface and "upright" in surface.encoding
    if is_upright_map or (target.top_down and not (program.is_field or program.is_state)):
        yield flip_derivatives
    # A library's colours are in the engine's own space, like those of the shader around it.
    if target.converts_colors and program.can_run:
        is_on_screen = program.is_picture and stage.is_rasterised and not program.is_state
        yield partial(follow_engine_colors, converts_result=is_on_screen)
    yield from (*target.passes, prune)


def variant_passes(variant: Variant, stored: Format | None) -> Iterator[Pass]:
    if variant.is_watched:
        yield partial(watch_values, format_=stored)
    if variant.moves_tables:
        yield from (move_tables, prune)
    if variant.is_flat:
        yield from (avoid_deep_switches, merge_many_returns, tidy_flow, _predicate_if_deep)
        yield from (tidy_flow, prune, _require_shallow)
    if variant.anchors_loops:
        yield anchor_loops


def _predicate_if_deep(module: Module) -> Module:
    if branch_depth(module) <= SAFE_DEPTH:
        return module
    return predicate_branches(sequence(module, Abilities(longest_choice=4)))


def _require_shallow(module: Module) -> Module:
    if branch_depth(module) > SAFE_DEPTH:
        raise RunError(
            "loops, switches and calls nest too deeply here for Mesa's software driver, "
            "which would compute nonsense; run it on a GPU"
        )
    return module
