"""Run one GLSL function on NumPy arrays, in a target's own runtime."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shadergen.analysis.effects import Effects
from shadergen.compile.targets import find_target
from shadergen.front import snippets
from shadergen.front.dialects import library
from shadergen.front.dialects.dialect import globals_used
from shadergen.front.dialects.images import FIELD as field_dialect
from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.interface import Output
from shadergen.ir.parameters import Parameter, Sampling
from shadergen.ir.program import Program
from shadergen.ir.traversal import map_functions, with_body
from shadergen.ir.tree import Callee, Module
from shadergen.ir.types import SAMPLER_2D, VOID, Type
from shadergen.jobs.execution import call_twin, collect
from shadergen.jobs.job import Job
from shadergen.jobs.loading import bind_settings, load_all
from shadergen.jobs.planning import carry_out, on_target, plan_run
from shadergen.jobs.request import Request
from shadergen.lower.entry.colors import decode_colors
from shadergen.lower.entry.global_initialisers import split_initialisers
from shadergen.lower.gradients.promises import differentiate
from shadergen.lower.legalize.mutable_globals import start_globals_afresh
from shadergen.lower.legalize.uniform_pieces import split_structs
from shadergen.lower.simplify.prune import prune
from shadergen.project.settings import require_time
from shadergen.run.draws import Calls
from shadergen.support import templates
from shadergen.support.contents import FIELD, PICTURE
from shadergen.support.errors import UsageError, unknown
from shadergen.support.reflection import Reflection
from shadergen.textures.arrays import SCALAR_DTYPES, Array

# For each GLSL scalar, the kinds of array that it takes, best first.
_KINDS = {"float": "fiu", "int": "iu", "uint": "ui", "bool": "b"}
_WIDTH = 2048
_ARGUMENTS = "<arguments>"


def evaluate_function(request: Request, function: str, arguments: Sequence[ArrayLike]) -> Any:
    (program,) = load_all(replace(request, keeps_unused=True))
    if program.content.stage:
        raise UsageError(
            f"{program.name} is a {program.content.noun}, whose functions cannot be called alone; "
            "move them to a library that it includes, and evaluate that"
        )
    arrays = [np.asarray(argument) for argument in arguments]
    callee = _choose(program, function, arrays)
    given, returned = _given(callee), _returned(callee)
    batch = _batch_shape(given, arrays) or ()
    count = math.prod(batch)
    words = [_words(array, type_, batch) for array, type_ in zip(arrays, given, strict=True)]
    packed = np.hstack([*words, np.zeros((count, 0), "<u4")])
    is_twin = find_target(request.target_for(PICTURE)).is_twin
    results = (_call_twin if is_twin else _draw)(program, callee, packed, request)
    ends = np.cumsum([type_.size for type_ in returned])
    outputs = [
        _from_words(part, type_, batch)
        for part, type_ in zip(np.split(results, ends, axis=1), returned, strict=False)
    ]
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _draw(program: Program, callee: Callee, words: Array, request: Request) -> Array:
    """Evaluate the function in a shader. Arguments and results are arrays of [call, word]."""
    count = len(words)
    width = min(max(count, 1), _WIDTH)
    height = max(1, math.ceil(count / width))
    texels = _to_texels(np.hstack([words, np.zeros((count, 1), "<u4")]), width, height)
    layers = math.ceil(sum(type_.size for type_ in _returned(callee)) / 2)
    settings = {**request.parameters, _ARGUMENTS: texels}
    request = replace(request, size=(width, height * layers), parameters=settings)
    field = _as_field(program, callee, width, height, layers)
    job = plan_run(field, request, request.target_for(PICTURE))
    halves = carry_out(job, request, collect).reshape(layers, -1, 4)[:, :count].swapaxes(0, 1)
    return np.ascontiguousarray(halves, "<u2").reshape(count, 4 * layers).view("<u4")


def _call_twin(program: Program, callee: Callee, words: Array, request: Request) -> Array:
    """Call the twin that `build` writes or, if that lacks the function, a twin that exports it."""
    values, time = bind_settings(program, request).values, require_time(request.time or 0.0)
    job = Job(program, "", program.size, program.format, time, values, {}, request.timeout)
    job = on_target(job, request.targets[0], request)
    may_export = callee in program.module.roots and not program.content.is_displayed
    if not may_export or (export := _export(job, callee)) is None:
        job = replace(job, program=_as_library(program, callee))
        export = _export(job, callee)
    assert export
    is_stateful = not program.can_run and bool(Effects(program.module).of_function(callee).writes)
    results = call_twin(job, Calls(export, words.tobytes(), len(words), is_stateful))
    return np.frombuffer(results, "<u4").reshape(len(words), sum(t.size for t in _returned(callee)))


def _export(job: Job, callee: Callee) -> Reflection | None:
    signature = callee.name, [type_.name for type_ in callee.types]
    exports = job.shader.reflection["functions"]
    return next((e for e in exports if (e["source_name"], e["parameters"]) == signature), None)


def _as_library(program: Program, callee: Callee) -> Program:
    """Return a library that exports only this function. Each call resets a picture's globals."""
    module = Module(program.module.declarations, (callee,), is_library=not program.can_run)
    if not program.can_run:
        return replace(program, module=module)
    module = differentiate(module)
    if program.output.is_linear:
        module = decode_colors(split_structs(module))
    with (log := Log()).raising():
        interface = library.describe(prune(module).declarations, log)
    module, starts = split_initialisers(module, set(globals_used(module)))
    module = map_functions(
        module, lambda f: with_body(f, starts + f.body) if f.callee is callee else f
    )
    module = replace(start_globals_afresh(prune(module)), is_library=True)
    interface = replace(interface, parameters=program.parameters)
    return replace(program, module=module, interface=interface)


def _given(callee: Callee) -> list[Type]:
    return [t for t, way in zip(callee.types, callee.directions, strict=True) if way != "out"]


def _returned(callee: Callee) -> list[Type]:
    outs = [t for t, way in zip(callee.types, callee.directions, strict=True) if way != "in"]
    return outs if callee.returns is VOID else [callee.returns, *outs]


def _shape(type_: Type) -> tuple[int, ...]:
    return () if type_.kind == "scalar" else (len(type_.parts), *_shape(type_.element))


def _signature(callee: Callee) -> str:
    return f"{callee.name}({', '.join(type_.name for type_ in callee.types)})"


def _batch_shape(types: Sequence[Type], arrays: Sequence[Array]) -> tuple[int, ...] | None:
    """Return the shape that the arguments broadcast to, or None if they do not fit the types."""
    if len(types) != len(arrays):
        return None
    batches = []
    for type_, array in zip(types, arrays, strict=True):
        split = array.ndim - len(_shape(type_))
        if split < 0 or array.shape[split:] != _shape(type_):
            return None
        if array.dtype.kind not in _KINDS[type_.base.scalar]:
            return None
        batches.append(array.shape[:split])
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        return None


def _choose(program: Program, wanted: str, arrays: Sequence[Array]) -> Callee:
    """Choose the overload that takes the most axes as values, then the fewest conversions."""
    every = [function.callee for function in program.module.functions]
    name = wanted.partition("(")[0].strip()
    named = [callee for callee in every if callee.name == name]
    if not named:
        raise unknown("function", name, dict.fromkeys(callee.name for callee in every))
    fitting = [
        callee
        for callee in named
        if "(" not in wanted or _signature(callee).replace(" ", "") == wanted.replace(" ", "")
        if _returned(callee) and all(t.base.scalar for t in (*callee.types, *_returned(callee)))
        if _batch_shape(_given(callee), arrays) is not None
    ]
    if not fitting:
        shapes = ", ".join(f"{array.dtype}{list(array.shape)}" for array in arrays)
        raise UsageError(
            f"no form of {wanted} takes ({shapes}) and gives a result without structs or samplers; "
            f"there are {', '.join(map(_signature, named))}"
        )

    def cost(callee: Callee) -> tuple[int, int]:
        pairs = list(zip(_given(callee), arrays, strict=True))
        conversions = sum(_KINDS[t.base.scalar].index(array.dtype.kind) for t, array in pairs)
        return -sum(len(_shape(type_)) for type_, _ in pairs), conversions

    best, *tied = (callee for callee in fitting if cost(callee) == min(map(cost, fitting)))
    if tied:
        raise UsageError(f"name one form: {_signature(best)} and {_signature(tied[0])} both fit")
    return best


def _words(array: Array, type_: Type, batch: tuple[int, ...]) -> Array:
    """Return the 32 bits of each scalar, as [element, scalar]."""
    narrowed = array.astype(SCALAR_DTYPES[type_.base.scalar])
    if type_.base.scalar != "float" and (narrowed != array).any():
        raise UsageError(f"an argument has a value that {type_} cannot hold")
    return np.broadcast_to(narrowed.view("<u4"), (*batch, *_shape(type_))).reshape(-1, type_.size)


def _from_words(words: Array, type_: Type, batch: tuple[int, ...]) -> Array:
    values = words.copy().view(SCALAR_DTYPES[type_.base.scalar]).reshape((*batch, *_shape(type_)))
    return values.astype(bool) if type_.base.scalar == "bool" else values


def _to_texels(words: Array, width: int, height: int) -> Array:
    """Pack two words into a texel as 16-bit halves, which every target's floats hold exactly."""
    pairs = max(1, words.shape[1] // 2)
    # The last row is padded with real arguments, since made-up ones might loop for ever.
    filled = np.resize(np.resize(words.T, (2 * pairs, len(words))).T, (width * height, 2 * pairs))
    halves = np.ascontiguousarray(filled).view("<u2").reshape(-1, pairs, 4)
    return halves.swapaxes(0, 1).reshape(pairs * height, width, 4).astype(np.float32)


def _as_field(program: Program, callee: Callee, width: int, height: int, layers: int) -> Program:
    text = templates.render(
        "support/evaluate.glsl.jinja", callee=callee, width=width, height=height, layers=layers
    )
    sampler = tree.Variable("arguments", SAMPLER_2D, "uniform", synthetic=True)
    parameter = Parameter(_ARGUMENTS, SAMPLER_2D, (), sampling=Sampling("nearest"))
    unit = snippets.parse_snippet("evaluate.glsl.jinja", text)
    added = snippets.check_snippet(unit, {"called": callee, "arguments": sampler})
    field = added[-1]
    assert isinstance(field, tree.Function)
    declarations = (*program.module.declarations, tree.Uniform(sampler, parameter), *added)
    module = Module(declarations, (field.callee,))
    if program.can_run and program.output.is_linear:
        module = decode_colors(split_structs(module))
    with (log := Log()).raising():
        interface = field_dialect.describe(field.callee, module, log)
    parameters = {**program.parameters, _ARGUMENTS: parameter}
    interface = replace(interface, output=Output("rgba32f", FIELD), parameters=parameters)
    return replace(program, module=module, interface=interface)
