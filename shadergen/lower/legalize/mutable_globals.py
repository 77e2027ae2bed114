"""Turn mutable globals, which Godot lacks, into locals of the entry point that are passed down.

    float seed;  float next() { return seed += 1.0; }
    ->    float next(inout float seed) { return seed += 1.0; }

The clock and the resolution go the same way, since the wrapper works them out for each pixel.
"""

from collections.abc import Iterable
from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.host_inputs import RESOLUTION
from shadergen.ir.parameters import Parameter
from shadergen.ir.signatures import replace_functions, with_signature
from shadergen.ir.traversal import (
    expand_declarations,
    map_declarations,
    map_expressions,
    map_functions,
    renaming,
    rewrite_block,
    with_body,
)
from shadergen.ir.tree import (
    GLOBAL_STORAGE,
    Callee,
    Declaration,
    Expr,
    Function,
    Module,
    Port,
    Variable,
)
from shadergen.lower.abilities import Abilities
from shadergen.support.errors import warn


def engine_name(parameter: Parameter) -> str:
    """Return the name under which a uniform is passed, if an engine can supply its value."""
    supplied = parameter.supplied
    if supplied is None or supplied.formula is None or supplied.is_optional:
        return ""
    if supplied.formula.quantity == "time" and supplied.formula.scale == 1:
        return "time"
    return supplied.role if supplied is RESOLUTION or supplied.formula.quantity == "time" else ""


def passed_uniforms(module: Module) -> list[tree.Uniform]:
    """Return the uniforms that the wrapper hands to the entry point, in this order."""
    by_variable = {uniform.variable: uniform for uniform in module.uniforms}
    return [by_variable[variable] for variable in module.passed]


def is_set_by_engine(uniform: tree.Uniform) -> bool:
    return bool(engine_name(uniform.parameter) or uniform.parameter.follows)


def _tell_of_parameter(item: tree.Global) -> None:
    """Warn that a library's zeroed array becomes a parameter, and refuse any other global."""
    variable, reason = item.variable, "Godot has no mutable globals"
    if not variable.synthetic and (variable.type.kind != "array" or any(item.known or ())):
        raise variable.span.error(
            f"{reason}, so a library cannot hold '{variable.name}'; "
            "make it const or pass it as an inout parameter"
        )
    message = f"{reason}, so the functions that use '{variable.name}' take it as a parameter"
    warn(variable.span.diagnostic("warning", message))


def thread_globals(module: Module, can: Abilities) -> Module:
    mutable = [item for item in module.globals if item.variable.storage in GLOBAL_STORAGE]
    if module.is_library and can.passes_to_libraries:
        mutable = []
    for item in mutable if module.is_library else ():
        _tell_of_parameter(item)
    supplied = {
        u.variable: Variable(
            engine_name(u.parameter) or u.variable.name,
            u.variable.type,
            "global",
            synthetic=True,
        )
        for u in module.uniforms
        if can.passes_uniform
        and can.passes_uniform(u)
        and (can.passes_to_libraries or not module.is_library)
    }
    return _thread(module, mutable, supplied)


def thread_ports(module: Module) -> Module:
    """Pass a kernel's built-in variables down from its entry point."""
    return _thread(module, [], {})


def _thread(
    module: Module, mutable: list[tree.Global], supplied: dict[Variable, Variable]
) -> Module:
    """An entry point takes the `supplied` uniforms, and then the ports of its stage."""
    if not (mutable or supplied or module.ports):
        return module
    module = map_expressions(module, renaming(supplied), tree.Name)
    effects, ports = Effects(module), [port.variable for port in module.ports]
    threaded = [*supplied.values(), *ports, *(item.variable for item in mutable)]
    entries = {f.callee for f in module.functions if module.is_library or f.callee in module.roots}
    entries = set() if module.is_library and mutable else entries
    passed: dict[Callee, dict[Variable, Variable]] = {}
    changed: dict[Callee, Function] = {}
    for function in module.functions:
        reads, writes = effects.of_function(function.callee)
        is_entry = function.callee in entries
        incoming = [variable for variable in threaded if variable in reads]
        if is_entry:
            own_ports = module.ports_of(function.stage) if function.stage else ()
            incoming = [*supplied.values(), *(port.variable for port in own_ports)]
        own = {v: replace(v, storage="inout" if v in writes else "in") for v in incoming}
        if own:
            parameters = (*function.parameters, *own.values())
            changed[function.callee] = with_signature(function, parameters, function.body)
        if is_entry:
            started = (item.variable for item in mutable if item.variable in reads or not ports)
            own |= {variable: replace(variable, storage="local") for variable in started}
        passed[changed.get(function.callee, function).callee] = own

    entry_callees = {changed[each].callee if each in changed else each for each in entries}

    def with_globals(call: tree.Call, callee: Callee) -> Expr:
        extra = list(passed[callee])[: len(callee.types) - len(call.operands)]
        return nodes.call(callee, *call.operands, *map(nodes.name, extra))

    def use_own(function: Function) -> Function:
        if not (own := passed[function.callee]):
            return function
        is_entry = function.callee in entry_callees
        started = (item for item in mutable if is_entry and item.variable in own)
        starts = (tree.Declare(own[item.variable], item.value) for item in started)
        return with_body(function, (*starts, *rewrite_block(function.body, renaming(own))))

    module = map_functions(replace_functions(module, changed, with_globals), use_own)
    module = expand_declarations(module, lambda item: [] if item in mutable else [item])
    roots = (root for root in module.roots if all(root is not g.variable for g in mutable))
    return replace(module, roots=(*roots, *supplied, *ports), passed=(*supplied,))


def start_globals_afresh(module: Module) -> Module:
    """Start a shader's globals afresh for each pixel. A library's last from call to call."""
    return module if module.is_library else thread_globals(module, Abilities())


def ports_as_globals(
    module: Module, ports: Iterable[Port]
) -> tuple[Module, dict[Variable, Variable]]:
    """Turn ports into plain globals, and return the global that stands for each one's variable."""
    plain = {p.variable: replace(p.variable, storage="global", read_only=False) for p in ports}

    def changed(item: Declaration) -> Declaration:
        if isinstance(item, Port) and item.variable in plain:
            return tree.Global(plain[item.variable], None)
        return item

    return map_expressions(map_declarations(module, changed), renaming(plain), tree.Name), plain
