"""Render pictures and animations, to arrays or to files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shadergen.jobs.animation import USUAL_FPS, Flipbook, Timeline, animate, finished_frames
from shadergen.jobs.job import Job
from shadergen.jobs.named import NamedJob
from shadergen.jobs.planning import carry_out, render_job
from shadergen.jobs.ranges import to_array, unclipped_picture
from shadergen.jobs.request import Options, Request, Settings, make_request
from shadergen.jobs.texture_files import Progress, field_to_file, job_for
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing, require_suffix
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike
from shadergen.textures.containers import Layout

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def render(
    source: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    time: float = 0.0,
    frames: int | None = None,
    fps: float = USUAL_FPS,
    stage: str | None = None,
    view: str | None = None,
    mesh: PathLike | None = None,
    vertices: int | None = None,
    instances: int | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> Any:
    """Return a picture as [y, x, rgba], top row first, with values as displayed. A field is baked.

    `stage` names or numbers a checkpoint, marked by `// @stage`, to draw in place of the result.
    `view` shows a material on a `ball`, on the `ground` or as one of its maps.
    With `frames` it is [frame, y, x, rgba], and frame n is at `time + n / fps`.

    A program draws `mesh`, or else `vertices` vertices, `instances` times. If it has several
    outputs, or integers, the result is a dict with a [y, x, component] array for each.
    """
    request = make_request(locals())
    job = render_job(request)
    if frames is None and job.program.content.is_named:
        from shadergen.jobs.array_files import to_arrays

        return to_arrays(job, request)
    if frames is None:
        return carry_out(job, request, to_array)
    import numpy as np

    def stack(suited: Job) -> NDArray[np.float32]:
        frame = np.dtype((np.float32, (*job.size[::-1], 4)))
        return np.fromiter(finished_frames(suited, Timeline(frames, fps)), frame)

    return carry_out(job, request, stack)


def render_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    time: float = 0.0,
    frames: int | None = None,
    fps: float = USUAL_FPS,
    stage: str | None = None,
    view: str | None = None,
    mesh: PathLike | None = None,
    vertices: int | None = None,
    instances: int | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
) -> Flipbook | None:
    """Write `.png`, `.npy`, or `.exr` in linear light. `force` replaces another tool's file.

    A program's outputs go to an `.npz`, by name and unclipped.

    With `frames`, write `.webp`, `.gif`, `.mp4`, `.npy`, or a `.png` sheet, whose grid is returned.
    `progress` is then called after each frame with the fraction that is done.
    """
    request = make_request(locals())
    job = job_for(path := Path(output), request, render_job, force=force)
    if frames is not None:
        return animate(job, path, request, Timeline(frames, fps), progress, force=force)
    if path.suffix.lower() in (".webp", ".gif", ".mp4"):
        raise UsageError(f"a {path.suffix} is an animation; say how long with --frames")
    if path.suffix.lower() == ".npz" and isinstance(job, NamedJob):
        from shadergen.jobs.array_files import arrays_to_file

        arrays_to_file(job, path, request)
    elif job.program.content.is_named:
        names = ", ".join(entry["parameter"] for entry in job.shader.reflection["outputs"])
        raise UsageError(
            f"{job.program.name} has several outputs or integers ({names}), which a "
            f"{path.suffix} cannot hold; write an .npz"
        )
    elif job.program.content.is_displayed:
        _write_picture(job, path, request)
    else:
        field_to_file(job, path, request)
    return None


def _write_picture(job: Job, path: Path, request: Request) -> None:
    from shadergen.textures.texels import srgb_to_linear
    from shadergen.textures.writers import write_slabs

    is_linear = require_suffix(path, (".png", ".exr", ".npy")) == ".exr"
    with replacing(path) as scratch:
        picture = carry_out(job, request, unclipped_picture)
        pixels = job.finish(picture)
        if is_linear and not job.program.is_raw:
            pixels[..., :3] = srgb_to_linear(picture[..., :3].clip(0))
        write_slabs(scratch, [pixels], Layout(job.size, job.format))
