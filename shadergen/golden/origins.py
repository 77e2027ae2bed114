"""Add to a case's NaN failures the line that made the NaN."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shadergen.golden import results
from shadergen.golden.drawing import Drawn
from shadergen.golden.results import Result
from shadergen.jobs.census import census_of_arrays, take_census
from shadergen.jobs.ranges import origin_notes
from shadergen.jobs.traces import can_trace
from shadergen.support.diagnostics import Diagnostic
from shadergen.textures.arrays import unbundled


def with_origins(judged: Sequence[Result], drawn: Sequence[Drawn]) -> Iterator[Result]:
    """Targets that fail alike share one trace, which takes as long as a few draws."""
    traced: dict[str, tuple[Diagnostic, ...]] = {}
    for result, own in zip(judged, drawn, strict=True):
        if result.cause == results.NAN and not traced.get(result.message):
            traced[result.message] = _notes(own)
        if notes := traced.get(result.message):
            errors = tuple(each._replace(severity="error") for each in notes if each.place)
            message = "\n".join([result.message, *map(str, notes)])
            result = replace(result, message=message, diagnostics=errors)
        yield result


def _notes(drawn: Drawn) -> tuple[Diagnostic, ...]:
    job, texels = drawn.job, drawn.texels
    if job is None or texels is None or not can_trace(job.program):
        return ()
    is_named = job.program.content.is_named
    census = census_of_arrays(unbundled(texels)) if is_named else take_census([texels])
    return origin_notes(job, census.first)
