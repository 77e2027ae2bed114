"""Drive the compiler: a source to a checked program, and a program to one target's shader."""

import gc
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from shadergen.analysis.branch_depth import SAFE_DEPTH, branch_depth
from shadergen.analysis.iterations import SAFE_ITERATIONS, iteration_bounds
from shadergen.compile.lowering import Step, choose_stage, run_transforms, shared_steps
from shadergen.compile.pipeline import target_transforms, variant_transforms
from shadergen.compile.placing import place
from shadergen.compile.reflecting import reflect
from shadergen.compile.shader import PASS_MARK, Shader, of_vertex_shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target
from shadergen.compile.variant import AS_SHIPPED, Variant
from shadergen.compile.wrapper import for_stage, wrap, wrap_types
from shadergen.emit.printer import Printer
from shadergen.front.program import NO_HINTS, Hints, read_program
from shadergen.ir.builtins import HLSL, SPIRV
from shadergen.ir.program import BLOCK_SIDE, OptionValue, Program
from shadergen.ir.types import Value
from shadergen.lower.driver_faults.layers import is_beyond_naga
from shadergen.lower.driver_faults.loops import has_fragile_loops
from shadergen.lower.driver_faults.predication import has_fragile_switch
from shadergen.lower.driver_faults.tables import find_tables
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import SourceError, warn
from shadergen.support.formats import FORMATS, require_format
from shadergen.support.reflection import Reflection
from shadergen.support.sizes import Size
from shadergen.support.stages import FRAGMENT, NATIVE, SURFACE, VERTEX, stage_of

_RECURSION_LIMIT = 6000


@contextmanager
def compiling(path: Path) -> Iterator[None]:
    """Raise the recursion limit, which the front end and the transforms would exceed.

    They also make many objects and almost no cycles, so collecting would only cost time.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except RecursionError:
        raise SourceError(Diagnostic("error", "the code nests too deeply", Place(path))) from None
    finally:
        if was_collecting:
            gc.enable()


def load_program(
    path: Path,
    options: Mapping[str, OptionValue],
    include: Sequence[Path] = (),
    project: Path | None = None,
    only: Sequence[str] = (),
    hints: Hints = NO_HINTS,
) -> Program:
    with compiling(path):
        program = read_program(path, options, include, project, only, hints)
    for warning in program.warnings:
        warn(warning)
    return program


def compile_program(
    program: Program,
    target: str | Target,
    *,
    format: str | None = None,
    size: Size | None = None,
    defaults: Mapping[str, Value] | None = None,
    variant: Variant = AS_SHIPPED,
    observe: Callable[[Step], object] | None = None,
) -> Shader:
    """Compile for one target. `format`, `size` and `defaults` replace the source's own."""
    target = find_target(target) if isinstance(target, str) else target
    if program.content.stage is NATIVE and choose_stage(program, target):
        from shadergen.compile.native import native_shader

        return native_shader(program, size or program.size)
    asked, target = target, target.suited_to(program.content)
    stored = FORMATS[require_format(format or program.format)]
    is_cube = program.can_run and program.output.is_cube
    size, observe = program.size if is_cube else size or program.size, observe or (lambda _: None)
    plain = variant._replace(checks_loops=False, shows_bits=False, is_watched=False)
    earlier = tuple(
        _filed(
            compile_program(each, _for_passes(asked), size=size, defaults=defaults, variant=plain),
            program,
        )
        for each in program.passes
    )
    with compiling(program.path):
        stage = choose_stage(program, target)
        shared = Variant(checks_loops=variant.checks_loops, in_blocks=variant.in_blocks)
        shared = shared._replace(is_for_cpu=target.is_twin and not program.can_run)
        steps, is_hoisted = shared_steps(program, stage, shared)
        for step in steps:
            observe(step)
        for warning in target.warnings(step.module) if target.warnings else ():
            warn(warning)
        # A plan for blocks is made only where it stays under the cap, and a CPU has none.
        entries = () if is_hoisted or target.is_twin else step.module.entries.values()
        is_long = any(iteration_bounds(step.module)[each] > SAFE_ITERATIONS for each in entries)
        can = target.can
        if variant.is_for_naga:
            can = can._replace(counts_layers=False, image_atomics=False)
        transforms = [
            *variant_transforms(variant, stored if program.content.has_format else None),
            *target_transforms(program, can, stage, defaults or {}, size),
        ]
        for step in run_transforms(steps[-1].module, transforms):
            observe(step)
        printer = target.printer(step.module, place(program, step.module, target))
        side = BLOCK_SIDE if variant.in_blocks else program.block_side or 1
        reflection = reflect(
            program, target, printer, stage, stored.carrier, size, side if is_hoisted else 1
        )
        reflection |= {"passes": [each.reflection for each in earlier]} if earlier else {}
        vertex = None
        if "vertex_file" in reflection:
            described = of_vertex_shader(reflection)
            vertex = _finished(program, target, for_stage(printer, VERTEX), described, variant)
            printer = for_stage(printer, FRAGMENT)
        shader = _finished(program, target, printer, reflection, variant)
    return replace(shader, may_exceed_loop_cap=is_long, passes=earlier, vertex=vertex)


def _finished(
    program: Program, target: Target, printer: Printer, reflection: Reflection, variant: Variant
) -> Shader:
    """Print and wrap one file, and have it assembled if the target is a binary."""
    code, given = wrap(program, target, printer, reflection, variant)
    return Shader(
        target.name,
        code,
        reflection,
        binary=target.assemble(code, stage_of(reflection)) if target.assemble else None,
        converted_from=given if target.translate or target.assemble else "",
        types=wrap_types(program, printer),
    )


def _for_passes(target: Target) -> Target:
    """Return the target for a picture's passes, which get no user's wrapper and no surface."""
    is_surface = SURFACE in target.extensions
    ordinary = replace(find_target(target.name), can=target.can)
    return ordinary if is_surface else replace(target, own_wrapper=None)


def _filed(shader: Shader, owner: Program) -> Shader:
    file = f"{owner.name}{PASS_MARK}{shader.file_name}"
    return replace(shader, reflection=shader.reflection | {"file": file})


def workarounds_for(program: Program, target: str, *, in_blocks: bool) -> Variant:
    """Return every workaround that the program might need on a software driver."""
    with compiling(program.path):
        modules = []
        for each in (each for each in (program, *program.passes) if each.interface.stages):
            stage = choose_stage(each, find_target(target))
            modules.append(shared_steps(each, stage, Variant(in_blocks=in_blocks))[0][-1].module)
        is_spirv = find_target(target).can.language in SPIRV | HLSL
        is_deep = max(map(branch_depth, modules), default=0) > SAFE_DEPTH
        return Variant(
            anchors_loops=is_deep or any(map(has_fragile_loops, modules)),
            is_flat=is_deep or any(map(has_fragile_switch, modules)),
            moves_tables=any(map(find_tables, modules)),
            is_for_naga=is_spirv and any(map(is_beyond_naga, modules)),
        )
