"""Bring texture calls down to what a target has, and apply each sampler's directives.

    textureProj(t, p)           ->    texture(t, p.xy / p.z)
    texture(t, uv)   (@srgb)    ->    toLinear(texture(t, uv))
    texture(t, uv)              ->    textureLod(t, uv, 0.0)       no mipmaps, and no derivatives

What to do depends on the sampler, so a function is copied for each set of directives that
reaches it. Godot demands that anyway.
"""

from dataclasses import replace
from functools import partial

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import GLSL_ES, GODOT
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.parameters import Sampling
from shadergen.ir.signatures import Copies, with_signature
from shadergen.ir.traversal import (
    clone,
    map_declarations,
    renaming,
    rewrite_block,
    with_body,
    with_operands,
)
from shadergen.ir.tree import Block, Callee, Declaration, Expr, Function, Module, Variable
from shadergen.ir.types import (
    FLOAT,
    INT,
    NAMED,
    PLAIN_SAMPLERS,
    SAMPLER_2D,
    SAMPLER_CUBE,
    VEC4,
    Type,
    Value,
)
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import Helpers
from shadergen.lower.legalize.pass_reads import PassReader
from shadergen.lower.legalize.typed_samplers import TypedReader

# None for a library's parameter: only its caller knows.
_Settings = tuple[Sampling | None, ...]
_Known = dict[Variable, Sampling | None]


def lower_samplers(module: Module, can: Abilities) -> Module:
    has_samplers = any(u.parameter.sampling for u in module.uniforms)
    has_samplers |= any(map(_takes_samplers, module.by_callee))
    return _Specialiser(module, can).run() if has_samplers else module


def _takes_samplers(callee: Callee) -> bool:
    return any(type_.kind == "sampler" for type_ in callee.types)


def _type_read(declared: Type, sampling: Sampling | None) -> Type:
    if sampling and sampling.stands_for:
        return NAMED[f"sampler{declared.shape}"]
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
    def __init__(self, module: Module, can: Abilities) -> None:
        self._module = module
        self._can = can
        self._helpers = Helpers()
        self._copies = Copies(module)
        self._stored = {u.variable: _as_stored(u) for u in module.uniforms}
        self._uniforms = {u.variable: u.parameter.sampling for u in self._stored.values()}

    def run(self) -> Module:
        def lowered(item: Declaration) -> Declaration:
            if isinstance(item, Function) and is_kept(item):
                return with_body(item, self._body(item.body, {}, dict.fromkeys(item.parameters)))
            return self._stored[item.variable] if isinstance(item, tree.Uniform) else item

        def is_kept(function: Function) -> bool:
            return function.callee in self._module.roots or not _takes_samplers(function.callee)

        module = self._copies.placed_in(map_declarations(self._module, lowered), is_kept)
        return self._helpers.add_to(module)

    def _specialise(self, function: Function, settings: _Settings, sampler: str) -> Function:
        pairs = list(zip(function.parameters, settings, strict=True))
        fresh = {p: replace(p, type=_type_read(p.type, sampling)) for p, sampling in pairs}
        body = self._body(clone(function.body), fresh, {fresh[p]: each for p, each in pairs})
        name = function.callee.name
        if self._copies.of(function.callee) or function.callee in self._module.roots:
            name = joined(name, "for", sampler, like=name)
        is_ours = function.callee.synthetic or name != function.callee.name
        return with_signature(function, fresh.values(), body, name=name, synthetic=is_ours)

    def _body(self, body: Block, fresh: dict[Variable, Variable], own: _Known) -> Block:
        retyped = {old: u.variable for old, u in self._stored.items() if u.variable is not old}
        rename, known = renaming(fresh | retyped), self._uniforms | own
        return rewrite_block(body, lambda node: self._rule(rename(node), known))

    def _rule(self, expression: Expr, known: _Known) -> Expr:
        if not isinstance(expression, (tree.Call, tree.Builtin)):
            return expression
        settings: list[Sampling | None] = []
        for operand in expression.operands:
            if operand.type.kind == "sampler" and not isinstance(operand, tree.Name):
                raise operand.span.error("a sampler can only be named, not computed")
            settings.append(known.get(operand.variable) if isinstance(operand, tree.Name) else None)
        if isinstance(expression, tree.Call):
            if not _takes_samplers(callee := expression.callee) or (
                callee in self._module.roots and not any(settings)
            ):
                return expression
            first = next(
                v
                for v in map(nodes.variable_of, expression.operands)
                if v and v.type.kind == "sampler"
            )
            make = partial(self._specialise, settings=tuple(settings), sampler=first.name)
            return replace(
                expression, callee=self._copies.find(callee, tuple(settings), make).callee
            )
        if not expression.operands or expression.operands[0].type.kind != "sampler":
            return expression
        if expression.name == "textureSize":
            return self._size(expression.operands[0], settings[0], expression.operands[1])
        color = self._lookup(expression, settings[0])
        if settings[0] and settings[0].screen == "depth":
            reader, uniforms = settings[0].depth_reader
            given = (nodes.name(each) for each in uniforms if isinstance(each, Variable))
            return self._helpers.call(reader, color, *given)
        if not (settings[0] and settings[0].srgb):
            return color
        if isinstance(flag := settings[0].is_decoded, Variable):
            return self._helpers.on_rgb("toLinearUnless", color, nodes.name(flag))
        return self._helpers.on_rgb("toLinear", color)

    def _size(self, sampler: Expr, sampling: Sampling | None, level: Expr) -> Expr:
        if sampling and sampling.by_hand:
            return PassReader(sampler, sampling, self._helpers).size(level)
        return nodes.builtin("textureSize", sampler.type.size_type, sampler, level)

    def _flipped(self, point: Expr, sampler: Expr, sampling: Sampling) -> Expr:
        if sampling.filter != "nearest":
            return self._helpers.call("flipped", point)
        size = self._size(sampler, sampling, nodes.zero(INT))
        return self._helpers.call("flippedToTexel", point, size)

    def _gather(
        self, call: tree.Builtin, sampling: Sampling | None, offset: list[Expr], rest: list[Expr]
    ) -> Expr:
        channel = constant_value(rest[0]) if rest else (0,)
        if not channel or not 0 <= channel[0] < 4:
            raise rest[0].span.error("the channel to gather must be a constant from 0 to 3")
        if self._can.language in GLSL_ES | GODOT:
            raise call.span.error(f"GLSL ES 3.00 and Godot have no {call.name}()")
        if sampling and (
            sampling.flip
            or sampling.srgb
            or sampling.by_hand
            or sampling.screen
            or sampling.wrap == "mirror"
        ):
            raise call.span.error(f"{call.name}() cannot follow @flip, @srgb or @wrap(mirror)")
        return with_operands(call, [*call.operands[:2], *offset, nodes.literal(INT, channel[0])])

    def _lookup(self, call: tree.Builtin, sampling: Sampling | None) -> Expr:
        name, (sampler, point, *rest) = call.name, call.operands
        declared = (sampling and sampling.stands_for) or sampler.type
        dimensions = declared.axes + declared.is_shadow
        single_level = sampling is not None and sampling.filter != "mipmap"
        if "Proj" in name:
            name = name.replace("Proj", "")
            point = nodes.once([point], lambda p: _project(p, dimensions), "projected")
        offset = None
        if name.endswith("Offset"):
            name = name.removesuffix("Offset")
            offset = rest.pop({"texture": 0, "textureGather": 0, "textureGrad": 2}.get(name, 1))
            value = constant_value(offset)
            if value is None or not all(-8 <= texels <= 7 for texels in value):
                raise offset.span.error("a texel offset must be a constant from -8 to 7")
            offset = nodes.from_value(offset.type, value)
        if declared not in PLAIN_SAMPLERS:
            reader = TypedReader(sampler, declared, sampling, self._can, self._helpers)
            return reader.lookup(replace(call, name=name), point, rest, offset)
        if name == "textureGather":
            return self._gather(call, sampling, [*filter(None, [offset])], rest)
        by_hand = sampling and sampling.by_hand and PassReader(sampler, sampling, self._helpers)
        is_flipped = sampling and sampling.flip
        if name == "texelFetch":
            point = nodes.binary("+", point, offset) if offset else point
            if is_flipped:
                size = self._size(sampler, sampling, rest[0])
                point = self._helpers.call("flippedTexel", point, size)
            if by_hand:
                return by_hand.texel(point, rest[0])
            return nodes.builtin(name, VEC4, sampler, point, *rest)

        is_cube = sampler.type is SAMPLER_CUBE or (sampling and sampling.cube_side)
        is_mirrored = sampling and sampling.wrap == "mirror" and not is_cube
        if offset and (is_mirrored or by_hand or not self._can.texel_offsets):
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
