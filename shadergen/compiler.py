"""Drive the compiler: a source to a checked program, and a program to one target's shader."""

import gc
import math
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from shadergen import templates
from shadergen.emit.printer import Printer
from shadergen.emit.reflection import VERSION, describe_uniforms
from shadergen.errors import ShaderWarning, SourceError, UsageError
from shadergen.files import display
from shadergen.framing import frame
from shadergen.front import tree
from shadergen.front.arithmetic import narrow
from shadergen.front.loader import OptionValue
from shadergen.front.program import BLOCK_SIDE, Program, read_program
from shadergen.front.traversal import map_declarations
from shadergen.front.tree import Callee, Declaration, Module, Value
from shadergen.lower import samplers, uniforms
from shadergen.lower.blocks import BlockPlan, plan_blocks
from shadergen.lower.derivatives import flip_derivatives, uses_derivatives, uses_discard
from shadergen.lower.engine_colors import follow_engine_colors
from shadergen.lower.entry import add_entry, prepare_library
from shadergen.lower.flow import tidy_flow
from shadergen.lower.globals import promote_unwritten
from shadergen.lower.iterations import SAFE_ITERATIONS, iteration_bounds
from shadergen.lower.prune import prune
from shadergen.lower.returns import merge_many_returns
from shadergen.lower.switches import avoid_mesa_faults
from shadergen.lower.undefined import define_the_undefined
from shadergen.shader import Reflection, Shader
from shadergen.targets import Target, find_target
from shadergen.textures.formats import FORMATS, require_format
from shadergen.textures.sizes import Size, atlas_tiles

_RECURSION_LIMIT = 6000
_SHARED_PASSES = (
    define_the_undefined,
    tidy_flow,
    avoid_mesa_faults,
    merge_many_returns,
    tidy_flow,
    prune,
)
# llvmpipe fills its vectors along x alone, and they are 8 wide with AVX2.
_WORKGROUPS = {2: (8, 8, 1), 3: (8, 4, 2)}


@contextmanager
def _compiling(path: Path) -> Iterator[None]:
    """The stages recurse over the tree, which the nesting limit lets go deeper than Python does.

    They also make many objects and almost no cycles, so collecting would only cost time.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except RecursionError:
        raise SourceError(f"{display(path)}:1:1: error: the code nests too deeply") from None
    finally:
        if was_collecting:
            gc.enable()


def load_program(
    path: Path,
    options: Mapping[str, OptionValue],
    include: Sequence[Path] = (),
    project: Path | None = None,
    only: Sequence[str] = (),
) -> Program:
    with _compiling(path):
        program = read_program(path, options, include, project, only)
    for message in program.warnings:
        warnings.warn(message, ShaderWarning, stacklevel=2)
    return program


def compile_program(
    program: Program,
    target: str | Target,
    *,
    format: str | None = None,
    size: Size | None = None,
    defaults: Mapping[str, Value] | None = None,
    variant: str = "",
) -> Shader:
    """`format`, `size` and `defaults` replace the source's own.

    The runners ask for two variants: "loop_probe" shows where the driver cut a loop short, and
    "float_bits" draws the bytes of one channel.
    """
    target = find_target(target) if isinstance(target, str) else target
    format_ = FORMATS[require_format(format or program.format)].carrier
    size = size or program.size
    with _compiling(program.path):
        stage = _stage(program, target)
        module, blocks = _lower_for_stage(program, stage, variant == "loop_probe")
        bounds = iteration_bounds(module)
        entry = module.roots[0]
        # A plan for blocks is made only where it stays under the cap.
        is_long = isinstance(entry, Callee) and not blocks and bounds[entry] > SAFE_ITERATIONS
        module = samplers.lower_samplers(
            _with_defaults(module, defaults or {}, size), target.samplers
        )
        if target.top_down and program.kind != "field":
            module = flip_derivatives(module)
        if target.converts_colors:
            is_flat = program.is_picture and stage == "fragment"
            module = follow_engine_colors(module, converts_result=is_flat)
        for lowering in (*target.passes, prune):
            module = lowering(module)
        printer = target.printer(module, _overloaded_exports(program))
        reflection = _reflect(program, target, printer, stage, format_, size, blocks=blocks)
        code = frame(program, target, printer, reflection, variant)
    binary = target.assemble(code, stage) if target.assemble else None
    return Shader(target.name, code, reflection, is_long, binary)


@lru_cache(maxsize=16)
def _tidied(program: Program) -> Module:
    return promote_unwritten(program.module)


@lru_cache(maxsize=16)
def _needs_fragment_stage(program: Program) -> bool:
    module = prune(program.module)
    explicit = samplers.lower_samplers(module, samplers.Abilities(implicit_level=False))
    return uses_derivatives(explicit) or uses_discard(module)


def _stage(program: Program, target: Target) -> str:
    if program.kind == "library":
        if "library" not in target.extensions:
            raise UsageError(f"{display(program.path)} is a library, which {target.name} cannot be")
        return "library"
    if "surface" in target.extensions:
        return "surface"
    wants_compute = ("picture" if program.is_picture else "field") in target.computes
    return "compute" if wants_compute and not _needs_fragment_stage(program) else "fragment"


@lru_cache(maxsize=16)
def block_plan(program: Program) -> BlockPlan | None:
    is_field = program.kind == "field"
    return plan_blocks(_tidied(program), program.entry) if is_field and program.entry else None


@lru_cache(maxsize=16)
def _lower_for_stage(program: Program, stage: str, probe: bool) -> tuple[Module, bool]:
    """What all targets share. Also says whether the result bakes in blocks."""
    plan = block_plan(program) if stage == "compute" and not probe else None
    module = plan.module if plan else _tidied(program)
    if stage == "library":
        module = prepare_library(module)
    else:
        module = add_entry(program, module, stage, plan, probe=probe)
    module = uniforms.split_structs(prune(module))
    if program.kind == "effect":
        module = uniforms.decode_colors(module)
    for lowering in _SHARED_PASSES:
        module = lowering(module)
    return module, plan is not None


def _with_defaults(module: Module, defaults: Mapping[str, Value], size: Size) -> Module:
    by_role = {"size": size, "resolution": (*size, 1)}
    by_role |= {"tiles": atlas_tiles(size)} if len(size) == 3 else {}

    def change(item: Declaration) -> Declaration:
        if not isinstance(item, tree.Uniform):
            return item
        parameter, type_ = item.parameter, item.parameter.type
        default = by_role.get(parameter.role, parameter.default)
        if parameter.name in defaults and not parameter.role:
            default = defaults[parameter.name]
        default = tuple(narrow(number, type_.base.scalar) for number in default[: type_.size])
        is_same = list(map(repr, default)) == list(map(repr, parameter.default))
        return item if is_same else replace(item, parameter=replace(parameter, default=default))

    return map_declarations(module, change)


def _overloaded_exports(program: Program) -> set[str]:
    """A library's names must not change with the functions that `--only` happens to keep."""
    if program.kind != "library":
        return set()
    seen: set[str] = set()
    repeated: set[str] = set()
    for function in program.module.functions:
        (repeated if function.callee.name in seen else seen).add(function.callee.name)
    return repeated


def _reflect(
    program: Program,
    target: Target,
    printer: Printer,
    stage: str,
    format_: str,
    size: Size,
    *,
    blocks: bool,
) -> Reflection:
    reflection: Reflection = {
        "version": VERSION,
        "name": program.name,
        "target": target.name,
        "file": program.name + target.extensions[stage],
        "kind": program.kind,
        "stage": stage,
    }
    module = printer.module
    if stage == "library":
        exports = (root for root in module.roots if isinstance(root, Callee))
        reflection["functions"] = [
            {
                "name": printer.names[callee],
                "source_name": callee.name,
                "returns": callee.returns.name,
                "parameters": [type_.name for type_ in callee.types],
            }
            for callee in exports
        ]
    else:
        reflection["entry_points"] = dict((target.entry_points or {}).get(stage, {stage: "main"}))
        reflection |= {"size": list(size), "format": format_}
        if program.is_picture:
            reflection["first_row"] = "top" if target.top_down else "bottom"
    if stage == "compute":
        group = _WORKGROUPS[len(size)]
        side = (program.block_side or BLOCK_SIDE) if blocks else 1
        covered = [count * (side if axis < len(size) else 1) for axis, count in enumerate(group)]
        reflection |= {
            "output": {"name": "u_output", "group": 0, "binding": target.bindings[1]},
            "workgroup_size": list(group),
            "texels_per_workgroup": covered,
            "dispatch": [math.ceil(n / m) for n, m in zip((*size, 1), covered, strict=False)],
        }
    elif stage == "surface":
        reflection["function"] = printer.names[module.roots[0]]
        reflection["arguments"] = [printer.names[variable] for variable in module.passed]
    elif stage == "fragment" and target.vertex_shader:
        reflection["vertex_shader"] = templates.render(f"{target.frames}/vertex.jinja")
    return reflection | describe_uniforms(module, printer.names, target.bindings[0])
