"""Put together a shader's reflection data."""

import math
from operator import mul

from shadergen.compile.target import Target
from shadergen.emit.printer import Printer
from shadergen.emit.reflection import (
    describe_exports,
    describe_grids,
    describe_memory,
    describe_ports,
    describe_uniforms,
)
from shadergen.ir.builtins import GLSL
from shadergen.ir.interface import CUBE_TILES
from shadergen.ir.program import Program
from shadergen.lower.entry.joining import from_engine
from shadergen.support import templates
from shadergen.support.reflection import VERSION, Reflection
from shadergen.support.sizes import Size
from shadergen.support.stages import VERTEX, Stage

# llvmpipe fills its vectors along x alone, and they are 8 wide with AVX2.
_WORKGROUPS = {2: (8, 8, 1), 3: (8, 4, 2)}


def reflect(
    program: Program,
    target: Target,
    printer: Printer,
    stage: Stage,
    format_: str,
    size: Size,
    side: int,
) -> Reflection:
    """Describe a printed shader. In compute, one invocation makes `side` texels along each axis."""
    reflection: Reflection = {
        "version": VERSION,
        "name": program.name,
        "target": target.name,
        "file": program.name + target.extensions[stage],
        "kind": program.kind,
        "stage": stage.name,
    }
    module = printer.module
    entries = {each: printer.names[callee] for each, callee in module.entries.items()}
    reflection |= printer.reflection(program.name)
    if not entries or target.is_twin:
        reflection["functions"] = describe_exports(module, printer.names)
    if grids := describe_grids(module, printer.names):
        reflection["grids"] = grids
    if module.passed and not entries:
        reflection["arguments"] = [printer.names[variable] for variable in module.passed]
    if program.content.stage:
        return reflection | _of_stages(program, target, printer, stage, size)
    if entries:
        main = entries[stage] if target.is_twin else "main"
        reflection["entry_points"] = dict(target.entry_points.get(stage, {stage.name: main}))
        reflection |= {"size": list(size), "format": format_}
        if program.content.is_upright:
            reflection["first_row"] = (
                "top" if target.can.top_down and not program.is_state else "bottom"
            )
        if program.output.is_cube:
            size = tuple(map(mul, size, CUBE_TILES))
            reflection["extent"] = list(size)
    if stage.is_dispatched:
        group = _WORKGROUPS[len(size)]
        covered = [count * (side if axis < len(size) else 1) for axis, count in enumerate(group)]
        reflection |= {
            "output": {"name": "u_output", "group": 0, "binding": target.bindings[1]},
            "workgroup_size": list(group),
            "texels_per_workgroup": covered,
            "dispatch": [math.ceil(n / m) for n, m in zip((*size, 1), covered, strict=False)],
        }
    elif stage.is_included and entries:
        reflection["function"] = entries.get(stage) or entries[VERTEX]
        reflection["arguments"] = [printer.names[variable] for variable in module.passed]
        reflection["inputs"] = from_engine(program)
        if entries.keys() == {VERTEX, stage}:
            reflection["displacement"] = entries[VERTEX]
    elif stage.is_rasterised and target.vertex_shader:
        reflection["vertex_shader"] = templates.render(f"{target.wrappers}/vertex.jinja")
    return reflection | describe_uniforms(module, printer.names, printer.placement)


def _of_stages(
    program: Program, target: Target, printer: Printer, stage: Stage, size: Size
) -> Reflection:
    """Describe what only a program or a kernel has, and its uniforms."""
    module, names = printer.module, printer.names
    usual = {each.name: "main" for each in stage.parts or (stage,)}
    reflection: Reflection = {"entry_points": dict(target.entry_points.get(stage, usual))}
    if stage.is_dispatched:
        reflection["workgroup_size"] = list(program.interface.workgroup_size)
        reflection |= describe_memory(module, names, printer.placement, program.interface)
    else:
        if VERTEX in target.extensions:
            reflection["vertex_file"] = program.name + target.extensions[VERTEX]
        reflection |= {
            "size": list(size),
            "format": program.format,
            "first_row": "top" if target.can.top_down else "bottom",
            "provoking_vertex": "last" if target.can.language in GLSL else "first",
        }
        reflection |= describe_ports(module, names)
    return (
        reflection
        | describe_uniforms(module, names, printer.placement)
        | printer.reflection(program.name)
    )
