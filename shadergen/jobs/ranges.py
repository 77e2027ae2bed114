"""Measure the range of a job's output, so that no value is clipped or NaN without a message."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from shadergen.jobs.census import Census, take_census
from shadergen.jobs.execution import collect, stream
from shadergen.jobs.job import Job, Texels
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import ClippedError, RunError, warn
from shadergen.support.formats import FORMATS
from shadergen.support.sizes import Size

_Result = TypeVar("_Result")
# Up to here, 16-bit floats are as fine as 8 bits are from 0 to 1.
FINE_IN_16_BITS = 8


def in_fitting_format(job: Job, work: Callable[[Job], _Result]) -> _Result:
    """Do the work on a field. If a value does not fit the format, measure it and try again."""
    if not (job.own_wrapper and job.is_compute):  # a user's wrapper might alter the alarm texel
        with suppress(ClippedError):
            return work(replace(job, is_watched=True))
    census = take_census(stream(in_floats(job)), FORMATS[job.format].channels)
    return work(fitted(job, census))


def collect_field(job: Job) -> Texels:
    return in_fitting_format(job, collect)


def in_floats(job: Job) -> Job:
    """Return the job in 32-bit floats, without a user's compute wrapper, which may lack them."""
    return replace(job, format="rgba32f", own_wrapper=None if job.is_compute else job.own_wrapper)


def fitted(job: Job, census: Census) -> Job:
    name, format_ = job.program.name, FORMATS[job.format]
    low, high = format_.bounds
    if census.not_finite and not format_.is_float:
        bits = 8 * format_.channel_bytes
        message = f"{name} has {census.not_finite}, which {bits} bits cannot hold"
        raise RunError("\n".join([message, *map(str, origin_notes(job, census.first))]))
    report_not_finite(job, census)
    if low <= census.low and census.high <= high:
        return job
    found = f"{name} ranges from {census.low:.6g} to {census.high:.6g}"
    wide = "rgba16f" if max(-census.low, census.high) <= FINE_IN_16_BITS else "rgba32f"
    if not job.may_widen:
        held = "{:g} to {:g}".format(*format_.span)
        raise RunError(
            f"{found}, but {job.format} holds {held}; bring the values into that range, "
            f"or use {wide} and a file that holds it"
        )
    warn(f"{found}, so it is baked as {wide}; `// @format {wide}` makes `build` do so too")
    return replace(job, format=wide)


def report_not_finite(job: Job, census: Census) -> None:
    if census.not_finite:
        message = f"{job.program.name} has {census.not_finite}"
        warn(Diagnostic("warning", message, notes=origin_notes(job, census.first)))


def origin_notes(job: Job, at: Size | None) -> tuple[Diagnostic, ...]:
    """Return notes on the line that makes this texel NaN or infinite, if it can be traced."""
    from shadergen.jobs.non_finite import explain

    if not (at and (notes := explain(job, at))):
        return ()
    where = f"at {','.join(map(str, at))}, {notes[0].message}"
    return notes[0]._replace(message=where), *notes[1:]


def unclipped_picture(job: Job) -> Texels:
    """Draw a picture, top row first and encoded for display, keeping values above white."""
    job = replace(job, is_watched=not job.own_wrapper)
    picture = job.join(list(stream(job)))
    report_not_finite(job, take_census([picture]))
    return picture


def to_array(job: Job) -> Texels:
    from shadergen.textures.compression import as_decoded
    from shadergen.textures.texels import to_floats

    if job.program.content.is_displayed:
        return to_floats(job.finish(unclipped_picture(job)))
    texels = collect_field(job)
    if job.program.interface.sphere:
        texels = texels.reshape(6, -1, *texels.shape[1:])
    return to_floats(as_decoded(texels, job.format))
