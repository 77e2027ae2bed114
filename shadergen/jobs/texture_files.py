"""Run a field and write it to a texture file."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.jobs.execution import stream, write_texels
from shadergen.jobs.job import Job
from shadergen.jobs.ranges import in_fitting_format
from shadergen.jobs.request import Request
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing, require_suffix
from shadergen.support.formats import FORMATS
from shadergen.support.paths import display
from shadergen.support.sizes import atlas_size, format_size
from shadergen.textures.containers import CONTAINERS, Layout

if TYPE_CHECKING:
    from shadergen.textures.texels import Texels

# Is told the share of the work that is done, from 0 to 1, after each slab.
Progress = Callable[[float], None]

_ATLASES = (".png", ".exr")


def plan_file(job: Job, output: Path, request: Request) -> Layout:
    """Refuse what the file cannot hold, before any work is done."""
    suffix = require_suffix(output, (*CONTAINERS, *_ATLASES, ".npy"))
    if suffix == ".png" and request.format and FORMATS[job.format].channel_bytes > 1:
        raise UsageError(f"a .png holds 8 bits, not {job.format}; write .ktx2, .dds or .exr")
    if request.mipmaps and suffix not in CONTAINERS:
        raise UsageError(f"a {suffix} holds no mipmaps; write {', '.join(CONTAINERS)}")
    if suffix in _ATLASES and max(atlas := atlas_size(job.size)) > limits.IMAGE_SIDE:
        raise UsageError(
            f"the atlas would be {format_size(atlas)}, and the limit is {limits.IMAGE_SIDE} "
            f"a side; write {', '.join(CONTAINERS)}"
        )
    encoding = surface.encoding if (surface := job.program.interface.surface) else frozenset()
    if "srgb" in encoding and job.format != "rgba8":
        raise UsageError(f"a colour takes rgba8 or a float format, not {job.format}")
    return Layout(
        job.size, job.format, request.mipmaps, 1, "upright" in encoding, "srgb" in encoding
    )


def write_field(job: Job, output: Path, layout: Layout, progress: Progress | None = None) -> str:
    """Returns the format that the values have called for."""
    if output.suffix.lower() == ".png":
        narrow = {1: "r8", 2: "rg8", 4: "rgba8"}[FORMATS[job.format].channels]
        job = replace(job, format=narrow, may_widen=False)

    def write(job: Job) -> str:
        _write(job, output, layout._replace(format=job.format), progress)
        return job.format

    return in_fitting_format(job, write)


def _write(job: Job, output: Path, layout: Layout, progress: Progress | None) -> None:
    def report(slab: range) -> None:
        if progress:
            progress(slab.stop / job.size[-1])

    def finished() -> Iterator["Texels"]:
        for slab, texels in zip(job.slabs(), stream(job), strict=True):
            yield job.finish(texels)
            report(slab)

    suffix = output.suffix.lower()
    with replacing(output) as scratch:
        _require_room(scratch, output, layout)
        as_stored = job.is_compute and FORMATS[job.format].channels == 4
        if suffix in CONTAINERS and as_stored and not layout.mipmaps:
            # The runtime writes straight into the file, and NumPy is never imported.
            plan = CONTAINERS[suffix](layout)
            scratch.write_bytes(plan.header)
            for slab in write_texels(job, scratch, plan.offsets[0][0]):
                report(slab)
        else:
            from shadergen.textures.writers import write_slabs

            write_slabs(scratch, finished(), layout, is_field=not layout.is_upright)


def _require_room(scratch: Path, output: Path, layout: Layout) -> None:
    sizes = dict.fromkeys(CONTAINERS, sum(layout.level_bytes))
    sizes[".npy"] = math.prod(layout.size) * FORMATS["rgba32f"].texel_bytes
    needed, disk = sizes.get(output.suffix.lower(), 0), shutil.disk_usage(scratch.parent)
    if needed > disk.free and disk.total:  # some network file systems report nothing
        raise UsageError(
            f"cannot write {display(output)}: it needs {needed / 2**20:,.0f} MiB, "
            f"and the disk has {disk.free / 2**20:,.0f} MiB free"
        )
