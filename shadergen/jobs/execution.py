"""Run jobs in their runtimes, and gather the texels."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.analysis.iterations import DRIVER_CAP
from shadergen.compile.targets import find_target
from shadergen.jobs.job import Job
from shadergen.run.batches import in_parallel_groups
from shadergen.run.draws import Calls, Draw, Film
from shadergen.run.runtimes import runtime
from shadergen.support.errors import ClippedError, RunError, ShadergenError
from shadergen.support.formats import FORMATS, Format

if TYPE_CHECKING:
    from shadergen.textures.texels import Texels


def _require_whole_loops(probe: Texels) -> None:
    if probe[..., 0].any():
        raise RunError(
            "is a loop endless? The driver cut it short, so the result would be wrong. Mesa's "
            f"software driver allows one pixel {DRIVER_CAP:,} iterations in all; a GPU allows more"
        )


def _run(job: Job, draws: Sequence[Draw]) -> None:
    for outcome in runtime(find_target(job.target).runtime).run(draws):
        if outcome:
            raise outcome


def stream(job: Job) -> Iterator[Texels]:
    """Run one job and yield its slabs, holding only one at a time."""
    check_loops(job)
    with tempfile.TemporaryDirectory() as folder:
        for slab in job.slabs():
            output = Path(folder, "slab")
            output.write_bytes(b"")
            draws = job.draws(slab, output)
            _run(job, draws)
            texels = job.read(slab, draws)
            if job.is_watched and job.program.is_field and not job.is_compute:
                _require_fit(texels, FORMATS[job.format])
            yield texels


def _require_fit(floats: Texels, format_: Format) -> None:
    (low, high), values = format_.bounds, floats[..., : format_.channels]
    if not low <= values.min() <= values.max() <= high:  # NaN fails too
        raise ClippedError


def check_loops(job: Job) -> None:
    _run_probes(job.probes())


def _run_probes(probes: Iterable[Job]) -> None:
    for probe in probes:
        for texels in stream(probe):
            _require_whole_loops(texels)


def stream_frames(job: Job, times: Sequence[float]) -> Iterator[Texels]:
    """The whole output at each of the times, which rise. Passes carry on from one to the next."""
    probes = job.at(times[-1]).probes()
    _run_probes(probe for probe in probes if probe.program is not job.program)
    own = [_film(probe, times) for probe in probes if probe.program is job.program]
    for texels, *probed in zip(_film(job, times), *own, strict=True):
        for each in probed:
            _require_whole_loops(each)
        yield texels


def _film(job: Job, times: Sequence[float]) -> Iterator[Texels]:
    with tempfile.TemporaryDirectory() as folder:
        for number, time in enumerate(times):
            now, slabs = job.at(time), []
            for slab in job.slabs():
                (output := Path(folder, f"slab{slab.start}")).touch()
                draws = [
                    _in_film(draw, Film(str(draw.output), not number, number == len(times) - 1))
                    for draw in now.draws(slab, output)
                ]
                _run(job, draws)
                slabs.append(job.read(slab, draws))
            yield join(job, slabs)


def _in_film(draw: Draw, film: Film) -> Draw:
    passes = tuple(_in_film(each, film) for each in draw.passes)
    return draw._replace(film=film, passes=passes, textures=draw.textures if film.is_first else {})


def write_texels(job: Job, output: Path, offset: int) -> Iterator[range]:
    """Have a compute shader's runtime write straight into a file. Yields each slab once done."""
    check_loops(job)
    layer_bytes = math.prod(job.size[:-1]) * FORMATS[job.format].texel_bytes
    for slab in job.slabs():
        _run(job, job.draws(slab, output, offset + slab.start * layer_bytes))
        yield slab


def call_twin(job: Job, calls: Calls) -> bytes:
    """Returns the words of the results."""
    with tempfile.TemporaryDirectory() as folder:
        (output := Path(folder, "results")).touch()
        (draw,) = job.draws(range(1), output)
        _run(job, [draw._replace(calls=calls)])
        return output.read_bytes()


def join(job: Job, slabs: Sequence[Texels]) -> Texels:
    """The whole output; a picture gets its top row first."""
    import numpy as np

    whole = np.concatenate(slabs) if slabs[1:] else slabs[0]
    return whole[::-1] if job.shader.reflection.get("first_row") == "bottom" else whole


def collect(job: Job) -> Texels:
    """Run one job and return its finished output."""
    return job.finish(join(job, list(stream(job))))


def run_all(jobs: Sequence[Job]) -> list[Texels | ShadergenError]:
    """Run many jobs, each runtime's in one batch and the runtimes side by side."""
    probes = [job.probes() for job in jobs]
    every = [*jobs, *(probe for own in probes for probe in own)]
    with tempfile.TemporaryDirectory() as folder:
        parts: list[list[tuple[range, list[Draw]]]] = []
        for number, job in enumerate(every):
            parts.append([])
            for slab in job.slabs():
                output = Path(folder, f"{number}-{slab.start}")
                output.touch()
                parts[-1].append((slab, job.draws(slab, output)))
        draws = [draw for part in parts for _, each in part for draw in each]
        outcomes = in_parallel_groups(
            draws,
            lambda draw: find_target(draw.reflection["target"]).runtime,
            lambda name, group: runtime(name).run(group),
        )
        failed = {draw.output: error for draw, error in zip(draws, outcomes, strict=True) if error}
        results: list[Texels | ShadergenError] = []
        for job, part in zip(every, parts, strict=True):
            errors = [failed[d.output] for _, each in part for d in each if d.output in failed]
            results.append(errors[0] if errors else join(job, [job.read(*slab) for slab in part]))
    probed = iter(results[len(jobs) :])
    return [
        reduce(_unless_cut, [next(probed) for _ in own], result)
        for result, own in zip(results, probes, strict=False)
    ]


def _unless_cut(
    result: Texels | ShadergenError, probe: Texels | ShadergenError
) -> Texels | ShadergenError:
    if isinstance(result, ShadergenError) or isinstance(probe, ShadergenError):
        return result if isinstance(result, ShadergenError) else probe
    try:
        _require_whole_loops(probe)
    except RunError as error:
        return error
    return result
