"""The dialects of sources that are written for a stage: programs and kernels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from shadergen.front import snippets, syntax
from shadergen.front.checker import Checker
from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE
from shadergen.front.linking import link
from shadergen.front.loader import Loader
from shadergen.ir import camera, nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.interface import Entry, Interface, Output
from shadergen.ir.parameters import Parameter
from shadergen.ir.stage_values import STAGE_VALUES
from shadergen.ir.traversal import (
    find_everywhere,
    map_declarations,
    map_expressions,
    map_functions,
    renaming,
    rewrite_function,
)
from shadergen.ir.tree import (
    Callee,
    Declaration,
    Expr,
    Module,
    Port,
    Symbol,
    Uniform,
    Variable,
)
from shadergen.ir.types import FLOAT, VEC4, Type, array, locations_taken
from shadergen.support import contents, templates
from shadergen.support.errors import SourceError
from shadergen.support.paths import NAMES_FRAGMENT, sibling_name
from shadergen.support.spans import SourceFile, Span
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX, Stage

# What a program's stages can use without declaring it, besides the built-in variables.
_OF_THREE = {VERTEX: "three_vertex.glsl", FRAGMENT: "three_fragment.glsl"}
_DRAW_BUFFERS = 4


def find_fragment(file: SourceFile, loader: Loader) -> SourceFile | None:
    """Return the fragment shader that goes with a vertex shader, or None for any other source."""
    if stated := NAMES_FRAGMENT.search(file.text):
        return loader.load(loader.find(stated[1], Span(file, *stated.span(1)), relative=True))
    if not (name := sibling_name(file.path)):
        return None
    try:
        path = loader.find(name, start := Span(file, 0, 0), relative=True)
    except SourceError:
        raise start.error(
            f"a vertex shader needs {name} beside it, or `// @fragment FILE`"
        ) from None
    return loader.load(path)


def is_kernel(unit: Sequence[syntax.Declaration]) -> bool:
    defaults = (item for item in unit if isinstance(item, syntax.Defaults))
    return any("local_size" in word for item in defaults for word in item.qualifiers)


@cache
def _built_in(stage: Stage) -> list[tuple[tuple[str, ...], Port]]:
    """Return the stage's built-in variables, each with the names that a source knows it by."""

    def port(name: str, type_: Type, is_output: bool, **more: Any) -> Port:
        storage = "output" if is_output else "input"
        variable = Variable(name, type_, storage, read_only=not is_output, synthetic=True)
        ends = (stage, None) if is_output else (None, stage)
        return Port(variable, name, *ends, **more)

    found: list[tuple[tuple[str, ...], Port]] = [
        (
            (v.name, v.vulkan or v.name, f"{v.name}EXT"),
            replace(port(v.plain_name, v.type, v.is_output, builtin=v), name=v.name),
        )
        for v in STAGE_VALUES
        if v.stage is stage
    ]
    if stage is FRAGMENT:
        color = port("fragColor", VEC4, is_output=True)
        several = port("fragData", array(VEC4, _DRAW_BUFFERS), is_output=True)
        found += [(("gl_FragColor", "pc_fragColor"), replace(color, name="gl_FragColor"))]
        found += [(("gl_FragData",), replace(several, name="gl_FragData"))]
    return found


def with_stage_names(
    common: Sequence[Declaration], stage: Stage
) -> tuple[list[Declaration], dict[str, Symbol]]:
    """Return what a stage has predeclared, and the names that it is known by."""
    own = [item for item in common if not is_of_pictures(item)]
    own += _of_three(stage) if stage in _OF_THREE else []
    names = snippets.symbols(own)
    for aliases, port in _built_in(stage):
        own.append(port)
        names |= dict.fromkeys(aliases, port.variable)
    return own, names


def is_of_pictures(item: Declaration) -> bool:
    return isinstance(item, tree.Global) and item.variable.name.startswith("gl_Fr")


@cache
def _of_three(stage: Stage | None) -> list[Declaration]:
    if stage is None:
        return snippets.check_snippet(snippets.parse_snippet("three.glsl"), {})
    own = snippets.check_snippet(snippets.parse_snippet(_OF_THREE[stage]), {})
    return [
        *_of_three(None),
        *(
            Port(item.variable, item.variable.name, None, stage)
            if isinstance(item, tree.Global) and item.variable.storage == "input"
            else item
            for item in own
        ),
    ]


def _at_base_level(module: Module, entry: Symbol) -> Module:
    """Without neighbouring pixels to choose a mipmap level by, `texture` reads level 0."""
    used = used_symbols(module, [entry])

    def rule(call: tree.Builtin) -> Expr:
        found = re.fullmatch("(texture(?:Proj)?)(Offset)?", call.name)
        if not found:
            return call
        sampler, point, *rest = call.operands
        operands = (sampler, point, nodes.zero(FLOAT), *rest[: bool(found[2])])
        return tree.Builtin(call.type, call.span, operands, f"{found[1]}Lod{found[2] or ''}")

    return map_functions(
        module, lambda f: rewrite_function(f, rule, tree.Builtin) if f.callee in used else f
    )


def _with_declared_uniforms(module: Module) -> Module:
    """Where one stage declares a uniform that the other finds predeclared, make them one."""
    uniforms = [uniform.variable for uniform in module.uniforms]
    own = {(each.name, each.type): each for each in uniforms if not each.synthetic}
    same = {v: own[v.name, v.type] for v in uniforms if v.synthetic and (v.name, v.type) in own}
    return map_expressions(module, renaming(same), tree.Name)


def _following_camera(parameter: Parameter) -> Parameter:
    if parameter.fields:
        fields = tuple(map(_following_camera, parameter.fields))
        return replace(parameter, fields=fields, default=sum((f.default for f in fields), ()))
    follows = camera.usual_uniform(parameter.name, parameter.type)
    if not follows or parameter.role or any(parameter.default):
        return parameter
    default = camera.camera_value(follows, parameter.type, PICTURE_SIZE, {})
    return replace(parameter, follows=follows, default=default, lacks_default=False)


def _written_elements(module: Module) -> Module:
    """Shorten gl_FragData to the elements that the source writes, if its indices are constant."""
    whole = _built_in(FRAGMENT)[-1][1].variable
    uses = [n for n in find_everywhere(module, tree.Name) if n.variable is whole]
    indexed = (i for i in find_everywhere(module, tree.Index) if i.operands[0] in uses)
    indices = [known[0] for each in indexed if (known := constant_value(each.operands[1]))]
    if not uses or len(indices) < len(uses):
        return module
    short = replace(whole, type=array(VEC4, int(max(indices)) + 1))

    def shorten(item: Declaration) -> Declaration:
        return (
            replace(item, variable=short)
            if isinstance(item, Port) and item.variable is whole
            else item
        )

    return map_expressions(map_declarations(module, shorten), renaming({whole: short}), tree.Name)


def describe_program(module: Module, checker: Checker) -> tuple[Module, Interface]:
    """Link the stages, whose entry points are the module's roots, and say what they draw."""

    def annotated(item: Declaration) -> Declaration:
        if isinstance(item, Uniform):
            return replace(item, parameter=_following_camera(item.parameter))
        if isinstance(item, Port) and item.is_attribute:
            return replace(item, usual=camera.usual_attribute(item.name, item.variable.type))
        if isinstance(item, Port) and item.variable in checker.invariant:
            return replace(item, qualifiers=item.qualifiers | {"invariant"})
        return item

    module = _with_declared_uniforms(map_declarations(_written_elements(module), annotated))
    vertex, fragment = (root for root in module.roots if isinstance(root, Callee))
    module = link(_at_base_level(module, vertex), checker.log)
    used = used_symbols(module, module.roots)
    outputs = [
        port.variable.type for port in module.ports if port.is_output and port.variable in used
    ]
    if not (outputs or checker.log.has_errors):
        checker.log.error(fragment.span, "main() writes neither gl_FragColor nor an 'out' variable")
    names = {port.name for port in module.ports if port.is_output and port.variable in used}
    if names > {"gl_FragColor"}:
        other = min(names - {"gl_FragColor"})
        checker.log.error(fragment.span, f"main() cannot write both gl_FragColor and {other}")
    is_one_color = sum(map(locations_taken, outputs)) == 1 and outputs[0].base.scalar == "float"
    attributes = {
        port.name: port
        for port in module.ports
        if port.is_attribute and (port.variable in used or not port.variable.synthetic)
    }
    output = Output(PICTURE_FORMAT, contents.MESH if is_one_color else contents.OUTPUTS)
    entries = Entry(VERTEX, vertex), Entry(FRAGMENT, fragment)
    return module, Interface("program", PICTURE_SIZE, entries, output, arrays=attributes)


def describe_kernel(module: Module, checker: Checker) -> tuple[Module, Interface]:
    (main,) = (root for root in module.roots if isinstance(root, Callee))
    arrays = {each.name: each for each in module.memories if each.variable.storage != "shared"}
    interface = Interface(
        "kernel",
        (1, 1),
        (Entry(COMPUTE, main),),
        Output(PICTURE_FORMAT, contents.KERNEL),
        arrays=arrays,
        workgroup_size=tuple(checker.workgroup_size),
    )
    return _at_base_level(module, main), interface


def covering_vertex_shader(path: Path, varyings: Mapping[Variable, str]) -> SourceFile:
    """Write the vertex shader of a fragment shader that has none, but needs to be a program."""
    given = {v.name: (v.type, meaning) for v, meaning in varyings.items() if not v.synthetic}
    return SourceFile(path, templates.render("support/covering.vert.jinja", varyings=given))
