"""Choose the stage that a program becomes, and run the pipeline on it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from shadergen.analysis.features import uses_derivatives, uses_discard
from shadergen.compile.pipeline import Transform, first_transforms, shared_transforms
from shadergen.compile.target import Target
from shadergen.compile.targets import TARGET_NAMES, find_target
from shadergen.compile.variant import Variant
from shadergen.ir.builtins import GLSL_450
from shadergen.ir.program import Program
from shadergen.ir.tree import Module
from shadergen.lower.abilities import Abilities
from shadergen.lower.entry.blocks import BlockPlan, plan_blocks
from shadergen.lower.legalize.samplers import lower_samplers
from shadergen.lower.simplify.prune import prune
from shadergen.support.contents import FIELD, KERNEL
from shadergen.support.errors import UsageError
from shadergen.support.paths import display
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY, SURFACE, VERTEX, Stage


class Step(NamedTuple):
    """The module as a transform has left it."""

    name: str
    module: Module


def run_transforms(module: Module, transforms: Iterable[Transform]) -> Iterator[Step]:
    """Yield the result of each transform. With $SHADERGEN_VERIFY set, each is checked first."""
    for transform in transforms:
        module = transform(module)
        name = (transform.func if isinstance(transform, partial) else transform).__name__
        if os.environ.get("SHADERGEN_VERIFY"):
            from shadergen.ir.verify import verify

            verify(module, f"after {name}")
        yield Step(name, module)


def has_stage(program: Program, target: Target) -> bool:
    """False if the source is written for a stage that the target lacks."""
    stage = program.content.stage
    return stage is None or stage in target.suited_to(program.content).extensions


def choose_stage(program: Program, target: Target) -> Stage:
    if not has_stage(program, target):
        able = [name for name in TARGET_NAMES if has_stage(program, find_target(name))]
        lack = "has no compute stage" if program.content is KERNEL else "cannot take one"
        raise UsageError(
            f"{display(program.path)} is a {program.content.noun}, and {target.name} {lack}; "
            f"choose from {', '.join(able)}"
        )
    if program.content.stage:
        return program.content.stage
    if not program.can_run:
        if LIBRARY not in target.extensions:
            raise UsageError(f"{display(program.path)} is a library, which {target.name} cannot be")
        return LIBRARY
    if SURFACE in target.extensions:
        return SURFACE
    wants_compute = program.content in target.computes
    return COMPUTE if wants_compute and not _needs_pixels(program.module) else FRAGMENT


@lru_cache(maxsize=16)
def _needs_pixels(module: Module) -> bool:
    """True if the code needs derivatives or `discard`, which only a fragment shader has."""
    explicit = lower_samplers(prune(module), Abilities(GLSL_450, implicit_level=False))
    return uses_derivatives(explicit) or uses_discard(explicit)


@lru_cache(maxsize=16)
def _first_steps(program: Program) -> tuple[Step, ...]:
    moves = program.interface.surface and program.interface.entry(VERTEX)
    if moves and _needs_pixels(replace(program.module, roots=(moves.callee,))):
        raise moves.callee.span.error(
            "displacement() runs for vertices, which have no derivatives and cannot discard; "
            "read a mipmapped texture with textureLod"
        )
    return Step("check", program.module), *run_transforms(program.module, first_transforms(program))


def checked_module(program: Program) -> Module:
    """Return the program's module with its gradients written, before it is joined to a stage."""
    return _first_steps(program)[-1].module


@lru_cache(maxsize=16)
def block_plan(program: Program) -> BlockPlan | None:
    if program.content is not FIELD or program.interface.surface or program.interface.sphere:
        return None
    return plan_blocks(checked_module(program), program.entry.callee, program.block_functions)


@lru_cache(maxsize=16)
def shared_steps(program: Program, stage: Stage, variant: Variant) -> tuple[tuple[Step, ...], bool]:
    """The steps that all targets with this stage share, and whether samples were hoisted."""
    plan = block_plan(program) if stage.is_dispatched and not variant.checks_loops else None
    steps = (*_first_steps(program), *([Step("hoist_samples", plan.module)] if plan else []))
    later = run_transforms(steps[-1].module, shared_transforms(program, stage, plan, variant))
    return (*steps, *later), plan is not None
