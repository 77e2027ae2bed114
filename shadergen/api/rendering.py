"""Render pictures and bake fields, to arrays or to files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.compile.targets import find_target
from shadergen.ir.program import Program
from shadergen.jobs.job import Job
from shadergen.jobs.loading import load_all
from shadergen.jobs.maps import as_map
from shadergen.jobs.planning import carry_out, plan_run
from shadergen.jobs.ranges import collect_field, unclipped_picture
from shadergen.jobs.request import Options, Request, Settings, make_request
from shadergen.jobs.texture_files import Progress, plan_file, write_field
from shadergen.project.model import Bake
from shadergen.project.outputs import not_ours, require_harmless
from shadergen.run.runtimes import runtime
from shadergen.support import limits, reads
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing, require_suffix
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike
from shadergen.textures.containers import Layout
from shadergen.textures.signatures import is_replaceable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RENDER_TARGET, BAKE_TARGET = "gles300", "glsl450"


def render(
    source: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    time: float = 0.0,
    stage: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> NDArray[np.float32]:
    """A picture as [y, x, rgba], top row first, with the values as displayed. A field is baked.

    `stage` names or numbers a checkpoint, marked by `// @stage`, to draw in place of the result.
    """
    request = make_request(
        size=size,
        time=time,
        checkpoint=stage,
        sources=[source],
        targets=_listed(target),
        parameters=parameters,
        options=options,
        include=include,
        timeout=timeout,
    )
    return carry_out(_render_job(request, ".npy"), request, _to_array)


def render_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    time: float = 0.0,
    stage: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
) -> None:
    """Write `.png`, `.npy`, or `.exr` in linear light. `force` replaces a file that is not ours."""
    request = make_request(
        size=size,
        time=time,
        checkpoint=stage,
        sources=[source],
        targets=_listed(target),
        parameters=parameters,
        options=options,
        include=include,
        timeout=timeout,
    )
    job = _job_for(path := Path(output), request, _render_job, force=force)
    if not job.program.is_picture:
        _write_field(job, path, request)
        return
    from shadergen.textures.texels import srgb_to_linear
    from shadergen.textures.writers import write_slabs

    is_linear = require_suffix(path, (".png", ".exr", ".npy")) == ".exr"
    with replacing(path) as scratch:
        picture = carry_out(job, request, unclipped_picture)
        pixels = job.finish(picture)
        if is_linear:
            pixels[..., :3] = srgb_to_linear(picture[..., :3].clip(0))
        write_slabs(scratch, [pixels], Layout(job.size, job.format))


def bake(
    source: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    format: str | None = None,
    map: str | None = None,
    normals: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> NDArray[np.float32]:
    """A field as [y, x, rgba] or [z, y, x, rgba], indexed by texel and rounded to `format`.

    Of a material, `map` names the one to bake. `normals` is "opengl" or "directx".
    """
    request = make_request(
        size=size,
        format=format,
        map=map,
        normals=normals,
        sources=[source],
        targets=_listed(target),
        parameters=parameters,
        options=options,
        include=include,
        timeout=timeout,
    )
    return carry_out(_bake_job(request, ".npy"), request, _to_array)


def bake_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    format: str | None = None,
    map: str | None = None,
    normals: str | None = None,
    mipmaps: bool = False,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
) -> None:
    """Write `.ktx2`, `.dds`, `.raw`, `.npy`, or a `.png` or `.exr` in which a volume is an atlas.

    `progress` is called after each slab with the share that is done. `force` replaces a file that
    is not ours.
    """
    request = make_request(
        size=size,
        format=format,
        map=map,
        normals=normals,
        mipmaps=mipmaps,
        sources=[source],
        targets=_listed(target),
        parameters=parameters,
        options=options,
        include=include,
        timeout=timeout,
    )
    job = _job_for(Path(output), request, _bake_job, force=force)
    _write_field(job, Path(output), request, progress)


def bake_project(
    *,
    target: str | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
) -> list[Path]:
    """Write every `[[bake]]` of the nearest shadergen.toml, and return the files."""
    general = make_request(targets=_listed(target), include=include, timeout=timeout)
    if not general.project.bakes:
        raise UsageError("no source is named, and no shadergen.toml lists a [[bake]]")

    def plan(entry: Bake) -> tuple[Job, Request, reads.Stamps]:
        request = general.with_saved(
            entry,
            sources=[entry.source],
            mipmaps=entry.mipmaps,
            map=entry.map,
            normals=entry.normals,
        )
        with reads.recording() as inputs:
            job = _job_for(entry.output, request, _bake_job, force=force)
        plan_file(job, entry.output, request)
        return job, request, inputs

    for entry, planned in [(each, plan(each)) for each in general.project.bakes]:
        # It may sample what an earlier bake has just written.
        job, request, _ = plan(entry) if reads.changed(planned[-1]) else planned
        _write_field(job, entry.output, request, progress)
    return [entry.output for entry in general.project.bakes]


def _listed(target: str | None) -> list[str]:
    return [] if target is None else [target]


def _write_field(
    job: Job, output: Path, request: Request, progress: Progress | None = None
) -> None:
    layout = plan_file(job, output, request)
    carry_out(job, request, lambda suited: write_field(suited, output, layout, progress))


def _job_for(
    output: Path, request: Request, plan: Callable[[Request, str], Job], *, force: bool
) -> Job:
    with reads.recording() as inputs:
        job = plan(request, output.suffix.lower())
    require_harmless(output, request.project, inputs)
    if not (force or is_replaceable(output)):
        raise not_ours(output)
    return job


def _program(request: Request, default: str) -> Program:
    runtime(find_target((*request.targets, default)[0]).runtime).start()
    (program,) = load_all(request)
    return program


def _render_job(request: Request, _suffix: str) -> Job:
    return plan_run(_program(request, RENDER_TARGET), request, RENDER_TARGET)


def _bake_job(request: Request, suffix: str) -> Job:
    program = as_map(_program(request, BAKE_TARGET), request, suffix)
    if program.is_picture:
        raise UsageError(f"{program.name} is a picture, not a field; use render")
    return plan_run(program, request, BAKE_TARGET)


def _to_array(job: Job) -> NDArray[np.float32]:
    from shadergen.textures.texels import to_floats

    return to_floats(
        collect_field(job) if job.program.is_field else job.finish(unclipped_picture(job))
    )
