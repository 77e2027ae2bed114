"""Add the function that a target's frame calls, around the source's own entry point.

vec4 effect(Inputs i)    ->    vec4 shade(vec2 fragCoord) { ... return toDisplay(effect(i)); }
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from shadergen import templates
from shadergen.front import nodes, snippets, tree
from shadergen.front.dependencies import Dependencies
from shadergen.front.program import Program
from shadergen.front.traversal import map_expressions, map_statements, module_expressions
from shadergen.front.tree import Block, Callee, Declaration, Expr, Module, Stmt, Symbol, Variable
from shadergen.front.types import FLOAT, VEC4, VOID, vector
from shadergen.lower.blocks import BlockPlan
from shadergen.lower.globals import split_initialisers
from shadergen.lower.helpers import Helpers
from shadergen.lower.probe import instrument
from shadergen.lower.prune import prune

# The frame of a compute shader defines this function.
STORE = "store"

_ROLES = {
    "u_resolution": "resolution",
    "u_time": "time_after_epoch",
    "u_epoch": "epoch",
    "u_size": "size",
    "u_origin": "origin",
    "u_tiles": "tiles",
}
_HELPERS = ("toDisplay", "toLinear", "toSrgb", "loopsStillRun")
_SURFACE_INPUTS = ("uv", "position", "normal", "view", "fragCoord")
_UV = "fragCoord / vec2(u_resolution)"
# What the fields of Inputs hold: a flat quad that faces the viewer.
_INPUTS = {
    "uv": ("vec2", _UV),
    "position": ("vec3", f"vec3({_UV} * 2.0 - 1.0, 0.0)"),
    "normal": ("vec3", "vec3(0.0, 0.0, 1.0)"),
    "view": ("vec3", "vec3(0.0, 0.0, 1.0)"),
    "time": ("float", "float(u_epoch) + u_time"),
    "fragCoord": ("vec2", "fragCoord"),
    "resolution": ("vec2", "vec2(u_resolution)"),
    "seconds": ("uint", "u_epoch + uint(u_time)"),
    "subsecond": ("float", "fract(u_time)"),
}
# What a vec3 or vec4 varying holds, by a part of its name.
_VARYINGS = {
    "normal": "vec4({normal}, 0.0)",
    "view": "vec4({view}, 0.0)",
    "pos": "vec4({position}, 1.0)",
    "colou?r": "vec4(1.0)",
    "uv|tex": f"vec4({_UV}, 0.0, 1.0)",
}


def add_entry(
    program: Program, module: Module, stage: str, plan: BlockPlan | None, *, probe: bool
) -> Module:
    """With `probe`, the result shows where the driver cut a loop short, in place of the colour."""
    entry = plan.field if plan else program.entry
    assert entry
    effectful = [g.variable for g in module.globals if g.value and nodes.may_write(g.value)]
    used = set(Dependencies(module.declarations).closure([entry, *effectful]))
    inputs = [g.variable for g in module.globals if g.variable.storage == "input"]
    varyings = {f"varying{n}": v for n, v in enumerate(inputs) if v in used}
    module, initialisers = split_initialisers(module, used)

    helpers = Helpers()
    initialise = Callee("initialise", VOID, (), ())
    store = Callee(STORE, VOID, (vector("int", program.dimensions), VEC4), ("in", "in"))
    samples = plan.samples if plan else ()
    axes, point = program.dimensions, vector("float", program.dimensions)
    # The template calls these stand-ins, and each call is then replaced by an expression.
    hoisted: dict[Callee, Callable[..., Expr]] = {}
    for n, sample in enumerate(samples):
        hoisted[Callee(f"inBlock{n}", sample.twin.returns, (VEC4,) * axes, ("in",) * axes)] = (
            sample.block_call
        )
        hoisted[Callee(f"atTexel{n}", FLOAT, (point,), ("in",))] = sample.plain_call
        hoisted[Callee(f"cells{n}", point, (), ())] = sample.cells
    names: dict[str, Symbol] = {"entry": entry, **varyings}
    names |= {callee.name: callee for callee in (initialise, store, *hoisted)}
    names |= {name: helpers.callee(name) for name in _HELPERS}
    names |= {"shown": program.shown} if program.shown else {}
    given = _SURFACE_INPUTS if stage == "surface" else ("fragCoord",)
    names |= {"Block": samples[0].twin.returns} if samples else {}
    members = _members(entry) if program.kind == "effect" else []
    names |= {"Inputs": entry.types[0]} if members else {}
    output = _output(entry, module, used, names) if program.kind == "main" else ""
    resolutions = [u.variable for u in module.uniforms if u.parameter.role == "resolution"]
    own_resolution = next((v for v in resolutions if v in used or not v.synthetic), None)
    names |= {"u_resolution": own_resolution} if own_resolution else {}

    text = templates.render(
        "support/entry.glsl.jinja",
        kind=program.kind,
        stage=stage,
        dimensions=program.dimensions,
        has_resolution=own_resolution is not None,
        varyings={name: _varying(v, program, given) for name, v in varyings.items()},
        inputs=[(name, *_INPUTS[name]) for name in members if name not in given],
        members=members,
        output=output,
        samples=len(samples),
        is_light=plan and plan.is_light,
        in_blocks=program.block_side != 1,
        probe=probe,
        shows_stage=program.shown is not None,
    )
    # The source may only read its inputs, but the entry writes them.
    writable = {v: replace(v, read_only=False) for v in varyings.values()}
    names |= {name: writable[v] for name, v in varyings.items()}
    added = snippets.check_snippet(snippets.parse_snippet("entry.glsl.jinja", text), names)
    originals = {copy: nodes.name(original) for original, copy in writable.items()}

    def bind_expression(expression: Expr) -> Expr:
        if isinstance(expression, tree.Call) and expression.callee in hoisted:
            return hoisted[expression.callee](*expression.operands)
        if isinstance(expression, tree.Name):
            return originals.get(expression.variable, expression)
        return expression

    def bind_statement(statement: Stmt) -> Block:
        match statement:
            case tree.Evaluate(value=tree.Call(callee=callee)) if callee is initialise:
                return initialisers
        return (statement,)

    shell = Module(tuple(map(_host_uniform, added)), ())
    shell = map_expressions(shell, bind_expression, tree.Call, tree.Name)
    shell = map_statements(shell, bind_statement, tree.Evaluate)
    frame_reads = [u.variable for u in shell.uniforms] + (
        [own_resolution] if own_resolution else []
    )
    module = Module(
        (*module.declarations, *shell.declarations), (shell.functions[-1].callee, *frame_reads)
    )
    if probe:
        module = instrument(module, shell.globals[0].variable, helpers)
    return helpers.add_to(module)


def _host_uniform(declaration: Declaration) -> Declaration:
    if not isinstance(declaration, tree.Global) or declaration.variable.storage != "uniform":
        return declaration
    return host_uniform(declaration.variable, _ROLES[declaration.variable.name])


def host_uniform(variable: Variable, role: str) -> tree.Uniform:
    zeroes = (0,) * variable.type.size
    return tree.Uniform(variable, tree.Parameter(variable.name, variable.type, zeroes, role=role))


def _members(entry: Callee) -> list[str]:
    """A source may declare an Inputs of its own, with the fields that it wants."""
    for field in entry.types[0].fields:
        if _INPUTS.get(field.name, ("", ""))[0] != field.type.name:
            known = ", ".join(f"{type_} {name}" for name, (type_, _) in _INPUTS.items())
            raise field.span.error(f"nothing fills '{field.name}'; Inputs can hold {known}")
    return [field.name for field in entry.types[0].fields]


def _varying(variable: Variable, program: Program, given: Sequence[str]) -> str:
    if variable.name == "gl_FragCoord":
        return "vec4(fragCoord, 0.5, 1.0)"
    if program.is_picture and variable.type.name == "vec2":
        return _UV
    if program.is_picture and variable.type.name in ("vec3", "vec4"):
        for pattern, value in _VARYINGS.items():
            if re.search(pattern, variable.name, re.IGNORECASE):
                inputs = {n: n if n in given else text for n, (_, text) in _INPUTS.items()}
                return f"{variable.type}({value.format_map(inputs)})"
    raise variable.span.error(
        f"there is no vertex shader to fill '{variable.name}'; in a picture, an 'in vec2' gets "
        "the UV, and a position, normal, view or colour is recognised by its name"
    )


def _output(entry: Callee, module: Module, used: set[Symbol], names: dict[str, Symbol]) -> str:
    """Bind the colour that a whole fragment shader writes, and return it as a vec4."""
    outputs = [g.variable for g in module.globals if g.variable.storage == "output"]
    outputs = [variable for variable in outputs if variable in used]
    if not outputs:
        raise entry.span.error("main() writes neither gl_FragColor nor an 'out' variable")
    type_ = outputs[0].type
    if len(outputs) > 1 or (type_.kind == "array" and type_.length > 1):
        place = entry if outputs[-1].synthetic else outputs[-1]
        raise place.span.error("only one colour output is supported")
    if type_.base.scalar != "float" or type_.base.kind == "matrix":
        raise outputs[0].span.error("the output must be float, vec2, vec3 or vec4")
    names["output"] = outputs[0]
    color = "output[0]" if type_.kind == "array" else "output"
    return f"vec4({', '.join([color, *('0.0', '0.0', '1.0')[type_.base.rows - 1 :]])})"


def prepare_library(module: Module) -> Module:
    """A library has no entry point, so nothing can fill inputs or run initialisers."""
    module = prune(module)
    for expression in module_expressions(module):
        if isinstance(expression, tree.Name) and expression.variable.storage in ("input", "output"):
            name = expression.variable.name
            raise expression.span.error(f"a library cannot use '{name}'; pass it as a parameter")
    module, initialisers = split_initialisers(module, {g.variable for g in module.globals})
    if initialisers:
        variable = next(g.variable for g in module.globals if not g.value)
        raise variable.span.error(f"in a library, '{variable.name}' needs a constant initialiser")
    return module
