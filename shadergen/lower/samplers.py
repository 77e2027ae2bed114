"""Bring texture calls down to what a target has, and apply each sampler's directives.

    textureProj(t, p)           ->    texture(t, p.xy / p.z)
    texture(t, uv)   (@srgb)    ->    toLinear(texture(t, uv))
    texture(t, uv)              ->    textureLod(t, uv, 0.0)       no mipmaps, and no derivatives

What to do depends on the sampler, so a function is copied for each set of directives that
reaches it. Godot demands that anyway.
"""

from collections.abc import Mapping
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.parameters import Sampling
from shadergen.ir.traversal import clone, renaming, rewrite_block
from shadergen.ir.tree import Callee, Declaration, Expr, Function, Module, Variable
from shadergen.ir.types import (
    FLOAT,
    INT,
    SAMPLER_2D,
    SAMPLER_3D,
    SAMPLER_CUBE,
    VEC4,
    Type,
    Value,
    vector,
)
from shadergen.lower.helpers import Helpers
from shadergen.lower.pass_reads import PassReader
from shadergen.lower.samplings import Abilities

# None for a library's parameter: only its caller knows.
_Settings = tuple[Sampling | None, ...]


def lower_samplers(module: Module, abilities: Abilities) -> Module:
    has_samplers = any(u.parameter.sampling for u in module.uniforms) or any(
        type_.kind == "sampler" for f in module.functions for type_ in f.callee.types
    )
    return _Specialiser(module, abilities).run() if has_samplers else module


def _type_read(declared: Type, sampling: Sampling | None) -> Type:
    return SAMPLER_2D if sampling and sampling.by_hand else declared


def _as_stored(uniform: tree.Uniform) -> tree.Uniform:
    """Make a sampler2D of the samplerCube that reads a pass."""
    variable, parameter = uniform.variable, uniform.parameter
    if (type_ := _type_read(variable.type, parameter.sampling)) is variable.type:
        return uniform
    return tree.Uniform(
        replace(variable, type=type_), replace(parameter, type=type_), uniform.above
    )


class _Specialiser:
    def __init__(self, module: Module, abilities: Abilities) -> None:
        self._module = module
        self._can = abilities
        self._helpers = Helpers()
        self._functions = {function.callee: function for function in module.functions}
        self._stored = {u.variable: _as_stored(u) for u in module.uniforms}
        self._uniforms = {u.variable: u.parameter.sampling for u in self._stored.values()}
        self._copies: dict[Callee, dict[_Settings, Callee]] = {}
        self._pending: list[tuple[Callee, _Settings]] = []

    def run(self) -> Module:
        for root in self._module.roots:
            if isinstance(root, Callee):
                self._copy_for(root, (None,) * len(root.types))
        done: dict[Callee, list[Declaration]] = {}
        for original, settings in self._pending:  # grows as calls are found
            done.setdefault(original, []).append(self._specialise(original, settings))
        declarations: list[Declaration] = []
        for item in self._module.declarations:
            if isinstance(item, Function):
                declarations += done.get(item.callee, [])
            elif isinstance(item, tree.Uniform):
                declarations.append(self._stored[item.variable])
            else:
                declarations.append(item)
        return self._helpers.add_to(replace(self._module, declarations=tuple(declarations)))

    def _copy_for(self, callee: Callee, settings: _Settings, sampler: str = "") -> Callee:
        copies = self._copies.setdefault(callee, {})
        if settings not in copies:
            name = joined(callee.name, "for", sampler, like=callee.name)
            copy = replace(callee, name=name, synthetic=True) if copies else callee
            types = tuple(map(_type_read, callee.types, settings))
            copies[settings] = copy if types == callee.types else replace(copy, types=types)
            self._pending.append((callee, settings))
        return copies[settings]

    def _specialise(self, original: Callee, settings: _Settings) -> Function:
        function = self._functions[original]
        callee = self._copies[original][settings]
        typed = zip(function.parameters, callee.types, strict=True)
        fresh = {parameter: replace(parameter, type=type_) for parameter, type_ in typed}
        known = {**self._uniforms, **dict(zip(fresh.values(), settings, strict=True))}
        retyped = {old: u.variable for old, u in self._stored.items() if u.variable is not old}
        body = rewrite_block(clone(function.body), renaming(fresh | retyped))
        return replace(
            function,
            callee=callee,
            parameters=tuple(fresh.values()),
            body=rewrite_block(body, lambda expression: self._rule(expression, known)),
        )

    def _rule(self, expression: Expr, known: Mapping[Variable, Sampling | None]) -> Expr:
        if not isinstance(expression, (tree.Call, tree.Builtin)):
            return expression
        settings: list[Sampling | None] = []
        for operand in expression.operands:
            if operand.type.kind == "sampler" and not isinstance(operand, tree.Name):
                raise operand.span.error("a sampler can only be named, not computed")
            settings.append(known.get(operand.variable) if isinstance(operand, tree.Name) else None)
        if isinstance(expression, tree.Call):
            if expression.callee not in self._functions:
                return expression
            names = (
                o.variable.name
                for o in expression.operands
                if isinstance(o, tree.Name) and o.type.kind == "sampler"
            )
            copy = self._copy_for(expression.callee, tuple(settings), next(names, ""))
            return replace(expression, callee=copy)
        if expression.operands[0].type.kind != "sampler":
            return expression
        if expression.name == "textureSize":
            return self._size(expression.operands[0], settings[0], expression.operands[1])
        color = self._lookup(expression, settings[0])
        if not (settings[0] and settings[0].srgb):
            return color
        if isinstance(flag := settings[0].is_decoded, Variable):
            return self._helpers.on_rgb("toLinearUnless", color, nodes.name(flag))
        return self._helpers.on_rgb("toLinear", color)

    def _size(self, sampler: Expr, sampling: Sampling | None, level: Expr) -> Expr:
        if sampling and sampling.by_hand:
            return PassReader(sampler, sampling, self._helpers).size(level)
        type_ = vector("int", 3 if sampler.type is SAMPLER_3D else 2)
        return nodes.builtin("textureSize", type_, sampler, level)

    def _flipped(self, point: Expr, sampler: Expr, sampling: Sampling) -> Expr:
        if sampling.filter != "nearest":
            return nodes.call(self._helpers.callee("flipped"), point)
        size = self._size(sampler, sampling, nodes.zero(INT))
        return nodes.call(self._helpers.callee("flippedToTexel"), point, size)

    def _lookup(self, call: tree.Builtin, sampling: Sampling | None) -> Expr:
        name, (sampler, point, *rest) = call.name, call.operands
        dimensions = 2 if sampler.type is SAMPLER_2D else 3
        single_level = sampling is not None and sampling.filter != "mipmap"
        if "Proj" in name:
            name = name.replace("Proj", "")
            point = nodes.once([point], lambda p: _project(p, dimensions), "projected")
        offset = None
        if name.endswith("Offset"):
            name = name.removesuffix("Offset")
            offset = rest.pop({"texture": 0, "textureGrad": 2}.get(name, 1))
            value = constant_value(offset)
            if value is None or not all(-8 <= texels <= 7 for texels in value):
                raise offset.span.error("a texel offset must be a constant from -8 to 7")
            offset = nodes.from_value(offset.type, value)
        by_hand = sampling and sampling.by_hand and PassReader(sampler, sampling, self._helpers)
        is_flipped = sampling and sampling.flip
        if name == "texelFetch":
            point = nodes.binary("+", point, offset) if offset else point
            if is_flipped:
                size = self._size(sampler, sampling, rest[0])
                point = nodes.call(self._helpers.callee("flippedTexel"), point, size)
            if by_hand:
                return by_hand.texel(point, rest[0])
            return nodes.builtin(name, VEC4, sampler, point, *rest)

        is_cube = sampler.type is SAMPLER_CUBE or (sampling and sampling.cube_side)
        is_mirrored = sampling and sampling.wrap == "mirror" and not is_cube
        if offset and (is_mirrored or by_hand or not self._can.offsets):
            if not single_level:
                raise call.span.error(
                    f"in Godot, or with @wrap(mirror), {call.name} needs a sampler without mipmaps"
                )
            size = self._size(sampler, sampling, nodes.zero(INT))
            shift = nodes.binary("/", nodes.convert(offset, "float"), nodes.convert(size, "float"))
            point, offset = nodes.binary("+", point, shift), None
        if is_mirrored:  # Godot has no such mode, so no host needs one: they all clamp
            point = self._helpers.call("mirrored", point)
        if sampling and is_flipped:
            point = self._flipped(point, sampler, sampling)
            offset = offset and nodes.from_value(offset.type, _flipped_offset(offset))
        if by_hand:
            return by_hand.lookup(name, point, rest)
        dropped: list[Expr] = []
        if single_level and not self._can.implicit_level and name != "textureLod":
            dropped = [operand for operand in rest if nodes.may_write(operand)]
            name, rest = "textureLod", [nodes.zero(FLOAT)]
        if offset:
            rest.insert(0 if name == "texture" else len(rest), offset)
            name += "Offset"
        if not dropped:
            return nodes.builtin(name, VEC4, sampler, point, *rest)
        return nodes.once(
            [point, *dropped], lambda p, *_: nodes.builtin(name, VEC4, sampler, p, *rest)
        )


def _flipped_offset(offset: Expr) -> Value:
    x, y = constant_value(offset) or (0, 0)
    if y == -8:
        raise offset.span.error("in a flipped texture, an offset's y goes from -7 to 7")
    return x, -y


def _project(point: Expr, dimensions: int) -> Expr:
    divisor = nodes.part(point, point.type.rows - 1)
    return nodes.binary("/", nodes.swizzle(point, range(dimensions)), divisor)
