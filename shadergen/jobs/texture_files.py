"""Run a field and write it to a texture file."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shadergen.jobs.execution import stream, write_texels
from shadergen.jobs.job import Job, Texels
from shadergen.jobs.planning import carry_out
from shadergen.jobs.ranges import in_fitting_format
from shadergen.jobs.request import Request
from shadergen.project.outputs import not_ours, require_harmless
from shadergen.support import limits, reads
from shadergen.support.errors import UsageError, warn
from shadergen.support.files import replacing, require_room, require_suffix
from shadergen.support.formats import BLOCK, BYTES, FORMATS, SRGB, UNCOMPRESSED
from shadergen.support.paths import real_path
from shadergen.support.sizes import atlas_size, format_size
from shadergen.textures.containers import CONTAINERS, Layout
from shadergen.textures.marks import is_replaceable, record

if TYPE_CHECKING:
    from shadergen.textures.compression import Loss

# Is called after each slab with the fraction of the work that is done.
Progress = Callable[[float], None]

_IMAGES = (".png", ".exr", ".hdr")
_IN_PNG = (*BYTES.values(), "r16", "rgba16")


class Written(NamedTuple):
    path: Path
    # This is wider than the field's default format if the values did not fit that.
    format: str
    # The error that compression caused, or None without compression.
    loss: Loss | None


def plan_file(job: Job, output: Path, request: Request) -> Layout:
    """Return the file's layout, or refuse what it cannot hold before any work is done."""
    suffix = require_suffix(output, (*CONTAINERS, *_IMAGES, ".npy"))
    sphere, surface = job.program.interface.sphere, job.program.interface.surface
    if suffix == ".hdr" and not sphere:
        raise UsageError("a .hdr holds the panorama of --cube; write any other field to .exr")
    if request.format:
        _require_held(job.format, suffix)
    if request.mipmaps and suffix not in CONTAINERS:
        raise UsageError(f"a {suffix} holds no mipmaps; write {', '.join(CONTAINERS)}")
    if suffix in _IMAGES and max(atlas := atlas_size(job.size)) > limits.IMAGE_SIDE:
        raise UsageError(
            f"the atlas would be {format_size(atlas)}, and the limit is {limits.IMAGE_SIDE} "
            f"a side; write {', '.join(CONTAINERS)}"
        )
    layout = Layout(job.size, job.format, request.mipmaps)
    if sphere and sphere.is_panorama:
        layout = layout._replace(is_upright=True)
    elif sphere:
        layout = layout._replace(size=job.size[:1] * 2, faces=6, is_srgb=sphere.is_srgb)
        layout = layout._replace(holds="color" if sphere.resolution else "")
    elif surface:
        is_upright, is_srgb = ("upright" in surface.encoding), ("srgb" in surface.encoding)
        layout = layout._replace(is_upright=is_upright, is_srgb=is_srgb)
        normals = "offset normals" if "offset" in surface.encoding else "normals"
        layout = layout._replace(holds={"albedo": "color", "normal": normals}.get(surface.view, ""))
    if layout.is_srgb and job.format not in SRGB and (job.format, suffix) != ("rgba16", ".png"):
        raise UsageError(f"a colour takes {', '.join(SRGB)} or a float format, not {job.format}")
    is_ragged = any(side % BLOCK for side in layout.size[:2])
    if is_ragged and job.format in UNCOMPRESSED and suffix in CONTAINERS:
        warn(f"Direct3D, WebGPU and Godot take {job.format} only with sides that {BLOCK} divides")
    return layout


def _require_held(name: str, suffix: str) -> None:
    format_ = FORMATS[name]
    if suffix == ".png" and name not in _IN_PNG:
        deep = "r16" if format_.channels == 1 else "rgba16"
        nearest = BYTES[format_.channels] if format_.channel_bytes == 1 else deep
        held = "whole numbers of 8 or 16 bits from 0 to 1"
    elif suffix in _IMAGES and format_.block_bytes:
        nearest, held = UNCOMPRESSED[name], "no compressed blocks"
    else:
        return
    files = ".ktx2 or .dds" if format_.block_bytes else ".ktx2, .dds or .exr"
    raise UsageError(f"a {suffix} holds {held}, not {name}; use {nearest}, or write {files}")


def write_field(
    job: Job, output: Path, layout: Layout, progress: Progress | None = None
) -> Written:
    if (suffix := output.suffix.lower()) == ".png":
        narrow = job.format if job.format in _IN_PNG else BYTES[FORMATS[job.format].channels]
        job = replace(job, format=narrow, may_widen=False)
    elif suffix in _IMAGES:
        job = replace(job, format=UNCOMPRESSED.get(job.format, job.format))

    def write(job: Job) -> Written:
        loss = _write(job, output, layout._replace(format=job.format), progress)
        return Written(output, job.format, loss)

    return in_fitting_format(job, write)


def _write(job: Job, output: Path, layout: Layout, progress: Progress | None) -> Loss | None:
    done = 0

    def report(slab: range) -> None:
        nonlocal done
        done += len(slab)
        if progress:
            progress(done / (job.size[-1] * (1 + len(job.loop_checks))))

    def finished() -> Iterator[Texels]:
        for slab, texels in zip(job.slabs(), stream(job, report), strict=True):
            yield job.finish(texels)
            report(slab)

    suffix = output.suffix.lower()
    sizes = dict.fromkeys(CONTAINERS, sum(layout.level_bytes) * layout.faces)
    sizes[".npy"] = math.prod(job.size) * FORMATS["rgba32f"].texel_bytes
    with replacing(output) as scratch:
        require_room(scratch, output, sizes.get(suffix, 0))
        as_stored = job.is_compute and FORMATS[job.format].carrier == job.format
        if not (suffix in CONTAINERS and as_stored and not layout.mipmaps):
            from shadergen.textures.writers import write_slabs

            return write_slabs(scratch, finished(), layout, has_field_mark=not layout.is_upright)
        # The runtime writes straight into the file, and NumPy is never imported.
        plan = CONTAINERS[suffix](layout)
        scratch.write_bytes(plan.header)
        for slab in write_texels(job, scratch, plan.offsets[0][0], report):
            report(slab)
    return None


def job_for(
    output: Path, request: Request, plan: Callable[[Request, str], Job], *, force: bool
) -> Job:
    with reads.recording() as inputs:
        job = plan(request, output.suffix.lower())
    require_harmless(output, request.project, inputs)
    is_listed = real_path(output) in (real_path(bake.output) for bake in request.project.bakes)
    if not (force or is_replaceable(output, is_listed=is_listed)):
        raise not_ours(output)
    return job


def field_to_file(
    job: Job, output: Path, request: Request, progress: Progress | None = None
) -> Written:
    layout = plan_file(job, output, request)
    written = carry_out(job, request, lambda suited: write_field(suited, output, layout, progress))
    if output.suffix.lower() == ".raw":
        record(output)
    return written
