"""Gather the values that one pixel computes, by line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from shadergen.ir.program import Program
from shadergen.jobs.job import Job
from shadergen.jobs.non_finite import (
    describe,
    describe_origins,
    first_faults,
    frames_of,
    origins_of_result,
)
from shadergen.jobs.planning import carry_out, drawing_job
from shadergen.jobs.readings import Probe, Reading, Sample
from shadergen.jobs.request import Request
from shadergen.jobs.traces import FIRST, FIRST_NAN, LAST, Record, Tape, Tracer, can_trace
from shadergen.lower.tracing.sheet import QUESTIONS
from shadergen.lower.tracing.sites import Scope
from shadergen.support import limits
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import UsageError, warn
from shadergen.support.sizes import Size, SizeLike, format_size

# How many of a reading's first values are given, unless its line is asked for.
_USUAL_SAMPLES = 7


def probe_program(
    program: Program, request: Request, at: SizeLike, line: int | None = None
) -> Probe:
    if not can_trace(program):
        raise UsageError(
            f"{program.name} is a {program.content.noun}; probe takes pictures, materials, fields "
            "and programs"
        )
    job = drawing_job(program, request)
    texel = _texel(at, job.size)
    return carry_out(job, request, lambda suited: _probe(suited, texel, line))


def _texel(at: SizeLike, size: Size) -> Size:
    text = str(at) if isinstance(at, int | str) else ",".join(map(str, at))
    words = [word.strip() for word in text.split(",")]
    if len(words) != len(size) or not all(re.fullmatch("-?[0-9]{1,20}", word) for word in words):
        form = ",".join("XYZ"[: len(size)])
        raise UsageError(f"bad place '{text}': this source is {len(size)}D, so write {form}")
    if not all(0 <= int(word) < side for word, side in zip(words, size, strict=True)):
        raise UsageError(f"{text} is outside the size of {format_size(size)}; places count from 0")
    return tuple(map(int, words))


def _probe(job: Job, at: Size, line: int | None) -> Probe:
    tracer = Tracer(job, at, None if line is None else [line])
    with tracer.tape() as tape:
        last = [each for (each,) in tape.ask(range(len(tape.sites)), range(LAST, LAST + 1))]
        shown = {
            number: record for number, record in enumerate(last[:-1]) if record and record.site.name
        }
        if line is not None and not shown:
            raise UsageError(f"this pixel computes no value on line {line}")
        most = _USUAL_SAMPLES if line is None else limits.PROBED_VALUES
        readings = list(_readings(tape, shown, most))
        origins, firsts = origins_of_result(tape), first_faults(tape)
    faults = describe_origins(tracer, origins)
    for first in firsts:
        if all(each.fault != first.fault or each.time > first.time for each in origins):
            faults += _harmless(describe(tracer, first))
    if line is None and (names := sorted({Scope(each).function for each in tracer.untraced})):
        listed = ", ".join(f"{name}()" for name in names)
        warn(f"too many calls reach {listed} to show all values; --line shows those of one line")
    readings.sort(key=lambda r: (r.place.path != job.program.path, r.place.path, r.place.line))
    settings = job.program.name, job.target, at, job.size, job.time
    result = last[-1].value if last[-1] else None
    return Probe(*settings, tuple(readings), result, tuple(faults))


def _harmless(notes: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Mark a fault that does not get as far as the result. One in our own code is left out."""
    message = f"{notes[0].message}; it does not reach the result"
    return [notes[0]._replace(message=message), *notes[1:]] if notes[0].place else []


def _readings(tape: Tape, last: dict[int, Record], most: int) -> Iterator[Reading]:
    """Yield a reading for each of these sites: its first values, first faults and last value."""
    earlier: dict[int, list[Record | None]] = {}
    repeated = [number for number, record in last.items() if record.number > 1]
    # Sites that lie close together are asked about in one draw.
    for _, group in groupby(repeated, lambda number: number * most // QUESTIONS):
        numbers = list(group)
        count = min(most, max(last[number].number for number in numbers) - 1)
        sites = range(numbers[0], numbers[-1] + 1)
        earlier |= zip(sites, tape.ask(sites, range(FIRST_NAN, FIRST + count)), strict=True)
    for number, record in last.items():
        answers = earlier.get(number, [])[0 if record.site.type.scalar == "float" else 2 :]
        records = {each.number: each for each in (*answers, record) if each}
        samples = (Sample(n, r.value, frames_of(r, tape)) for n, r in sorted(records.items()))
        yield Reading(record.site.span.place, record.site.name, record.number, tuple(samples))
