"""Read array, shadow and integer samplers with what a target has.

    texture(ids, uv)    ->    texelFetch(ids, nearestTexel(uv * size, size, repeats), 0)
    texture(depths, p)  ->    shadowLookup(depths, p, isLinear, repeats)        in Godot

Shadow and integer textures have no mipmaps, so every level of detail reads the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import GLSL, SPIRV
from shadergen.ir.parameters import Sampling
from shadergen.ir.tree import Expr
from shadergen.ir.types import BOOL, FLOAT, INT, VEC2, VEC3, Type, vector
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import Helpers


@dataclass(frozen=True)
class TypedReader:
    sampler: Expr
    # The sampler's type in the source.
    declared: Type
    sampling: Sampling | None
    can: Abilities
    helpers: Helpers

    def lookup(
        self, call: tree.Builtin, point: Expr, rest: Sequence[Expr], offset: Expr | None
    ) -> Expr:
        """Lower a call that has lost its projection and its offset. `rest` follow the point."""
        is_fetch, is_integer = call.name == "texelFetch", self.declared.texel != "float"
        if is_fetch:
            point = nodes.binary("+", point, _padded(offset, point.type)) if offset else point
        is_stand_in = self.declared is not self.sampler.type
        by_texel = is_integer and not (is_fetch or self.can.samples_integers)
        if self.declared.shape == "Cube" and (by_texel or is_stand_in):
            raise call.span.error(f"{self.declared} cannot be read in {self._lacking}")

        def read(at: Expr, *given: Expr) -> Expr:
            if is_fetch:
                return self._fetch(at, *given)
            if by_texel:
                return self._fetch(self._nearest(at, offset), nodes.zero(INT))
            if is_stand_in or (offset and not self.can.texel_offsets):
                at = self._shifted(at, offset, call) if offset else at
                return self._compared(at) if is_stand_in else self._sample(call, at, given, None)
            return self._sample(call, at, given, offset)

        if self.can.whole_coordinates and not by_texel and not any(map(nodes.may_write, rest)):
            return read(point, *rest)
        return nodes.once([point, *rest], read, "place")

    @property
    def _lacking(self) -> str:
        return "WGSL, HLSL, SPIR-V or Godot" if self.declared.texel != "float" else "Godot"

    @property
    def _repeats(self) -> Expr:
        return nodes.literal(BOOL, not self.sampling or self.sampling.wrap == "repeat")

    def _size(self) -> Expr:
        size = nodes.builtin("textureSize", self.declared.size_type, self.sampler, nodes.zero(INT))
        return nodes.convert(size, "float")

    def _fetch(self, at: Expr, level: Expr) -> Expr:
        def fetch(texel: Expr) -> Expr:
            type_ = vector(self.sampler.type.texel, 4)
            return nodes.builtin("texelFetch", type_, self.sampler, texel, level)

        texel = fetch(at) if self.can.whole_coordinates else nodes.once([at], fetch, "texel")
        return nodes.convert(texel, self.declared.texel)

    def _nearest(self, at: Expr, offset: Expr | None) -> Expr:
        def in_texels(size: Expr) -> Expr:
            scaled, repeats = nodes.binary("*", at, size), nodes.splat(self._repeats, at.type)
            if self.declared.shape == "2DArray":
                layer = nodes.binary("+", nodes.part(at, 2), nodes.literal(FLOAT, 0.5))
                scaled = nodes.construct(at.type, nodes.swizzle(scaled, (0, 1)), layer)
                repeats = nodes.construct(repeats.type, *[self._repeats] * 2, nodes.zero(BOOL))
            if offset:
                scaled = nodes.binary("+", scaled, nodes.convert(_padded(offset, at.type), "float"))
            return self.helpers.call("nearestTexel", scaled, size, repeats)

        return nodes.once([self._size()], in_texels, "size")

    def _shifted(self, at: Expr, offset: Expr, call: tree.Builtin) -> Expr:
        if not self.sampling or self.sampling.filter == "mipmap":
            raise call.span.error("in Godot, a texel offset needs a sampler without mipmaps")
        shift = nodes.binary(
            "/", nodes.convert(offset, "float"), nodes.swizzle(self._size(), (0, 1))
        )
        return nodes.binary("+", at, _padded(shift, at.type))

    def _compared(self, at: Expr) -> Expr:
        is_linear = nodes.literal(BOOL, not self.sampling or self.sampling.filter != "nearest")
        name = "shadowLookup" if self.declared.shape == "2D" else "layerShadowLookup"
        return nodes.call(self.helpers.callee(name), self.sampler, at, is_linear, self._repeats)

    def _sample(
        self, call: tree.Builtin, at: Expr, rest: Sequence[Expr], offset: Expr | None
    ) -> Expr:
        name, operands, declared = call.name, list(rest), self.declared
        is_single = declared.is_shadow or (self.sampling and self.sampling.filter != "mipmap")
        # GLSL has few forms for a cube or an array of depths, but slopes of 0 always read level 0.
        lacks_level = declared.is_shadow and declared.shape != "2D"
        if lacks_level and self.can.language in GLSL | SPIRV:
            slope = nodes.zero(VEC3 if declared.shape == "Cube" else VEC2)
            name, operands = "textureGrad", [slope, slope]
        elif is_single and not self.can.implicit_level:
            name, operands = "textureLod", [nodes.zero(FLOAT)]
        if offset:
            operands.insert(0 if name == "texture" else len(operands), offset)
        return nodes.builtin(name + "Offset" * bool(offset), call.type, self.sampler, at, *operands)


def _padded(offset: Expr, like: Type) -> Expr:
    """Add zeroes for the layer and the depth, which an offset leaves as they are."""
    zeroes = [nodes.zero(offset.type.element)] * (like.rows - offset.type.rows)
    return (
        nodes.construct(vector(offset.type.scalar, like.rows), offset, *zeroes)
        if zeroes
        else offset
    )
