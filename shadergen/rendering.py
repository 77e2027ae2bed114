"""Render pictures and bake fields, to arrays or to files."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen import limits
from shadergen.baked_textures import with_baked_textures
from shadergen.compiler import block_plan
from shadergen.errors import ShaderWarning, UsageError
from shadergen.files import PathLike, display, replacing
from shadergen.lower.blocks import finest_cells
from shadergen.project import find_project
from shadergen.run import jobs
from shadergen.run.jobs import Job
from shadergen.run.runtimes import runtime
from shadergen.settings import Settings, bind, require_parameters, require_time
from shadergen.sources import Options, load_all, require_entry
from shadergen.targets import find_target
from shadergen.textures.formats import require_format
from shadergen.textures.sizes import SizeLike, format_size, parse_size

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RENDER_TARGET, BAKE_TARGET = "gles300", "glsl450"
_PICTURE_SUFFIXES = (".png", ".exr", ".npy")
_FIELD_SUFFIXES = (".npy", ".raw", ".png", ".exr")


def render(
    source: PathLike,
    *,
    target: str = RENDER_TARGET,
    size: SizeLike | None = None,
    time: float = 0.0,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> NDArray[np.float32]:
    """A picture as [y, x, rgba], top row first, with the values as displayed. A field is baked."""
    job = _job(source, target, size, None, time, parameters, options, include, timeout)
    return _to_array(job, timeout)


def render_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str = RENDER_TARGET,
    size: SizeLike | None = None,
    time: float = 0.0,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> None:
    """Write `.png`, `.npy`, or `.exr` in linear light."""
    job = _job(source, target, size, None, time, parameters, options, include, timeout)
    _to_file(job, Path(output), timeout)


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
    job = _job(source, target, size, format, 0.0, parameters, options, include, timeout)
    return _to_array(_require_field(job), timeout)


def bake_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str = BAKE_TARGET,
    size: SizeLike | None = None,
    format: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> None:
    """Write `.npy`, `.raw`, or a `.png` or `.exr` in which a volume is an atlas of slices."""
    job = _job(source, target, size, format, 0.0, parameters, options, include, timeout)
    _to_file(_require_field(job), Path(output), timeout, chosen_format=format is not None)


def bake_project(*, target: str = BAKE_TARGET, timeout: float = limits.RUN_SECONDS) -> list[Path]:
    """Write every `[[bake]]` of the nearest shadergen.toml, and return the files."""
    project = find_project()
    if not project.bakes:
        raise UsageError("no source is named, and no shadergen.toml lists a [[bake]]")
    planned = [
        _job(
            b.source,
            target,
            b.size,
            b.format,
            0.0,
            b.parameters,
            b.options,
            (),
            timeout,
            project.folder,
        )
        for b in project.bakes
    ]
    for entry, job in zip(project.bakes, planned, strict=True):
        _to_file(_require_field(job), entry.output, timeout, chosen_format=entry.format is not None)
    return [entry.output for entry in project.bakes]


def _job(
    source: PathLike,
    target: str,
    size: SizeLike | None,
    format_: str | None,
    time: float,
    parameters: Settings | None,
    options: Options | None,
    include: Sequence[PathLike],
    timeout: float,
    folder: Path = Path(),
) -> Job:
    runtime(find_target(target).runtime).start()
    project = find_project()
    (program,) = load_all([source], project, options or {}, include)
    require_entry(program)
    require_parameters(parameters or {}, [program])
    sides = program.size if size is None else parse_size(size, program.dimensions)
    format_ = require_format(program.format if format_ is None else format_)
    time, bound = require_time(time), bind(program, parameters or {}, folder)
    textures = with_baked_textures(program, bound, project, timeout)
    job = Job(program, target, sides, format_, time, bound.values, textures)
    _warn_of_aliasing(job)
    return job


def _require_field(job: Job) -> Job:
    if job.program.is_picture:
        raise UsageError(f"{job.program.name} is a picture, not a field; use render")
    return job


def _warn_of_aliasing(job: Job) -> None:
    plan = block_plan(job.program)
    cells = finest_cells(plan, job.values) if plan else ()
    if any(count > side for count, side in zip(cells, job.size, strict=False)):
        message = (
            f"warning: the finest noise in {job.program.name} has {format_size(cells)} cells, more "
            f"than the {format_size(job.size)} texels, so it aliases"
        )
        warnings.warn(message, ShaderWarning, stacklevel=2)


def _to_array(job: Job, timeout: float) -> NDArray[np.float32]:
    from shadergen.textures.texels import to_floats

    return to_floats(jobs.collect(job, timeout))


def _to_file(job: Job, output: Path, timeout: float, *, chosen_format: bool = False) -> None:
    suffix = output.suffix.lower()
    suffixes = _PICTURE_SUFFIXES if job.program.is_picture else _FIELD_SUFFIXES
    if suffix not in suffixes:
        raise UsageError(
            f"cannot write {display(output)}: its name must end in {', '.join(suffixes)}"
        )
    if suffix == ".png" and chosen_format and job.format != "rgba8":
        raise UsageError(f"a .png holds 8 bits, not {job.format}; write .exr, .npy or .raw")
    with replacing(output) as scratch:
        if suffix == ".raw" and job.is_compute:
            jobs.write_raw(job, scratch, timeout)
            return
        from shadergen.textures.texels import srgb_to_linear
        from shadergen.textures.writers import write_slabs

        if job.program.is_picture:
            picture = _to_array(job, timeout)
            write_slabs(
                scratch, [srgb_to_linear(picture) if suffix == ".exr" else picture], job.size
            )
        else:
            write_slabs(scratch, map(job.finish, jobs.stream(job, timeout)), job.size)
