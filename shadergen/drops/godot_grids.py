"""Add the scripts that fill a library's grids in Godot without making the game wait."""

import re
from dataclasses import replace

from shadergen.compile.driver import workarounds_for
from shadergen.compile.grid_kernels import grid_kernel
from shadergen.compile.target import Target
from shadergen.drops.contents import Item
from shadergen.drops.folder import Draft
from shadergen.ir.tree import Function
from shadergen.support.reflection import Reflection
from shadergen.support.stages import COMPUTE

_STRUCT = re.compile(r"^class (\w+):\n(?:\n*\t.*\n)+", re.MULTILINE)


def draft_grids(library: Item, twin: Reflection, target: Target, draft: Draft) -> None:
    """Add NAME_grids.gd, which games call, and NAME_worker.gd, which its threads run."""
    code = (draft.folder / twin["file"]).read_text(encoding="utf-8")
    module = library.program.module
    sampled = {f.callee.name: f for f in module.functions if f.grid_axes}
    sources = {each["name"]: each["source_name"] for each in twin["functions"]}
    grids = []
    for grid in twin["grids"]:
        function = sampled[sources[grid["function"]]]
        signature = re.search(rf"^static func {grid['name']}\(([^)]*)\)", code, re.MULTILINE)
        assert signature
        grids.append(
            {
                "name": grid["name"],
                "axes": function.grid_axes,
                "parameters": re.findall(r"(\w+): ([\w\[\]]+)", signature[1])[1:],
                "gpu": _for_gpu(library, function, twin, target),
            }
        )
    draft.copy("godot/shadergen_kernel.gd", "godot/shadergen_grid.gd")
    # A thread needs variables of its own, but has to take the structs that the game has made.
    worker = _STRUCT.sub(rf'const \1 := preload("{twin["file"]}").\1\n', code)
    draft.write(f"{library.name}_worker.gd", re.sub("^static ", "", worker, flags=re.MULTILINE))
    described = {"item": library, "grids": grids, "structs": _STRUCT.findall(code)}
    draft.render(f"{library.name}_grids.gd", "godot/grids.gd.jinja", **described)


def _for_gpu(library: Item, sampled: Function, twin: Reflection, target: Target) -> Reflection:
    """Describe a grid's kernel as shadergen_grid.gd takes it; empty if there can be none."""
    if not (made := grid_kernel(library.program, sampled)):
        return {}
    kernel, arguments = made
    # Godot compiles the code only when a game runs, so it is validated here as plain GLSL.
    plain = replace(target.suited_to(kernel.content), wrappers="drops/godot/grid")
    plain = replace(plain, validator="glslang", extensions={COMPUTE: "_grids.gd"})
    shader = replace(library, program=kernel).shader(plain)
    names = {each["parameter"]: each["name"] for each in shader.reflection["uniforms"]}
    faults = workarounds_for(kernel, target.name, in_blocks=False)
    keys = ("buffers", "images", "textures", "uniforms", "uniform_buffer")
    return {
        "code": shader.code,
        "reflection": {k: v for k, v in shader.reflection.items() if k in keys},
        "uniforms": {
            names[each["parameter"]]: each["name"]
            for each in twin["uniforms"]
            if each["parameter"] in names
        },
        "arguments": [names.get(each, "") for each in arguments],
        "suits_software": not (faults.is_flat or faults.moves_tables),
    }
