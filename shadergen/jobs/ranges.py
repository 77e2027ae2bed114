"""Measure the range of a job's output, so that no value is clipped or NaN without a message."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from shadergen.jobs.execution import collect, stream
from shadergen.jobs.job import Job, Texels
from shadergen.support.errors import ClippedError, RunError, warn
from shadergen.support.formats import FORMATS

_Result = TypeVar("_Result")
# Up to here, 16-bit floats are as fine as 8 bits are from 0 to 1.
FINE_IN_16_BITS = 8


class Census(NamedTuple):
    """The range of an output's finite values, and how many texels have a NaN or an infinity."""

    low: float
    high: float
    nans: int
    infinities: int

    @property
    def not_finite(self) -> str:
        counts = {"NaN": self.nans, "infinity": self.infinities}
        return " and ".join(f"{what} in {n:,} texel(s)" for what, n in counts.items() if n)


def take_census(slabs: Iterable[Texels], channels: int = 4) -> Census:
    import numpy as np

    low, high, nans, infinities = math.inf, -math.inf, 0, 0
    for slab in slabs:
        values = slab[..., :channels]
        if not (finite := np.isfinite(values)).all():
            nans += int(np.isnan(values).any(axis=-1).sum())
            infinities += int(np.isinf(values).any(axis=-1).sum())
            values = values[finite]
        low, high = float(values.min(initial=low)), float(values.max(initial=high))
    return Census(low, high, nans, infinities)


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
        raise RunError(f"{name} has {census.not_finite}, which {bits} bits cannot hold")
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
        warn(f"{job.program.name} has {census.not_finite}")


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
