"""Work out from their use which of Shadertoy's channels are cube maps or volumes."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from shadergen.front import snippets, syntax
from shadergen.front.checker import Checker
from shadergen.front.log import Log, ReportedError
from shadergen.ir import builtins, tree
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.tree import Callee, Declaration, Expr
from shadergen.ir.types import SAMPLER_2D, SAMPLER_3D, SAMPLER_CUBE, Type, conversion_cost
from shadergen.support.errors import SourceError
from shadergen.support.spans import Span


def with_channel_types(
    predeclared: list[Declaration], unit: list[syntax.Declaration], volumes: Collection[str]
) -> list[Declaration]:
    """Retype the channels. One that is read with a vec3 is a cube map, unless among `volumes`."""
    finder = _Finder(predeclared)
    with suppress(SourceError), finder.log.raising():
        finder.check(unit)

    def typed(item: Declaration) -> Declaration:
        if not isinstance(item, tree.Global) or item.variable not in finder.fitting:
            return item
        preferred = SAMPLER_3D if item.variable.name in volumes else SAMPLER_CUBE
        order = SAMPLER_2D, preferred, SAMPLER_CUBE, SAMPLER_3D
        type_ = next((each for each in order if each in finder.fitting[item.variable]), SAMPLER_2D)
        return replace(item, variable=replace(item.variable, type=type_))

    return list(map(typed, predeclared))


class _Finder(Checker):
    """A trial run of the checker, which notes the types that fit every use of a channel."""

    def __init__(self, predeclared: list[Declaration]) -> None:
        super().__init__(snippets.symbols(predeclared), Log())
        self.fitting: dict[tree.Variable, set[Type]] = {}

    def _overload(self, name: str, own: list[Callee], arguments: list[Expr], span: Span) -> Expr:
        channels = {
            position: each.variable
            for position, each in enumerate(arguments)
            if isinstance(each, tree.Name) and each.variable.synthetic
            if each.variable.name in CHANNELS
        }
        if not channels:
            return super()._overload(name, own, arguments, span)
        callees = [
            callee
            for callee in (*own, *builtins.overloads(name))
            if len(callee.types) == len(arguments)
            if all(
                n in channels or conversion_cost(arguments[n].type, type_) is not None
                for n, type_ in enumerate(callee.types)
            )
        ]
        if not callees:
            raise ReportedError
        for position, variable in channels.items():
            types = {callee.types[position] for callee in callees}
            self.fitting[variable] = self.fitting.get(variable, types) & types
        return tree.Call(callees[0].returns, span, tuple(arguments), callees[0])
