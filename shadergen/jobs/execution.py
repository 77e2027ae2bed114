"""Run jobs in their runtimes, and gather the texels."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.analysis.iterations import DRIVER_CAP
from shadergen.compile.targets import find_target
from shadergen.ir.types import Value
from shadergen.jobs.job import Job, Texels, runtime_of
from shadergen.jobs.named import NamedJob
from shadergen.run.batches import in_parallel_groups
from shadergen.run.draws import Calls, Draw, Film
from shadergen.run.drivers import is_software
from shadergen.run.runtimes import runtime
from shadergen.support.errors import ClippedError, RunError, ShadergenError, caught
from shadergen.support.formats import FORMATS

if TYPE_CHECKING:
    from shadergen.textures.arrays import Arrays

# Is called after each slab of a loop check, which takes as long as the job itself.
_OnSlab = Callable[[range], None] | None


def _require_whole_loops(job: Job, checked: Texels) -> None:
    if checked[..., 0].any():
        unit = "invocation" if job.program.content.stage else "pixel"
        raise loop_was_cut(unit)


def loop_was_cut(unit: str) -> RunError:
    return RunError(
        "is a loop endless? The driver cut it short, so the result would be wrong. Mesa's "
        f"software driver allows one {unit} {DRIVER_CAP:,} iterations in all; a GPU allows more"
    )


def _run(job: Job, draws: Sequence[Draw]) -> None:
    for outcome in runtime_of(job.target).run(draws):
        if outcome:
            raise outcome


def stream(job: Job, on_checked: _OnSlab = None) -> Iterator[Texels]:
    """Run one job and yield its slabs, holding only one at a time."""
    _run_loop_checks(job.loop_checks, on_checked)
    with tempfile.TemporaryDirectory() as folder:
        for slab in job.slabs():
            output = Path(folder, "slab")
            output.write_bytes(b"")
            draws = job.draws(slab, output)
            _run(job, draws)
            texels = job.read(slab, draws)
            if job.is_watched and job.program.content.has_format and not job.is_compute:
                format_ = FORMATS[job.format]
                (low, high), values = format_.bounds, texels[..., : format_.channels]
                if not low <= values.min() <= values.max() <= high:  # NaN fails too
                    raise ClippedError
            yield texels


def _run_loop_checks(loop_checks: Iterable[Job], on_checked: _OnSlab = None) -> None:
    for check in loop_checks:
        for slab, texels in zip(check.slabs(), stream(check), strict=True):
            _require_whole_loops(check, texels)
            if on_checked:
                on_checked(slab)


def stream_frames(job: Job, times: Sequence[float]) -> Iterator[Texels]:
    """Yield the output at each of the rising times. Render passes keep their state in between."""
    loop_checks = job.at(times[-1]).loop_checks
    _run_loop_checks(check for check in loop_checks if check.program is not job.program)
    own = [_film(check, times) for check in loop_checks if check.program is job.program]
    for texels, *checked in zip(_film(job, times), *own, strict=True):
        for each in checked:
            _require_whole_loops(job, each)
        yield texels


def _film(job: Job, times: Sequence[float]) -> Iterator[Texels]:
    with tempfile.TemporaryDirectory() as folder:
        for number, time in enumerate(times):
            yield _frame(job.at(time), folder, number == 0, number == len(times) - 1)


@contextmanager
def redrawing(job: Job) -> Iterator[Callable[[Mapping[str, Value]], Texels]]:
    """Give a function that draws the job with other values. Its render passes run only once."""
    with tempfile.TemporaryDirectory() as folder:
        numbers = count()
        yield lambda values: _frame(job.at(job.time, values), folder, next(numbers) == 0, False)
        if next(numbers):
            _frame(job, folder, False, True)  # which frees what the runtime has kept


def _frame(job: Job, folder: str, is_first: bool, is_last: bool) -> Texels:
    slabs = []
    for slab in job.slabs():
        (output := Path(folder, f"slab{slab.start}")).touch()
        draws = [
            _in_film(d, Film(str(d.output), is_first, is_last)) for d in job.draws(slab, output)
        ]
        _run(job, draws)
        slabs.append(job.read(slab, draws))
    return job.join(slabs)


def _in_film(draw: Draw, film: Film) -> Draw:
    passes = tuple(_in_film(each, film) for each in draw.passes)
    return draw._replace(film=film, passes=passes, textures=draw.textures if film.is_first else {})


def write_texels(
    job: Job, output: Path, offset: int, on_checked: _OnSlab = None
) -> Iterator[range]:
    """Have a compute shader's runtime write straight into a file, and yield each finished slab."""
    _run_loop_checks(job.loop_checks, on_checked)
    layer_bytes = math.prod(job.size[:-1]) * FORMATS[job.format].texel_bytes
    for slab in job.slabs():
        _run(job, job.draws(slab, output, offset + slab.start * layer_bytes))
        yield slab


def call_twin(job: Job, calls: Calls) -> bytes:
    """Call a CPU twin's function, and return the results as 32-bit words."""
    with tempfile.TemporaryDirectory() as folder:
        (output := Path(folder, "results")).touch()
        (draw,) = job.draws(range(1), output)
        _run(job, [draw._replace(calls=calls)])
        return output.read_bytes()


def collect_arrays(job: Job) -> "Arrays":
    """Run a program or a kernel, and return its results by name."""
    assert isinstance(job, NamedJob)
    # A kernel's loop check computes the same results, so a second run would only double the time.
    if job.loop_checks and job.is_compute:
        (check,) = job.loop_checks
        job = check if is_software(runtime_of(job.target).driver()) else job
    else:
        _run_loop_checks(job.loop_checks)
    assert isinstance(job, NamedJob)
    with tempfile.TemporaryDirectory() as folder:
        (slab,), output = job.slabs(), Path(folder, "results")
        output.touch()
        _run(job, draws := job.draws(slab, output))
        if job.checks_loops:
            _require_whole_loops(job, job.read(slab, draws))
        return job.arrays(draws)


def collect(job: Job) -> Texels:
    """Run one job and return its finished output."""
    return job.finish(job.join(list(stream(job))))


def run_all(jobs: Sequence[Job]) -> list[Texels | ShadergenError]:
    """Run many jobs, each runtime's in one batch and the runtimes side by side."""
    every = {id(each): each for job in jobs for each in (job, *job.loop_checks)}
    with tempfile.TemporaryDirectory() as folder:
        slabs: dict[int, list[tuple[range, list[Draw]]]] = {key: [] for key in every}
        for key, job in every.items():
            for slab in job.slabs():
                (output := Path(folder, f"{key}-{slab.start}")).touch()
                slabs[key].append((slab, job.draws(slab, output)))
        draws = [draw for own in slabs.values() for _, each in own for draw in each]
        names = [find_target(draw.reflection["target"]).runtime for draw in draws]
        outcomes = in_parallel_groups(draws, names, lambda name, group: runtime(name).run(group))
        errors = {draw.output: error for draw, error in zip(draws, outcomes, strict=True)}

        def read(job: Job) -> Texels:
            for draw in (draw for _, each in slabs[id(job)] for draw in each):
                if error := errors[draw.output]:
                    raise error
            texels = job.join([job.read(*slab) for slab in slabs[id(job)]])
            for check in job.loop_checks:
                _require_whole_loops(job, read(check))
            return texels

        return [caught(read, job) for job in jobs]
