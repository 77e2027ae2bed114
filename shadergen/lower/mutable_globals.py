"""Turn mutable globals, which Godot lacks, into locals of the entry point that are passed down.

    float seed;  float next() { return seed += 1.0; }
    ->    float next(inout float seed) { return seed += 1.0; }

The clock and the resolution go the same way, since the wrapper works them out for each pixel.
"""

from collections.abc import Callable
from dataclasses import replace

from shadergen.analysis.effects import GLOBAL_STORAGE, Effects
from shadergen.ir import nodes, tree
from shadergen.ir.host_inputs import RESOLUTION
from shadergen.ir.parameters import Parameter
from shadergen.ir.traversal import map_expressions, renaming, rewrite_block
from shadergen.ir.tree import Callee, Declaration, Expr, Function, Module, Variable
from shadergen.support.errors import warn


def engine_name(parameter: Parameter) -> str:
    """The name that a uniform travels under, if an engine's value can stand in for it."""
    supplied = parameter.supplied
    if supplied is None or supplied.formula is None or supplied.is_optional:
        return ""
    if supplied.formula.quantity == "time" and supplied.formula.scale == 1:
        return "time"
    return supplied.role if supplied is RESOLUTION or supplied.formula.quantity == "time" else ""


def passed_uniforms(module: Module) -> list[tree.Uniform]:
    """After the pass: the uniforms that the wrapper hands to the entry point, in this order."""
    by_variable = {uniform.variable: uniform for uniform in module.uniforms}
    return [by_variable[variable] for variable in module.passed]


def _is_engines(uniform: tree.Uniform) -> bool:
    return bool(engine_name(uniform.parameter) or uniform.parameter.follows)


def _tell_of_parameter(item: tree.Global) -> None:
    """A library's caller can keep an array for it, but would not know any other starting value."""
    variable, reason = item.variable, "Godot has no mutable globals"
    if not variable.synthetic and (variable.type.kind != "array" or any(item.known or ())):
        raise variable.span.error(
            f"{reason}, so a library cannot hold '{variable.name}'; "
            "make it const or pass it as an inout parameter"
        )
    message = f"{reason}, so the functions that use '{variable.name}' take it as a parameter"
    warn(variable.span.diagnostic("warning", message))


def thread_globals(
    module: Module,
    is_passed: Callable[[tree.Uniform], bool] = _is_engines,
    *,
    through_libraries: bool = False,
) -> Module:
    """The uniforms for which `is_passed` holds become parameters of the entry points.

    `through_libraries`: also of every function of a library, which keeps its mutable globals.
    """
    mutable = [item for item in module.globals if item.variable.storage in GLOBAL_STORAGE]
    if module.is_library and through_libraries:
        mutable = []
    if module.is_library:
        for item in mutable:
            _tell_of_parameter(item)
    supplied = {
        u.variable: Variable(
            engine_name(u.parameter) or u.variable.name,
            u.variable.type,
            "global",
            synthetic=True,
        )
        for u in module.uniforms
        if is_passed(u) and (through_libraries or not module.is_library)
    }
    if not mutable and not supplied:
        return module
    module = map_expressions(module, renaming(supplied), tree.Name)
    effects = Effects(module)
    order = {v: n for n, v in enumerate([*supplied.values(), *(item.variable for item in mutable)])}
    entries = {f.callee for f in module.functions if module.is_library or f.callee in module.roots}
    entries = set() if module.is_library and mutable else entries

    passed: dict[Callee, list[Variable]] = {}
    callees: dict[Callee, Callee] = {}
    for callee in (function.callee for function in module.functions):
        reads, writes = effects.of_function(callee)
        passed[callee] = (
            list(supplied.values()) if callee in entries else sorted(reads, key=order.__getitem__)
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
        if not incoming and function.callee not in entries:
            return function  # and so is all that it calls
        directions = callee.directions[len(function.parameters) :]
        own = {v: replace(v, storage=d) for v, d in zip(incoming, directions, strict=True)}
        parameters = (*function.parameters, *own.values())
        prologue = []
        if function.callee in entries:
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
    roots = (*(callees[r] if isinstance(r, Callee) else r for r in module.roots), *supplied)
    return replace(module, declarations=tuple(declarations), roots=roots, passed=(*supplied,))


def start_globals_afresh(module: Module) -> Module:
    """For each pixel. A library's keep their values from call to call."""
    return module if module.is_library else thread_globals(module, lambda _: False)
