"""Turn "this program, on that target, at this size" into draws, and their output into texels."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shadergen.compiler import compile_program
from shadergen.errors import RunError, ShadergenError
from shadergen.front.arithmetic import narrow
from shadergen.front.program import BLOCK_SIDE, Program
from shadergen.front.tree import Value
from shadergen.front.types import NAMED
from shadergen.lower.iterations import DRIVER_CAP
from shadergen.run.batches import in_parallel_groups
from shadergen.run.draws import Draw, Numbers, Texture, pack
from shadergen.run.runtimes import runtime
from shadergen.shader import Shader
from shadergen.targets import TARGETS
from shadergen.textures.formats import FORMATS
from shadergen.textures.sizes import Size, atlas_tiles

if TYPE_CHECKING:
    from shadergen.textures.texels import Texels

# Small enough to keep memory flat and to stay under a GPU's watchdog.
_SLAB_TEXELS = 2**22
_FRAMES_PER_SECOND = 60
_BLACK = pack("vec4", (0, 0, 0, 1))


@dataclass(frozen=True)
class Job:
    program: Program
    target: str
    size: Size
    format: str
    time: float = 0.0
    values: Mapping[str, Value] = field(default_factory=dict)
    textures: Mapping[str, Texture] = field(default_factory=dict)
    is_probe: bool = False
    own_frame: Path | None = None

    @cached_property
    def shader(self) -> Shader:
        variant = "loop_probe" if self.is_probe else "float_bits" if self._by_channel else ""
        target = replace(TARGETS[self.target], own_frame=self.own_frame)
        return compile_program(self.program, target, format=self.format, variant=variant)

    @property
    def is_compute(self) -> bool:
        return bool(self.shader.reflection["stage"] == "compute")

    @property
    def _by_channel(self) -> bool:
        needs_exact = self.program.kind == "field" and self.format == "rgba32f"
        return needs_exact and not self.is_probe and not TARGETS[self.target].exact_floats

    def slabs(self) -> Iterator[range]:
        """Runs of slices, or of rows in 2D."""
        length = self.size[-1]
        step = length
        if self.is_compute or len(self.size) == 3:
            step = max(1, _SLAB_TEXELS // math.prod(self.size[:-1]) // BLOCK_SIDE) * BLOCK_SIDE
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
        textures = {
            entry["name"]: self.textures.get(entry["parameter"]) or black(entry["type"])
            for entry in reflection["textures"]
        }
        roles = self._roles() | {"origin": origin, "tiles": tiles}
        uniforms = {entry["name"]: self._numbers(entry, roles) for entry in reflection["uniforms"]}
        code = self.shader.binary or self.shader.code
        draw = Draw(code, reflection, uniforms, textures, extent, output, offset, margin)
        if not self._by_channel:
            return [draw]
        return [
            draw._replace(
                uniforms={**uniforms, "u_channel": [n]}, output=output.with_suffix(f".{n}")
            )
            for n in range(4)
        ]

    def _roles(self) -> dict[str, Numbers]:
        epoch = math.floor(self.time)
        channels = (self.textures.get(f"iChannel{n}") or black("") for n in range(4))
        return {
            "size": self.size,
            "resolution": (*self.size, 1),
            "time": (self.time,) * 4,
            "epoch": (epoch,),
            "time_after_epoch": (self.time - epoch,),
            "frame": (math.floor(self.time * _FRAMES_PER_SECOND) % 2**31,),
            "channel_resolution": [side for channel in channels for side in channel.size],
        }

    def _numbers(self, entry: dict[str, Any], roles: Mapping[str, Numbers]) -> Numbers:
        type_ = NAMED[entry["type"]]
        numbers = roles.get(entry.get("role", ""), entry["default"])
        if entry["parameter"] in self.values and "role" not in entry:
            numbers = self.values[entry["parameter"]][entry.get("element", 0) * type_.size :]
        return [narrow(n, type_.scalar) for n in numbers[: len(entry["default"])]]

    def read(self, slab: range, draws: Sequence[Draw]) -> Texels:
        """One slab as the runtime left it: [y, x, rgba] or [z, y, x, rgba], not yet rounded."""
        import numpy as np

        from shadergen.textures.texels import from_atlas

        dtype = FORMATS[self.format if self.is_compute else "rgba32f"].dtype
        planes = [np.fromfile(draw.output, dtype).reshape(*draw.extent[::-1], 4) for draw in draws]
        texels: Texels = planes[0]
        if self._by_channel:
            texels = np.concatenate([plane.astype("u1").view("<f4") for plane in planes], axis=-1)
        if texels.ndim == len(self.size):
            texels = from_atlas(texels, (*self.size[:-1], len(slab)))
        return texels

    def finish(self, texels: Texels) -> Texels:
        """A picture as it is displayed, or a field rounded to its format."""
        from shadergen.textures.texels import to_floats, to_format

        if self.program.is_picture:
            return to_floats(texels).clip(0, 1)
        return to_format(texels, self.format)

    def probe(self) -> Job | None:
        """A job that shows whether this one's loops get cut short, if they might."""
        needed = self.shader.may_exceed_loop_cap and not self.is_probe
        return replace(self, is_probe=True) if needed else None


def black(type_name: str) -> Texture:
    """What an unbound sampler reads in OpenGL."""
    layers = 6 if type_name == "samplerCube" else 1
    return Texture((1, 1, layers), (_BLACK * layers,))


def _require_whole_loops(probe: Texels) -> None:
    if probe[..., 0].any():
        raise RunError(
            "is a loop endless? The driver cut it short, so the result would be wrong. Mesa's "
            f"software driver allows one pixel {DRIVER_CAP:,} iterations in all; a GPU allows more"
        )


def _run(job: Job, draws: Sequence[Draw], timeout: float) -> None:
    for outcome in runtime(TARGETS[job.target].runtime).run(draws, timeout):
        if outcome:
            raise outcome


def stream(job: Job, timeout: float) -> Iterator[Texels]:
    """Run one job and yield its slabs, holding only one at a time."""
    check_loops(job, timeout)
    with tempfile.TemporaryDirectory() as folder:
        for slab in job.slabs():
            output = Path(folder, "slab")
            output.write_bytes(b"")
            draws = job.draws(slab, output)
            _run(job, draws, timeout)
            yield job.read(slab, draws)


def check_loops(job: Job, timeout: float) -> None:
    if probe := job.probe():
        for texels in stream(probe, timeout):
            _require_whole_loops(texels)


def write_texels(job: Job, output: Path, offset: int, timeout: float) -> Iterator[range]:
    """Have a compute shader's runtime write straight into a file. Yields each slab once done."""
    check_loops(job, timeout)
    layer_bytes = math.prod(job.size[:-1]) * FORMATS[job.format].texel_bytes
    for slab in job.slabs():
        _run(job, job.draws(slab, output, offset + slab.start * layer_bytes), timeout)
        yield slab


def join(job: Job, slabs: Sequence[Texels]) -> Texels:
    """The whole output; a picture gets its top row first."""
    import numpy as np

    whole = np.concatenate(slabs)
    return whole[::-1] if job.shader.reflection.get("first_row") == "bottom" else whole


def collect(job: Job, timeout: float) -> Texels:
    """Run one job and return its finished output."""
    return job.finish(join(job, list(stream(job, timeout))))


def run_all(jobs: Sequence[Job], timeout: float) -> list[Texels | ShadergenError]:
    """Run many jobs, each runtime's in one batch and the runtimes side by side."""
    probes = [job.probe() for job in jobs]
    every = [*jobs, *filter(None, probes)]
    with tempfile.TemporaryDirectory() as folder:
        parts: list[list[tuple[range, list[Draw]]]] = []
        for number, job in enumerate(every):
            parts.append([])
            for slab in job.slabs():
                output = Path(folder, f"{number}-{slab.start}")
                output.touch()
                parts[-1].append((slab, job.draws(slab, output)))
        draws = [draw for part in parts for _, each in part for draw in each]
        outcomes = in_parallel_groups(
            draws,
            lambda draw: TARGETS[draw.reflection["target"]].runtime,
            lambda name, group: runtime(name).run(group, timeout),
        )
        failed = {draw.output: error for draw, error in zip(draws, outcomes, strict=True) if error}
        results: list[Texels | ShadergenError] = []
        for job, part in zip(every, parts, strict=True):
            errors = [failed[d.output] for _, each in part for d in each if d.output in failed]
            results.append(errors[0] if errors else join(job, [job.read(*slab) for slab in part]))
    probed = iter(results[len(jobs) :])
    return [
        _unless_cut(result, next(probed)) if probe else result
        for result, probe in zip(results, probes, strict=False)
    ]


def _unless_cut(
    result: Texels | ShadergenError, probe: Texels | ShadergenError
) -> Texels | ShadergenError:
    if isinstance(result, ShadergenError) or isinstance(probe, ShadergenError):
        return result if isinstance(result, ShadergenError) else probe
    try:
        _require_whole_loops(probe)
    except RunError as error:
        return error
    return result
