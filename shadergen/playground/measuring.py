"""Run the picture that the playground shows, to learn numbers that the browser cannot read."""

import math
from dataclasses import replace

from shadergen.compile.targets import USUAL_TARGETS
from shadergen.jobs.census import take_census
from shadergen.jobs.planning import carry_out, plan_run
from shadergen.jobs.probing import probe_program
from shadergen.jobs.ranges import unclipped_picture
from shadergen.jobs.readings import spell_value
from shadergen.playground.sources import Opened
from shadergen.support.contents import PICTURE
from shadergen.support.errors import UsageError
from shadergen.support.formats import UNBOUNDED_MAPS

_SIDE_FOR_LEVELS = 128


def levels(opened: Opened) -> dict[str, float]:
    """Return round numbers to show as black and white, between which a map of heights lies."""
    program, request = opened.shown, opened.request
    if request.view not in UNBOUNDED_MAPS:
        raise UsageError(f"only {' and '.join(UNBOUNDED_MAPS)} have levels")
    own = {n: v for n, v in request.parameters.items() if n in opened.source.parameters}
    request = replace(request, parameters=own, size=_SIDE_FOR_LEVELS, checkpoint=None)
    job = plan_run(program, request, USUAL_TARGETS[PICTURE])
    low, high, *_ = take_census([carry_out(job, request, unclipped_picture)], channels=3)
    if not low < high:
        return {"black": 0, "white": 1}
    scale = 10.0 ** (1 - math.floor(math.log10(high - low)))
    return {"black": math.floor(low * scale) / scale, "white": math.ceil(high * scale) / scale}


def probe(opened: Opened, at: str) -> dict[str, object]:
    found = probe_program(opened.shown, opened.request, at)
    result = "discarded" if found.result is None else spell_value(found.result)
    return {"result": result, "faults": list(map(str, found.faults)), "text": str(found)}
