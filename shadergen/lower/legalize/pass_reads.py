"""Read what a pass has drawn, where the host's own samplers cannot.

    texture(state, uv)    ->    passLookup(state, uv, passArea(state, true), true, true, false)

Most phones cannot filter 32-bit floats. Godot packs them as bytes, and stacks a pass's mipmap
levels in one texture. On every target, a cube's faces lie side by side in a 2D texture.
"""

from collections.abc import Sequence

from shadergen.ir import nodes
from shadergen.ir.parameters import Sampling
from shadergen.ir.tree import Expr
from shadergen.ir.types import BOOL, FLOAT, INT, VEC4, vector
from shadergen.lower.helpers import Helpers


class PassReader:
    def __init__(self, sampler: Expr, sampling: Sampling, helpers: Helpers) -> None:
        self._sampler, self._sampling, self._helpers = sampler, sampling, helpers
        self._is_packed = sampling.by_hand == "packed"
        is_flat = sampling.is_stacked or sampling.cube_side
        self._has_levels = sampling.filter == "mipmap" and not is_flat

    def _call(self, helper: str, *arguments: Expr | bool) -> Expr:
        values = (nodes.literal(BOOL, a) if isinstance(a, bool) else a for a in arguments)
        return self._helpers.call(helper, *values)

    def _area(self, level: Expr) -> Expr:
        if self._sampling.is_stacked:
            return self._call("stackedArea", self._sampler, self._is_packed, level)
        return self._call("passArea", self._sampler, self._is_packed)

    def size(self, level: Expr) -> Expr:
        """Return what replaces `textureSize`."""
        if side := self._sampling.cube_side:
            halved = nodes.binary(">>", nodes.literal(INT, side), level)
            return nodes.construct(vector("int", 2), halved)
        if self._has_levels:
            return nodes.builtin("textureSize", vector("int", 2), self._sampler, level)
        return nodes.swizzle(self._area(level), (0, 1))

    def texel(self, place: Expr, level: Expr) -> Expr:
        """Return what replaces `texelFetch`."""
        if self._has_levels:
            return nodes.builtin("texelFetch", VEC4, self._sampler, place, level)
        return self._call("passTexel", self._sampler, place, self._area(level), self._is_packed)

    def lookup(self, function: str, point: Expr, rest: Sequence[Expr]) -> Expr:
        """Replace `texture`, `textureLod` or `textureGrad`, given its last arguments."""
        if self._sampling.filter == "mipmap":
            return nodes.once(
                [point, *rest], lambda p, *r: self._blended(p, self._level(function, p, r)), "at"
            )
        effects = [operand for operand in rest if nodes.may_write(operand)]
        if effects:
            return nodes.once([point, *effects], lambda p, *_: self.lookup(function, p, ()), "at")
        return self._blended(point, nodes.zero(FLOAT))

    def _level(self, function: str, point: Expr, rest: Sequence[Expr]) -> Expr:
        if function == "textureLod":
            return rest[0]
        is_given = function == "textureGrad"
        steps = (
            rest if is_given else [nodes.builtin(d, point.type, point) for d in ("dFdx", "dFdy")]
        )
        size = self.size(nodes.zero(INT))
        if self._sampling.cube_side:
            level = self._call("cubeLevelOfDetail", point, *steps, size)
        else:
            level = self._call("levelOfDetail", *steps, size)
        return nodes.binary("+", level, rest[0]) if rest and not is_given else level

    def _blended(self, point: Expr, level: Expr) -> Expr:
        sampler, sampling = self._sampler, self._sampling
        is_linear, repeats = sampling.filter != "nearest", sampling.wrap == "repeat"
        if sampling.cube_side:
            side = nodes.literal(INT, sampling.cube_side)
            return self._call(
                "cubeLookup", sampler, point, level, side, sampling.is_stacked, is_linear
            )
        if sampling.is_stacked:
            return self._call("stackedLookup", sampler, point, level, self._is_packed, repeats)
        if self._has_levels:
            return self._call("mipmapLookup", sampler, point, level, repeats)
        area = self._area(nodes.zero(INT))
        return self._call("passLookup", sampler, point, area, self._is_packed, is_linear, repeats)
