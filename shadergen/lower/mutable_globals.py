"""Turn mutable globals, which Godot lacks, into locals of the entry point that are passed down.

    float seed;  float next() { return seed += 1.0; }
    ->    float next(inout float seed) { return seed += 1.0; }

The clock and the resolution go the same way, since the frame works them out for each pixel.
"""

from dataclasses import replace

from shadergen.front import nodes, tree
from shadergen.front.traversal import map_expressions, renaming, rewrite_block
from shadergen.front.tree import Callee, Declaration, Expr, Function, Module, Variable
from shadergen.lower.effects import GLOBAL_STORAGE, Effects

# The roles whose uniforms fall back on the engine's own values, and the names they travel under.
ENGINE_ROLES = {
    "time": "time",
    "time_after_epoch": "time",
    "frame": "frame",
    "resolution": "resolution",
}


def passed_uniforms(module: Module) -> list[tree.Uniform]:
    """After the pass: the uniforms whose values the frame gives the entry point, in this order."""
    by_variable = {uniform.variable: uniform for uniform in module.uniforms}
    return [by_variable[variable] for variable in module.passed]


def thread_globals(module: Module, *, every_uniform: bool = False) -> Module:
    """With `every_uniform`, the entry point becomes a pure function, as a material node is."""
    mutable = [item for item in module.globals if item.variable.storage in GLOBAL_STORAGE]
    if mutable and module.is_library:
        variable = mutable[0].variable
        raise variable.span.error(
            f"Godot has no mutable globals, so a library cannot hold '{variable.name}'; "
            "make it const or pass it as an inout parameter"
        )
    fed = {
        u.variable: Variable(
            ENGINE_ROLES.get(u.parameter.role, u.variable.name),
            u.variable.type,
            "global",
            synthetic=True,
        )
        for u in module.uniforms
        if every_uniform or (u.parameter.role in ENGINE_ROLES and not module.is_library)
    }
    if not mutable and not fed:
        return module
    module = map_expressions(module, renaming(fed), tree.Name)
    effects = Effects(module)
    order = {v: n for n, v in enumerate([*fed.values(), *(item.variable for item in mutable)])}
    entry = module.roots[0]

    passed: dict[Callee, list[Variable]] = {}
    callees: dict[Callee, Callee] = {}
    for callee in (function.callee for function in module.functions):
        reads, writes = effects.of_function(callee)
        passed[callee] = (
            list(fed.values()) if callee is entry else sorted(reads, key=order.__getitem__)
        )
        callees[callee] = (
            callee
            if not passed[callee]
            else replace(
                callee,
                types=(*callee.types, *(variable.type for variable in passed[callee])),
                directions=(
                    *callee.directions,
                    *("inout" if v in writes else "in" for v in passed[callee]),
                ),
            )
        )

    def thread(function: Function) -> Function:
        callee, incoming = callees[function.callee], passed[function.callee]
        if not incoming and function.callee is not entry:
            return function  # and so is all that it calls
        directions = callee.directions[len(function.parameters) :]
        own = {v: replace(v, storage=d) for v, d in zip(incoming, directions, strict=True)}
        parameters = (*function.parameters, *own.values())
        prologue = []
        if function.callee is entry:
            own |= {item.variable: replace(item.variable, storage="local") for item in mutable}
            prologue = [tree.Declare(own[item.variable], item.value) for item in mutable]
        rename = renaming(own)

        def rule(expression: Expr) -> Expr:
            if not isinstance(expression, tree.Call):
                return rename(expression)
            extra = (nodes.name(own[variable]) for variable in passed[expression.callee])
            return nodes.call(callees[expression.callee], *expression.operands, *extra)

        body = (*prologue, *rewrite_block(function.body, rule))
        return replace(function, callee=callee, parameters=parameters, body=body)

    declarations: list[Declaration] = [
        thread(item) if isinstance(item, Function) else item
        for item in module.declarations
        if not (isinstance(item, tree.Global) and item.variable in order)
    ]
    assert isinstance(entry, Callee)
    return Module(tuple(declarations), (callees[entry], *module.roots[1:], *fed), passed=(*fed,))
