"""A `Job` is one program to run on one target. It makes the draws, and reads their output."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.compile.targets import find_target
from shadergen.compile.variant import AS_SHIPPED, Variant
from shadergen.ir.arithmetic import narrow
from shadergen.ir.host_inputs import CHANNELS, channel_of, frame_at, operands, time_of
from shadergen.ir.program import BLOCK_SIDE, Program
from shadergen.ir.types import NAMED, Type, Value
from shadergen.run.draws import PIXELS_AT_ONCE, Draw, Numbers, Texture, pack
from shadergen.run.runtimes import Runtime, runtime
from shadergen.support import limits
from shadergen.support.errors import RunError
from shadergen.support.formats import FORMATS
from shadergen.support.reflection import Reflection
from shadergen.support.sizes import Size, atlas_tiles
from shadergen.support.stages import stage_of

if TYPE_CHECKING:
    from shadergen.jobs.request import Request
    from shadergen.project.settings import Bound
    from shadergen.textures.texels import Texels as Texels
else:  # NumPy is slow to import, and a plain bake never needs it
    Texels = object

# A large output is computed in slabs of at most this many texels, to bound memory.
_SLAB_TEXELS = 2**22
_FRAMES_A_TIMEOUT = 600


@dataclass(frozen=True)
class Job:
    # The settings of a `Request` that only some kinds of job take, and that this one does.
    takes: ClassVar[tuple[str, ...]] = ()

    program: Program
    target: str
    size: Size
    format: str
    time: float = 0.0
    values: Mapping[str, Value] = field(default_factory=dict)
    textures: Mapping[str, Texture] = field(default_factory=dict)
    timeout: float = limits.RUN_SECONDS
    checks_loops: bool = False  # draws where the driver cut a loop short, instead of the colour
    own_wrapper: Path | None = None  # the user's template
    is_watched: bool = False  # reveals values that would otherwise be clipped
    # Whether a wider format may replace this one, because the user has not chosen it.
    may_widen: bool = False
    # The changes to the shader that this machine's driver needs.
    workarounds: Variant = AS_SHIPPED
    # Into how many slabs to split even a small field, so that its progress can be shown.
    fewest_slabs: int = 1

    def with_inputs(self, request: Request, bound: Bound) -> Job:
        """Return the job with what only its kind needs, such as a mesh. It has no target yet."""
        return self

    @cached_property
    def shader(self) -> Shader:
        own = self.workarounds._replace(checks_loops=self.checks_loops, is_watched=self.is_watched)
        return self._compile(own._replace(shows_bits=self._by_channel))

    @cached_property
    def _wrapped_code(self) -> str | None:
        """The code in the user's wrapper, if `shader` has to use ours to show exact bits."""
        needs_ours = self._by_channel and self.own_wrapper
        return self._compile(self.workarounds).code if needs_ours else None

    def compiled(self) -> Job:
        """Compile now all that running needs, so that no other thread enters the compiler."""
        for job in (self, *self.loop_checks):
            _ = job.shader, job._wrapped_code
        return self

    def at(self, time: float, values: Mapping[str, Value] = {}) -> Job:
        """Return this job at another time or with other values, without compiling it again."""
        later = replace(self, time=time, values={**self.values, **values})
        vars(later)["shader"] = self.shader
        return later

    def _compile(self, variant: Variant) -> Shader:
        target = replace(find_target(self.target), own_wrapper=self.own_wrapper)
        return compile_program(self.program, target, format=self.format, variant=variant)

    @property
    def texels_held(self) -> int:
        """A measure of the memory that its inputs and its output take."""
        return sum(map(math.prod, [self.size, *(each.size for each in self.textures.values())]))

    @property
    def is_compute(self) -> bool:
        return stage_of(self.shader.reflection).is_dispatched

    @property
    def _by_channel(self) -> bool:
        needs_exact = self.program.content.has_format and FORMATS[self.format].carrier == "rgba32f"
        needs_exact |= self.program.is_raw and not self.program.content.stage
        is_needed = needs_exact and not find_target(self.target).exact_floats
        return (is_needed or self.workarounds.shows_bits) and not self.checks_loops

    def slabs(self) -> Iterator[range]:
        """Split the output into ranges of slices, or of rows in 2D, to compute one at a time."""
        length = self.size[-1]
        step = length
        if (self.is_compute or len(self.size) == 3) and not self.program.passes:
            # A GPU's watchdog times a whole dispatch. Only software drivers get blocks.
            has_watchdog = self.is_compute and not self.workarounds.in_blocks
            most = PIXELS_AT_ONCE * self.program.content.dispatch_scale
            most = min(most, _SLAB_TEXELS) if has_watchdog else _SLAB_TEXELS
            most = min(most, math.prod(self.size) // self.fewest_slabs)
            step = max(1, most // math.prod(self.size[:-1]) // BLOCK_SIDE) * BLOCK_SIDE
        return (range(start, min(start + step, length)) for start in range(0, length, step))

    def draws(self, slab: range, output: Path, offset: int = 0) -> list[Draw]:
        reflection = self.shader.reflection
        extent: Size = (*self.size[:-1], len(slab))
        origin = (*(0 for _ in self.size[1:]), slab.start)
        tiles, margin = (1, 1), 0
        if len(extent) == 3 and not self.is_compute:
            tiles = atlas_tiles(extent)
            extent = (extent[0] * tiles[0], extent[1] * tiles[1])
        elif reflection.get("first_row") == "top":
            # Derivatives come from 2x2 quads, which must pair the same rows as from the bottom.
            margin = extent[1] % 2
            origin = (0, margin)
        draw = self._draw(self.shader, extent, output, origin, tiles)
        draw = draw._replace(offset=offset, margin=margin)
        if self.shader.passes:
            frames = frame_at(self.time) + 1
            draw = draw._replace(
                passes=tuple(self._draw(each, extent, output) for each in self.shader.passes),
                frames=frames,
                timeout=self.timeout * math.ceil(frames / _FRAMES_A_TIMEOUT),
            )
        if self.is_watched and self.is_compute and self.program.content.has_format:
            return [draw._replace(alarm=FORMATS[self.format].alarm)]
        if not self._by_channel:
            return [draw]
        draws = [draw._replace(uniforms={**draw.uniforms, "u_channel": [n]}) for n in range(4)]
        if self._wrapped_code:
            draws.append(draw._replace(code=self._wrapped_code))
        return [each._replace(output=output.with_suffix(f".{n}")) for n, each in enumerate(draws)]

    def _draw(
        self,
        shader: Shader,
        extent: Size,
        output: Path,
        origin: Size = (0, 0),
        tiles: Size = (1, 1),
    ) -> Draw:
        reflection = shader.reflection
        own_size = reflection["size"] if "extent" in reflection else self.size
        textures, sizes = {}, dict.fromkeys(CHANNELS, (1, 1, 1))
        for entry in reflection["textures"]:
            width, height = entry.get("size", self.size[:2])
            size = (width, height, 1)
            if "pass" not in entry:
                given = self.textures.get(entry["parameter"])
                declared = NAMED[entry.get("stands_for", entry["type"])]
                texture = given or black(declared.name)
                is_converted = declared.texel != NAMED[entry["type"]].texel
                textures[entry["name"]] = _as_floats(texture, declared) if is_converted else texture
                size = given.size if given else (1, 1, 1)
            sizes[channel_of(entry["parameter"])] = size
        quantities: dict[str, Numbers] = {
            "size": (*own_size, 1),
            "time": (time_of(frame_at(self.time)) if self.program.passes else self.time,),
            "origin": origin,
            "tiles": tiles,
            "channels": [side for name in CHANNELS for side in sizes[name]],
            "groups": extent,
        }
        entries = filter(self._is_set, reflection["uniforms"])
        uniforms = {entry["name"]: self._numbers(entry, quantities) for entry in entries}
        code, extent = shader.binary or shader.code, tuple(reflection.get("extent", extent))
        return Draw(code, reflection, uniforms, textures, extent, output, timeout=self.timeout)

    def _is_set(self, entry: Reflection) -> bool:
        """False for a uniform whose default is in the shader's text, so that the run tests it."""
        name = entry["parameter"]
        is_users = "role" not in entry and name in self.program.parameters
        has_defaults = find_target(self.target).suited_to(self.program.content).has_defaults
        return not (is_users and has_defaults) or name in self.values

    def _numbers(self, entry: Reflection, quantities: Mapping[str, Numbers]) -> Numbers:
        type_, count = NAMED[entry["type"]], len(entry["default"])
        start = entry.get("element", 0) * count
        numbers: Numbers = entry["default"]
        if "role" in entry:
            formula, given = operands(entry, quantities)
            numbers = list(map(formula.evaluate, given))
        elif entry.get("follows") == "size":
            numbers = self._size_of(entry["parameter"].removesuffix(".size"))[:count]
        elif entry["parameter"] in self.values:
            numbers = self.values[entry["parameter"]][start : start + count]
        return [narrow(number, type_.scalar) for number in numbers]

    def _size_of(self, name: str) -> Size:
        """Return the width, height and layers of what a sampler or an image is set to."""
        return (self.textures.get(name) or black(self.program.parameters[name].type.name)).size

    def read(self, slab: range, draws: Sequence[Draw]) -> Texels:
        """Read one slab as the runtime wrote it, unrounded: [y, x, rgba] or [z, y, x, rgba]."""
        import numpy as np

        from shadergen.textures.texels import from_atlas

        dtype = FORMATS[self.format if self.is_compute else "rgba32f"].carried.dtype
        planes = [np.fromfile(draw.output, dtype).reshape(*draw.extent[::-1], 4) for draw in draws]
        texels: Texels = planes[0]
        if self._by_channel:
            texels = np.concatenate(
                [np.rint(255 * plane).astype("u1").view("<f4") for plane in planes[:4]], -1
            )
            for own in planes[4:]:
                # The user's wrapper draws the result; ours only adds the digits that it lacks.
                theirs, ours = (each.clip(*FORMATS["rgba16f"].bounds) for each in (own, texels))
                texels = np.where(np.isclose(theirs, ours, rtol=2**-9, atol=2**-14), texels, own)
        if texels.ndim == len(self.size):
            texels = from_atlas(texels, (*self.size[:-1], len(slab)))
        return texels

    def join(self, slabs: Sequence[Texels]) -> Texels:
        """Join the slabs into the whole output, with a picture's top row first."""
        import numpy as np

        whole = np.concatenate(slabs) if slabs[1:] else slabs[0]
        is_image = whole.dtype.names is None
        return whole[::-1] if is_image and self._is_bottom_up else whole

    @property
    def _is_bottom_up(self) -> bool:
        return self.shader.reflection.get("first_row") == "bottom"

    def finish(self, texels: Texels) -> Texels:
        """Return a picture as it is displayed, or a field rounded to its format."""
        from shadergen.textures.texels import to_floats, to_format

        if self.program.is_raw:
            return to_floats(texels)
        if self.program.content.is_displayed:
            picture = to_floats(texels).clip(0, 1)
            if self.program.output.is_opaque:
                picture[..., 3] = 1  # also where the source discards
            return picture
        return to_format(texels, self.format)

    @cached_property
    def loop_checks(self) -> list[Job]:
        """The jobs that show whether the driver cuts this one's loops short, if it might.

        A render pass is checked in its first and last frames.
        """
        if self.checks_loops:
            return []
        check = replace(self, checks_loops=True, is_watched=False)
        found = [check] * self.shader.may_exceed_loop_cap
        for program, shader in zip(self.program.passes, self.shader.passes, strict=True):
            if shader.may_exceed_loop_cap:
                found += (replace(check.of_pass(program), time=time) for time in {0, self.time})
        return found

    def of_pass(self, program: Program) -> Job:
        """Return a job that draws one of this one's render passes as its picture."""
        output = replace(program.output, format=self.format, is_state=False, is_raw=True)
        interface = replace(program.interface, output=output)
        shown = replace(program, passes=self.program.passes, interface=interface)
        return replace(self, program=shown, own_wrapper=None)


def runtime_of(target: str) -> Runtime:
    return runtime(find_target(target).runtime)


def black(type_name: str) -> Texture:
    """Return what a sampler reads if it is not set: opaque black, as in OpenGL, or no shadow."""
    type_ = NAMED[type_name]
    texel = pack(type_.texel, (int(type_.is_shadow), 0, 0, 1))
    layers = 6 if type_.shape == "Cube" else 1
    return Texture((1, 1, layers), (texel * layers,))


def _as_floats(texture: Texture, sampler: Type) -> Texture:
    """Convert an integer sampler's texels, for a target that has only samplers of floats."""
    import numpy as np

    from shadergen.textures.arrays import SCALAR_DTYPES

    numbers = np.frombuffer(texture.levels[0], SCALAR_DTYPES[sampler.texel])
    if (inexact := numbers[numbers.astype("<f4") != numbers]).size:
        raise RunError(f"this target holds a {sampler} as floats, which cannot hold {inexact[0]}")
    return texture._replace(levels=(numbers.astype("<f4").tobytes(),))
