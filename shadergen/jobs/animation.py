"""Run a job at a series of times, and write its frames to a file."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shadergen.jobs.census import take_census
from shadergen.jobs.execution import stream_frames
from shadergen.jobs.job import Job, Texels
from shadergen.jobs.planning import carry_out, require_few_frames
from shadergen.jobs.ranges import fitted, in_floats, report_not_finite
from shadergen.jobs.request import Request
from shadergen.jobs.texture_files import Progress
from shadergen.project.outputs import not_ours, require_harmless
from shadergen.project.settings import require_time
from shadergen.support import limits
from shadergen.support.errors import UsageError, warn
from shadergen.support.files import replacing, require_room, require_suffix, write_text
from shadergen.support.formats import BYTES, FORMATS
from shadergen.support.sizes import atlas_size, atlas_tiles, format_size
from shadergen.textures.video import require_ffmpeg, write_mp4

SUFFIXES = (".webp", ".gif", ".mp4", ".png", ".npy")
USUAL_FPS = 30.0
# Browsers slow down frames that are any shorter.
_FASTEST = {".gif": 50, ".webp": 90}
_WEBP_SIDE, _GRID_SUFFIX = 16383, ".flipbook.json"


class Timeline(NamedTuple):
    frames: int
    fps: float


class Flipbook(NamedTuple):
    """The grid of a sheet, whose frames lie row by row from the top left."""

    columns: int
    rows: int
    frames: int
    fps: float
    frame_size: tuple[int, ...]


def plan_times(job: Job, timeline: Timeline) -> list[float]:
    frames, fps = timeline
    if not 1 <= frames <= limits.FRAMES:
        raise UsageError(f"bad number of frames '{frames}': it must be from 1 to {limits.FRAMES:,}")
    if not limits.FPS[0] <= fps <= limits.FPS[1]:
        low, high = limits.FPS
        raise UsageError(f"bad frame rate '{fps:g}': it must be from {low:g} to {high:g}")
    if job.program.content.is_named:
        raise UsageError(
            f"{job.program.name} has several outputs or integers; only one colour can be animated"
        )
    if len(job.size) != 2:
        raise UsageError(f"{job.program.name} is a volume; only pictures and 2D fields have frames")
    times = [job.time + number / fps for number in range(frames)]
    require_few_frames(job.program, require_time(times[-1]))
    return times


def _is_our_grid(path: Path) -> bool:
    with suppress(ValueError, TypeError, OSError):
        return set(json.loads(path.read_bytes())) == set(Flipbook._fields)
    return not path.exists()


def animate(
    job: Job,
    output: Path,
    request: Request,
    timeline: Timeline,
    progress: Progress | None,
    *,
    force: bool,
) -> Flipbook | None:
    """Write an animation, having first checked that the file can hold it."""
    suffix = require_suffix(output, SUFFIXES)
    plan_times(job, timeline)
    sheet = atlas_size((*job.size, timeline.frames))
    if suffix == ".png" and (
        max(sheet) > limits.IMAGE_SIDE or math.prod(sheet) > limits.IMAGE_PIXELS
    ):
        raise UsageError(
            f"the sheet would be {format_size(sheet)}, and the limit is {limits.IMAGE_SIDE:,} "
            f"a side and {limits.IMAGE_PIXELS:,} pixels; take fewer frames, or write a .webp"
        )
    if suffix == ".webp" and max(job.size) > _WEBP_SIDE:
        raise UsageError(f"a .webp is at most {_WEBP_SIDE:,} a side; write a .npy")
    if suffix == ".mp4":
        require_ffmpeg()
    if timeline.fps > _FASTEST.get(suffix, math.inf):
        warn(f"browsers play a {suffix} of over {_FASTEST[suffix]} frames a second far too slowly")
    if suffix == ".png":
        require_harmless(grid := output.with_suffix(_GRID_SUFFIX), request.project, {})
        if not (force or _is_our_grid(grid)):
            raise not_ours(grid)
    return carry_out(job, request, lambda suited: _write(suited, output, timeline, progress))


def finished_frames(
    job: Job, timeline: Timeline, progress: Progress | None = None, *, in_8_bits: bool = False
) -> Iterator[Texels]:
    """Yield each frame: a picture as it is displayed, or a field rounded to its format."""
    from shadergen.textures.texels import to_floats, to_format

    channels, has_warned = FORMATS[job.format].channels, False
    if not job.program.content.has_format:
        drawn = replace(job, is_watched=not job.own_wrapper)
    elif in_8_bits:
        drawn, job = in_floats(job), replace(job, format=BYTES[channels], may_widen=False)
    else:
        drawn, job = in_floats(job), in_floats(job) if job.may_widen else job
    times = plan_times(job, timeline)
    for done, frame in enumerate(stream_frames(drawn, times), start=1):
        census, now = take_census([frame], channels), replace(job, time=times[done - 1])
        if job.program.content.has_format and not (has_warned and census.not_finite):
            fitted(now, census)
        elif not has_warned:
            report_not_finite(now, census)
        has_warned |= bool(census.not_finite)
        yield to_format(job.finish(frame), "rgba8") if in_8_bits else to_floats(job.finish(frame))
        if progress:
            progress(done / timeline.frames)


def _write(
    job: Job, output: Path, timeline: Timeline, progress: Progress | None
) -> Flipbook | None:
    from shadergen.textures.animations import write_gif, write_sheet, write_webp
    from shadergen.textures.writers import write_floats

    suffix, shape = output.suffix.lower(), (timeline.frames, *job.size[::-1], 4)
    frames = finished_frames(job, timeline, progress, in_8_bits=suffix != ".npy")
    with replacing(output) as scratch:
        if suffix == ".png":
            write_sheet(scratch, frames, job.size, timeline.frames)
            grid = Flipbook(*atlas_tiles((*job.size, timeline.frames)), *timeline, job.size)
            text = json.dumps(grid._asdict(), indent=2) + "\n"
            write_text(output.with_suffix(_GRID_SUFFIX), text)
            return grid
        if suffix == ".npy":
            require_room(scratch, output, 4 * math.prod(shape))
            with scratch.open("wb") as file:
                write_floats(file, frames, shape)
        else:
            write = {".webp": write_webp, ".gif": write_gif, ".mp4": write_mp4}[suffix]
            write(scratch, frames, job.size, timeline.fps)
    return None
