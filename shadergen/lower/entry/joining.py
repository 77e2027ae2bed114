"""Add the function that a target's wrapper calls, around the source's own entry point.

vec4 effect(Inputs i)    ->    vec4 shade(vec2 fragCoord) { ... return toDisplay(effect(i)); }
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from shadergen.analysis.unset import read_while_unset
from shadergen.front import snippets
from shadergen.ir import host_inputs, nodes, tree
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.host_inputs import ORIGIN, SIZE, HostInput
from shadergen.ir.interface import INPUTS, PLACE, RAY_DIRECTION, RAY_ORIGIN, Entry
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import BLOCK_SIDE, Program
from shadergen.ir.traversal import clone, map_expressions, map_functions, map_statements, with_body
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Symbol, Variable
from shadergen.ir.types import FLOAT, UINT, VEC2, VEC4, VOID, Type, vector
from shadergen.lower.driver_faults.loops import instrument
from shadergen.lower.entry.blocks import CELLS_PER_TEXEL, BlockPlan
from shadergen.lower.entry.calls import Call, spell_call, spell_input, spell_varying
from shadergen.lower.entry.global_initialisers import split_initialisers
from shadergen.lower.filtering.roots import filter_entry, is_filtered, without_marks
from shadergen.lower.gradients.promises import differentiate
from shadergen.lower.helpers import Helpers
from shadergen.support import templates
from shadergen.support.stages import VERTEX, Stage

_HELPERS = ("toDisplay", "toLinear", "toSrgb", "loopsStillRun", "cubeRay")
_SURFACE_INPUTS = ("uv", "position", "normal", "view", "fragCoord")


def add_entry(
    module: Module,
    program: Program,
    stage: Stage,
    plan: BlockPlan | None = None,
    checks_loops: bool = False,
    fits_blocks: bool = False,
) -> Module:
    """Add the stage's entry. With `checks_loops`, it shows where the driver cut a loop short.

    With `fits_blocks`, it bakes in blocks without checking that they suit the uniforms' values.
    """
    entry = plan.field if plan else program.entry.callee
    effectful = [g.variable for g in module.globals if g.value and nodes.may_write(g.value)]
    surface, read = program.interface.surface, program.interface.scene_inputs
    vertex = program.interface.entry(VERTEX)
    moving = [vertex.callee] if vertex else []
    used = used_symbols(module, [entry, *moving, *effectful])
    module, initialisers = split_initialisers(
        _start_outputs(module, program.entry), used, None if vertex else program.entry.callee
    )
    given = (*_SURFACE_INPUTS, *from_engine(program)) if stage.is_included else ("fragCoord",)
    if sphere := program.interface.sphere:
        given = (*_SURFACE_INPUTS, "worldPosition", PLACE)
    if program.output.is_cube:
        given = (*given, RAY_ORIGIN, RAY_DIRECTION)
    call = Call([], "", {}) if surface else spell_call(program.entry, given, read)
    varyings = {f"varying{n}": v for n, v in enumerate(program.entry.varyings)}
    # The source may only read its inputs, but the entry writes them.
    writable = {name: replace(variable, read_only=False) for name, variable in varyings.items()}

    resolutions = [u for u in module.uniforms if u.parameter.supplied is host_inputs.RESOLUTION]
    own = [u.variable for u in resolutions if u.variable in used or not u.variable.synthetic][:1]
    uniforms = [
        host_uniform(Variable(name, type_, "uniform", synthetic=True), supplied)
        for name, type_, supplied in _host_inputs(program, stage, has_resolution=bool(own))
    ]
    helpers = Helpers()
    initialise = Callee("initialise", VOID, (), ())
    # The wrapper of a compute shader defines this one.
    store = Callee("store", VOID, (vector("int", program.dimensions), VEC4), ("in", "in"))
    hoisted = _stand_ins(plan, program.dimensions) if plan else {}
    names: dict[str, Symbol] = {"entry": entry, **writable, **call.names}
    names |= {each.name: each for each in (initialise, store, *hoisted)}
    names |= {uniform.variable.name: uniform.variable for uniform in uniforms}
    names |= {name: helpers.callee(name) for name in _HELPERS}
    names |= {"toDisplay": VEC4} if program.is_raw else {}  # a constructor changes nothing
    names |= {"u_resolution": own[0]} if own else {}
    names |= {f"u_{name}": u.variable for u in module.uniforms if (name := u.parameter.follows)}
    names |= dict(zip(("Inputs", "Material"), entry.types, strict=True)) if surface else {}
    names |= {"displacement": vertex.callee} if vertex else {}
    names |= {"shown": program.shown} if program.shown else {}
    names |= {"Block": plan.samples[0].block.returns} if plan else {}

    kind = "material" if surface else program.content.noun
    template = f"{'blocks' if plan else 'sphere' if sphere else kind}.glsl.jinja"
    text = templates.render(
        f"support/{template}",
        stage=stage,
        output=program.output,
        dimensions=program.dimensions,
        varyings={
            n: spell_varying(v, program.entry.varyings[v], given) for n, v in varyings.items()
        },
        call=call,
        surface=surface,
        sphere=sphere,
        fields=program.entry.arguments[0].inputs if surface else (),
        spell_input=partial(spell_input, read=read),
        from_engine={name: INPUTS[name] for name in from_engine(program)},
        order=plan and plan.order(),
        is_light=plan and plan.is_light,
        in_blocks=fits_blocks or program.block_side == BLOCK_SIDE,
        cells_per_texel=None if fits_blocks else CELLS_PER_TEXEL,
        checks_loops=checks_loops,
        shows_checkpoint=program.shown is not None,
        filters=is_filtered(program),
    )
    shell = Module(tuple(snippets.check_snippet(snippets.parse_snippet(template, text), names)), ())
    originals = {writable[name]: nodes.name(variable) for name, variable in varyings.items()}

    def bind_expression(expression: Expr) -> Expr:
        if isinstance(expression, tree.Call) and expression.callee in hoisted:
            return hoisted[expression.callee](*expression.operands)
        if isinstance(expression, tree.Name):
            return originals.get(expression.variable, expression)
        return expression

    def bind_statement(statement: tree.Evaluate) -> Block:
        return clone(initialisers) if nodes.detail(statement.value) is initialise else (statement,)

    shell = map_expressions(shell, bind_expression, tree.Call, tree.Name)
    shell = map_statements(shell, bind_statement, tree.Evaluate)
    stages = {each.entry_name: each for each in (VERTEX, stage)}
    shell = map_functions(shell, lambda f: replace(f, stage=stages.get(f.callee.name)))
    roots: tuple[Symbol, ...] = (
        *reversed(shell.entries.values()),
        *(u.variable for u in uniforms),
        *own,
    )
    module = Module(
        (*module.declarations, *uniforms, *shell.declarations), roots, external=(store,)
    )
    if is_filtered(program):
        module = filter_entry(helpers.add_to(module), shell, stage)
    if surface:
        module = differentiate(helpers.add_to(module), across_texels=True)
    module = without_marks(module) if is_filtered(program) else module
    if checks_loops:
        module = instrument(module, shell.globals[0].variable, helpers)
    return helpers.add_to(module)


def from_engine(program: Program) -> list[str]:
    """Return the further inputs that an engine hands to a material, or a picture on a surface."""
    if program.interface.surface:
        return list(program.interface.surface.inputs)
    return [
        name for name in program.interface.scene_inputs if name in ("worldPosition", "isAmbient")
    ]


def _start_outputs(module: Module, entry: Entry) -> Module:
    """Give the entry's `out` parameters their initial values, which a call does not bring along."""

    def start(function: Function) -> Function:
        if function.callee is not entry.callee:
            return function
        starts = (
            nodes.assign(nodes.name(parameter), nodes.from_value(parameter.type, argument.initial))
            for parameter, argument in zip(function.parameters, entry.arguments, strict=True)
            if argument.initial and parameter in read_while_unset(function)
        )
        return with_body(function, (*starts, *function.body))

    return map_functions(module, start) if any(a.initial for a in entry.arguments) else module


def host_uniform(variable: Variable, supplied: HostInput) -> tree.Uniform:
    zeroes = (0,) * variable.type.size
    return tree.Uniform(
        variable, Parameter(variable.name, variable.type, zeroes, supplied=supplied)
    )


def _host_inputs(
    program: Program, stage: Stage, *, has_resolution: bool
) -> Iterator[tuple[str, Type, HostInput]]:
    texel = vector("int", program.dimensions)
    if not program.content.is_upright:
        yield "u_size", texel, host_inputs.SIZE
    elif not has_resolution:
        yield "u_resolution", VEC2, host_inputs.RESOLUTION
    if program.dimensions == 3 and stage.is_rasterised:
        yield "u_tiles", vector("int", 2), host_inputs.TILES
    if program.interface.has_exact_clock:
        yield "u_time", FLOAT, host_inputs.TIME_AFTER_EPOCH
        yield "u_epoch", UINT, host_inputs.EPOCH
    if program.dimensions == 3 or stage.is_dispatched:
        yield "u_origin", texel, host_inputs.ORIGIN


def _stand_ins(plan: BlockPlan, axes: int) -> dict[Callee, Callable[..., Expr]]:
    """Return the functions that the template may call, each with what replaces its calls."""
    point = vector("float", axes)
    hoisted: dict[Callee, Callable[..., Expr]] = {}
    for n, sample in enumerate(plan.samples):
        in_block = Callee(f"inBlock{n}", sample.block.returns, (VEC4,) * axes, ("in",) * axes)
        hoisted[in_block] = sample.block_call
        hoisted[Callee(f"atTexel{n}", FLOAT, (point,), ("in",))] = sample.plain_call
        hoisted[Callee(f"cells{n}", point, (), ())] = sample.cells
    return hoisted


def add_viewport_origin(module: Module) -> Module:
    """Add the uniform that says where the picture starts within the whole render target."""
    if module.is_library or any(u.parameter.supplied in (ORIGIN, SIZE) for u in module.uniforms):
        return module
    origin = Variable("u_origin", vector("int", 2), "uniform", synthetic=True)
    return replace(module.adding(host_uniform(origin, ORIGIN)), roots=(*module.roots, origin))
