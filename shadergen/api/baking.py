"""Bake fields, maps and cubes, to arrays or to files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.jobs.bakeable import bake_job
from shadergen.jobs.job import Job
from shadergen.jobs.planning import carry_out
from shadergen.jobs.ranges import to_array
from shadergen.jobs.request import Options, Request, Settings, make_request
from shadergen.jobs.texture_files import Progress, Written, field_to_file, job_for, plan_file
from shadergen.project.model import Bake
from shadergen.support import limits, reads
from shadergen.support.errors import UsageError
from shadergen.support.paths import PathLike, display, real_path
from shadergen.support.sizes import SizeLike

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def bake(
    source: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    format: str | None = None,
    map: str | None = None,
    normals: str | None = None,
    cube: bool = False,
    time: float = 0.0,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> NDArray[np.float32]:
    """Return a field as [y, x, rgba] or [z, y, x, rgba], indexed by texel and rounded to `format`.

    For a material, `map` names the map to bake. `normals` is "opengl" or "directx". With
    `cube`, a 3D field or a sky is baked in every direction, as [face, y, x, rgba].
    """
    request = make_request(locals())
    return carry_out(bake_job(request, ".npy"), request, to_array)


def bake_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str | None = None,
    size: SizeLike | None = None,
    format: str | None = None,
    map: str | None = None,
    normals: str | None = None,
    cube: bool = False,
    time: float = 0.0,
    mipmaps: bool = False,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
) -> Written:
    """Write `.ktx2`, `.dds`, `.raw`, `.npy`, or a `.png` or `.exr` in which a volume is an atlas.

    With `cube`, an `.exr` or `.hdr` is a panorama. `progress` is called after each slab with the
    fraction that is done. `force` replaces a file that shadergen did not write.
    """
    request = make_request(locals())
    job = job_for(Path(output), request, bake_job, force=force)
    return field_to_file(job, Path(output), request, progress)


def bake_project(
    *,
    target: str | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
    progress: Progress | None = None,
    on_written: Callable[[Written], object] = lambda _: None,
) -> list[Path]:
    """Write every `[[bake]]` of the nearest shadergen.toml, and return the files."""
    general = make_request(locals())
    if not general.project.bakes:
        raise UsageError("no source is named, and no shadergen.toml lists a [[bake]]")
    outputs = [str(real_path(each.output)).casefold() for each in general.project.bakes]
    for entry, output in zip(general.project.bakes, outputs, strict=True):
        if outputs.count(output) > 1:
            raise UsageError(f"two [[bake]] entries write {display(entry.output)}; rename one")

    def plan(entry: Bake) -> tuple[Job, Request, reads.Stamps]:
        own = {key: vars(entry)[key] for key in ("mipmaps", "map", "normals", "cube", "time")}
        request = general.with_saved(entry, sources=[entry.source], **own)
        with reads.recording() as inputs:
            job = job_for(entry.output, request, bake_job, force=force)
        plan_file(job, entry.output, request)
        return job, request, inputs

    for entry, planned in [(each, plan(each)) for each in general.project.bakes]:
        # Plan it again if it samples a file that an earlier bake has just written.
        job, request, _ = plan(entry) if reads.changed(planned[-1]) else planned
        on_written(field_to_file(job, entry.output, request, progress))
    return [entry.output for entry in general.project.bakes]
