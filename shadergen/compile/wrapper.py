"""Put the printed code into a wrapper: the target's own, or one of the user's."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from shadergen.analysis.features import reads_clock, uses_derivatives
from shadergen.compile.shader import NOTICE
from shadergen.compile.target import Target
from shadergen.compile.variant import Variant
from shadergen.emit import layout
from shadergen.emit.bridge import SCAFFOLD
from shadergen.emit.printer import Printer
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.host_inputs import HOST_INPUTS
from shadergen.ir.program import Program
from shadergen.ir.traversal import expand_declarations
from shadergen.ir.tree import Callee, Symbol, Uniform
from shadergen.ir.types import SAMPLERS
from shadergen.lower.legalize.mutable_globals import passed_uniforms
from shadergen.lower.simplify.prune import prune
from shadergen.support import templates
from shadergen.support.contents import PICTURE
from shadergen.support.formats import FORMATS
from shadergen.support.reflection import Reflection
from shadergen.support.stages import FRAGMENT, Stage, stage_of


def wrap(
    program: Program, target: Target, printer: Printer, reflection: Reflection, variant: Variant
) -> tuple[str, str]:
    """Return the finished code, and the text that glslang or spirv-cross makes it from."""
    module, names, stage = printer.module, printer.names, stage_of(reflection)
    is_staged = bool(program.content.stage)
    header, entry = _header(program, printer), module.entries.get(stage)
    variables: dict[str, Any] = {
        "header": header,
        "uniforms": printer.uniforms(),
        "code": printer.code(),
        "entry": reflection.get("function") or (names[entry] if entry else ""),
        "reflection": reflection,
        "placement": printer.placement,
        "is_picture": program.content is PICTURE,
        "dimensions": program.dimensions,
        "roles": {
            u.parameter.role: names[u.variable]
            for u in module.uniforms
            if u.variable in module.roots
        },
        "engine_inputs": [
            (u.parameter.role or u.parameter.follows, u.variable.type.name, names[u.variable])
            for u in passed_uniforms(module)
        ],
    }
    text = templates.render(
        f"{target.wrappers}/{program.content.noun if is_staged else stage.name}.jinja",
        **variables,
        wgsl_format=FORMATS[reflection.get("format", program.format)].wgsl,
        derivatives=uses_derivatives(module),
        reads_clock=partial(reads_clock, program),
        variant=variant,
        output=program.interface.output,
        surface=program.interface.surface,
        scene_inputs=program.interface.scene_inputs,
        host_inputs=HOST_INPUTS,
        scaffold=SCAFFOLD,
        printer=printer,
        samplers=SAMPLERS,
        stages={each.name: each for each in module.entries},
        exports=[(names[root], root.types) for root in module.roots if isinstance(root, Callee)],
    )
    given = text
    if target.translate:
        text = f"{header}\n\n{target.translate(text, stage, printer.placement)}"
    if target.own_wrapper and program.can_run and not (is_staged or variant.needs_our_wrapper):
        from shadergen.front.templating import render_wrapper

        text = given = render_wrapper(target.own_wrapper, variables | {"default": text})
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n", given


def for_stage(printer: Printer, stage: Stage) -> Printer:
    """Return a printer of one of a program's stages. All names stay as they are in the other."""
    module = printer.module
    roots: tuple[Symbol, ...] = (
        module.entries[stage],
        *(port.variable for port in module.ports_of(stage)),
    )
    uniforms = {uniform.variable for uniform in module.uniforms}
    if printer.has_loose_uniforms:
        unused = uniforms - used_symbols(module, module.entries.values())
        uniforms &= used_symbols(module, roots) | (unused if stage is FRAGMENT else set())
    part = prune(replace(module, roots=(*roots, *uniforms)))
    part = expand_declarations(
        part, lambda d: [] if isinstance(d, Uniform) and d.variable not in uniforms else [d]
    )
    return printer.for_part(part)


def wrap_types(program: Program, printer: Printer) -> str:
    types = printer.types()
    return types and f"{_header(program, printer)}\n\n{types}\n"


def _header(program: Program, printer: Printer) -> str:
    lines = [*program.header, NOTICE.format(program.path.name)]
    return "\n".join(layout.comments(lines, printer.comment_mark))
