"""Render pictures and bake fields, to arrays or to files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen import limits
from shadergen.errors import UsageError
from shadergen.files import PathLike, replacing, require_suffix
from shadergen.planning import Request, plan_job
from shadergen.project import Project, find_project
from shadergen.run import jobs
from shadergen.run.jobs import Job
from shadergen.run.runtimes import runtime
from shadergen.settings import Settings
from shadergen.sources import Options, load_all
from shadergen.targets import find_target
from shadergen.texture_files import Progress, plan_file, write_field
from shadergen.textures.containers import Layout
from shadergen.textures.sizes import SizeLike

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RENDER_TARGET, BAKE_TARGET = "gles300", "glsl450"


def render(
    source: PathLike,
    *,
    target: str = RENDER_TARGET,
    size: SizeLike | None = None,
    time: float = 0.0,
    stage: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> NDArray[np.float32]:
    """A picture as [y, x, rgba], top row first, with the values as displayed. A field is baked.

    `stage` names or numbers a `// @stage` variable, to draw in place of the result.
    """
    request = Request(target, size, None, time, parameters or {}, stage)
    return _to_array(_job(source, request, options, include, timeout), timeout)


def render_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str = RENDER_TARGET,
    size: SizeLike | None = None,
    time: float = 0.0,
    stage: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> None:
    """Write `.png`, `.npy`, or `.exr` in linear light."""
    request = Request(target, size, None, time, parameters or {}, stage)
    job, path = _job(source, request, options, include, timeout), Path(output)
    if not job.program.is_picture:
        write_field(job, path, plan_file(job, path, mipmaps=False, chosen_format=False), timeout)
        return
    from shadergen.textures.texels import srgb_to_linear
    from shadergen.textures.writers import write_slabs

    is_linear = require_suffix(path, (".png", ".exr", ".npy")) == ".exr"
    with replacing(path) as scratch:
        picture = _to_array(job, timeout)
        pixels = srgb_to_linear(picture) if is_linear else picture
        write_slabs(scratch, [pixels], Layout(job.size, job.format))


def bake(
    source: PathLike,
    *,
    target: str = BAKE_TARGET,
    size: SizeLike | None = None,
    format: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> NDArray[np.float32]:
    """A field as [y, x, rgba] or [z, y, x, rgba], indexed by texel and rounded to `format`."""
    request = Request(target, size, format, parameters=parameters or {})
    return _to_array(_require_field(_job(source, request, options, include, timeout)), timeout)


def bake_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str = BAKE_TARGET,
    size: SizeLike | None = None,
    format: str | None = None,
    mipmaps: bool = False,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
) -> None:
    """Write `.ktx2`, `.dds`, `.raw`, `.npy`, or a `.png` or `.exr` in which a volume is an atlas.

    `progress` is called after each slab with the share that is done.
    """
    request = Request(target, size, format, parameters=parameters or {})
    job = _require_field(_job(source, request, options, include, timeout))
    layout = plan_file(job, Path(output), mipmaps=mipmaps, chosen_format=format is not None)
    write_field(job, Path(output), layout, timeout, progress)


def bake_project(
    *,
    target: str = BAKE_TARGET,
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
) -> list[Path]:
    """Write every `[[bake]]` of the nearest shadergen.toml, and return the files."""
    project = find_project()
    if not project.bakes:
        raise UsageError("no source is named, and no shadergen.toml lists a [[bake]]")
    planned = []
    for b in project.bakes:
        request = Request(target, b.size, b.format, 0.0, b.parameters, folder=project.folder)
        job = _require_field(_job(b.source, request, b.options, (), timeout, project))
        layout = plan_file(job, b.output, mipmaps=b.mipmaps, chosen_format=b.format is not None)
        planned.append((job, b.output, layout))
    for job, output, layout in planned:
        write_field(job, output, layout, timeout, progress)
    return [entry.output for entry in project.bakes]


def _job(
    source: PathLike,
    request: Request,
    options: Options | None,
    include: Sequence[PathLike],
    timeout: float,
    project: Project | None = None,
) -> Job:
    runtime(find_target(request.target).runtime).start()
    project = project or find_project()
    (program,) = load_all([source], project, options or {}, include)
    return plan_job(program, request, project, timeout)


def _require_field(job: Job) -> Job:
    if job.program.is_picture:
        raise UsageError(f"{job.program.name} is a picture, not a field; use render")
    return job


def _to_array(job: Job, timeout: float) -> NDArray[np.float32]:
    from shadergen.textures.texels import to_floats

    return to_floats(jobs.collect(job, timeout))
