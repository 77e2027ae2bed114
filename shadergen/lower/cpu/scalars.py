"""Split every vector, matrix and struct into scalars, as code for a CPU is written by hand.

    vec2 half(vec2 p) { return 0.5 * p; }
    ->    void halfCore(float pX, float pY, out float resultX, out float resultY) { ... }

What the host sees keeps its types: the uniforms, the exported constants, and a facade in front of
each such function.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.overloads import short_names
from shadergen.ir.signatures import with_signature
from shadergen.ir.traversal import function_writes
from shadergen.ir.tree import Callee, Declaration, Expr, Function, Module, Symbol, Variable
from shadergen.ir.types import UINT, VOID
from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.places import Place, for_host, has_arrays, leaf_values, split
from shadergen.lower.cpu.scalar_bodies import Body


def has_only_scalars(callee: Callee) -> bool:
    return all(type_.kind in ("scalar", "void") for type_ in (callee.returns, *callee.types))


def takes_signed_scalars(callee: Callee) -> bool:
    """True if it has only scalars, none of them unsigned, and no `out` parameter."""
    is_unsigned = UINT in (callee.returns, *callee.types)
    return has_only_scalars(callee) and not is_unsigned and set(callee.directions) <= {"in"}


def split_into_scalars(module: Module, can: Abilities) -> Module:
    """Split every value of a pruned module."""
    return _Splitter(module, can.is_plain_export or has_only_scalars).run()


def _spelt_out(constant: Variable) -> Expr:
    assert constant.constant
    return nodes.from_value(constant.type, constant.constant)


class _Splitter:
    def __init__(self, module: Module, is_plain: Callable[[Callee], bool]) -> None:
        self._module = module
        self._hidden = {r for r in module.roots if isinstance(r, Callee) and not is_plain(r)}
        self._effects = Effects(module)
        self._names: dict[Callee, str] = {}
        for name in {callee.name for callee in module.by_callee}:
            self._names |= short_names([f for f in module.functions if f.callee.name == name])
        self._places: dict[Variable, Place] = {}
        self._cores: dict[Callee, Callee] = {}
        self._made: list[Declaration] = []

    def run(self) -> Module:
        for item in self._module.declarations:
            if isinstance(item, Function):
                self._function(item)
            elif isinstance(item, tree.Global):
                if self._is_kept_whole(item.variable):
                    self._made.append(replace(item, value=_spelt_out(item.variable)))
                    item = replace(item, above=(), beside="")
                self._places[item.variable] = self._global(item)
            else:
                self._made.append(item)
                if isinstance(item, tree.Uniform):
                    self._places[item.variable] = Place(
                        item.variable.type, whole=nodes.name(item.variable)
                    )
        roots: list[Symbol] = []
        for root in self._module.roots:
            if isinstance(root, Variable):
                is_whole = self._is_kept_whole(root) or not self._places[root].leaves
                roots += (root,) if is_whole else self._places[root].leaves
            elif isinstance(root, Callee):
                roots.append(root if root in self._hidden else self._cores[root])
        return replace(self._module, declarations=tuple(self._made), roots=tuple(roots))

    def _is_kept_whole(self, variable: Variable) -> bool:
        """Whether it is an exported constant that the host would otherwise see in pieces."""
        return variable in self._module.roots and variable.type.base.kind != "scalar"

    def _global(self, item: tree.Global) -> Place:
        type_, leaves = item.variable.type, split(item.variable)
        known = item.known or item.variable.constant or (item.value and constant_value(item.value))
        for leaf, value in zip(leaves, leaf_values(type_, known or (0,) * type_.size), strict=True):
            spelt = (
                item.value
                if isinstance(item.value, tree.Literal)
                else nodes.from_value(leaf.type, value)
            )
            comments = (item.above, item.beside) if leaf is leaves[0] else ((), "")
            self._made.append(tree.Global(leaf, spelt, *comments, known=value))
        return Place(type_, leaves)

    def _body(self, result: Place | None = None) -> Body:
        return Body(self._places, self._cores, self._effects, self._global, result)

    def _function(self, function: Function) -> None:
        callee, result = function.callee, None
        if callee.returns.kind not in ("scalar", "void"):
            returned = Variable("result", callee.returns, "out", synthetic=True)
            result = Place(callee.returns, split(returned))
        body = self._body(result)
        parameters: list[Variable] = []
        for parameter in function.parameters:
            place = Place(parameter.type, split(parameter))
            parameters += place.leaves
            is_shared = parameter.storage == "in" and has_arrays(parameter.type)
            if is_shared and parameter in function_writes(function):
                place = body.declare(replace(parameter, storage="local"), place)
            self._places[parameter] = place
        parameters += result.leaves if result else ()
        lines = (*body.lines, *body.block(function.body))
        if result and isinstance(lines[-1], tree.Jump):
            lines = lines[:-1]
        returns = VOID if result else callee.returns
        core = with_signature(
            function, parameters, lines, name=self._core_name(callee), returns=returns
        )
        # A helper keeps its identity, so that a later transform does not add it again.
        is_unchanged = core.callee.name == callee.name and has_only_scalars(callee)
        if callee.synthetic and is_unchanged and callee not in self._hidden:
            core = replace(core, callee=callee)
        self._cores[callee] = core.callee
        self._made.append(replace(core, above=(), stage=None) if callee in self._hidden else core)
        if callee in self._hidden:
            self._made.append(self._facade(function))

    def _core_name(self, callee: Callee) -> str:
        name = callee.name
        if callee in self._module.roots and callee not in self._hidden:
            return name
        name = re.sub(r"_[biu]?vec(\d)$", r"\1D", self._names[callee]).removesuffix("_float")
        is_taken = any(root.name == name for root in self._module.roots)
        return joined(name, "core", like=name) if is_taken else name

    def _facade(self, function: Function) -> Function:
        body = self._body()
        outputs: dict[Variable, Place] = {}
        arguments: list[Expr] = []
        for parameter in function.parameters:
            given = Place(parameter.type, whole=nodes.name(parameter))
            if parameter.storage == "in" and not has_arrays(parameter.type):
                arguments += given.scalars()
                continue
            copy = nodes.temporary(parameter.name, parameter.type)
            place = body.declare(copy, None if parameter.storage == "out" else given)
            arguments += map(nodes.name, place.leaves)
            outputs |= {parameter: place} if parameter.storage != "in" else {}
        callee = function.callee
        result = body.received(
            self._cores[callee],
            arguments,
            nodes.temporary("result", callee.returns),
            is_inline=not outputs,
        )
        for parameter, place in outputs.items():
            body.lines.append(
                nodes.assign(nodes.name(parameter), for_host(place.type, place.scalars()))
            )
        if callee.returns is not VOID:
            scalars = result.scalars() if isinstance(result, Place) else result
            body.lines.append(tree.Jump("return", for_host(callee.returns, scalars)))
        return replace(function, body=tuple(body.lines), is_facade=True)


def export_field(module: Module, field: Callee) -> Module:
    """Let game code call a field at any point, unless it needs globals that the entry sets up."""
    is_unchanged = field in module.by_callee
    return replace(module, roots=(*module.roots, field)) if is_unchanged else module
