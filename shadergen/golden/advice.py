"""Say what to do about a result that has not passed."""

from dataclasses import replace

from shadergen.golden import results
from shadergen.golden.budgets import BUDGET
from shadergen.golden.cases import targets_to_test
from shadergen.golden.results import Result
from shadergen.jobs.request import Request
from shadergen.jobs.spelling import command_line, setting_flags, source_word
from shadergen.project.model import Case


def advised(result: Result, case: Case, request: Request) -> Result:
    if result.status == results.PASSED:
        return replace(result, cause="")
    source, flags = source_word(case.source), setting_flags(request)
    is_narrowed = list(request.targets) != targets_to_test((), request.project)
    targets = [word for name in request.targets for word in ("-t", name)] * is_narrowed
    update = ["test", source, *targets, *flags, "--update"]
    again = ["test", source, *["-t", result.target] * (result.target != BUDGET), *flags]
    options = Request(options={**case.options, **request.options}, include=request.include)
    advice, words = {
        results.NO_GOLDEN: ("If the result looks right, make it the golden", update),
        results.RESIZED: ("If the new size is meant, replace the golden", update),
        results.DIFFERENT: ("If the change is meant, replace the golden", update),
        results.DISAGREEING: ("Look for what is undefined or magnifies rounding, and then", update),
        results.NAN: ("Look for 0 / 0, or a root or power of a negative number, and then", again),
        results.NOT_COMPILED: ("Correct the source, and then", again),
        results.NOT_DRAWN: ("Correct what the message names, and then", again),
        results.OVER_BUDGET: ("For all the figures", ["cost", source, *setting_flags(options)]),
    }[result.cause]
    if result.status == results.NOT_RUN:
        advice, words = "To see what is missing", ["doctor"]
    return replace(result, advice=advice, command=command_line(*words))
