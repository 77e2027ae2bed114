"""Say what to do about a result that has not passed, with a command that does it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from shadergen.golden import results
from shadergen.golden.cases import Planned, names_with_goldens, overriding_flags, targets_to_test
from shadergen.golden.results import NOT_RUN, PASSED, Result
from shadergen.ir.program import Program
from shadergen.jobs.job import Job
from shadergen.jobs.kinds import JOBS, SPECIAL_SETTINGS
from shadergen.jobs.request import Request
from shadergen.jobs.spelling import command_line, setting_flags, source_word
from shadergen.project.model import FILE_NAME
from shadergen.project.settings import Declared
from shadergen.support import limits
from shadergen.support.paths import display

# What to do for each cause, before or by running the case with --update.
_BY_UPDATING = {
    results.NO_GOLDEN: "If the result looks right, make it the golden",
    results.RESIZED: "If the new size is meant, replace the golden",
    results.DIFFERENT: "If the change is meant, replace the golden",
    results.DISAGREEING: "Look for what is undefined or magnifies rounding, and then",
}
# What to do for the others, before running it again.
_BY_MENDING = {
    results.NAN: "Look for 0 / 0, or a root or power of a negative number, and then",
    results.NOT_COMPILED: "Correct the source, and then",
    results.NOT_DRAWN: "Correct what the message names, and then",
}


@dataclass(frozen=True)
class Adviser:
    request: Request
    # The folder of --report, if the user has given one.
    report: Path | None

    def advised(self, result: Result, planned: Planned) -> Result:
        if result.status == PASSED:
            return replace(result, cause="")
        advice, words = self._next_step(result, planned)
        return replace(result, advice=advice, command=command_line(*words))

    def _next_step(self, result: Result, planned: Planned) -> tuple[str, list[str]]:
        (case, job, able), request = planned, self.request
        if result.status == NOT_RUN:
            return "To see what is missing", ["doctor"]
        own = _taken_by(job.program, request) if isinstance(job, Job) else request
        source = source_word(case.source)
        if result.cause == results.OVER_BUDGET:
            options = Request(options={**case.options, **own.options}, include=own.include)
            return "For all the figures", ["cost", source, *setting_flags(options)]
        # A source's default case is its only one.
        chosen = [source, *["--case", case.name] * (case in request.project.cases)]
        if result.cause in _BY_MENDING:
            is_traced = result.cause == results.NAN and result.diagnostics
            advice = _BY_MENDING[results.NOT_COMPILED if is_traced else result.cause]
            if not isinstance(job, Job) and overriding_flags(request):
                # There is no telling which of the settings this source would take alone.
                return advice, self._test(_chosen_by(request), request)
            return advice, self._test([*chosen, "-t", result.target], own)
        chosen += _target_flags(able, request)
        if (flags := overriding_flags(own)) and case.name.casefold() in self._with_goldens:
            advice = (
                f"The golden is drawn without {' and '.join(flags)}; to keep such settings, give "
                f"them a [[case]] in {FILE_NAME}. To test this case as the project has it"
            )
            return advice, self._test(chosen, Request(include=own.include))
        return _BY_UPDATING[result.cause], [*self._test(chosen, own), "--update"]

    def _test(self, chosen: list[str], settings: Request) -> list[str]:
        timeout = self.request.timeout
        words = ["test", *chosen, *setting_flags(settings)]
        words += ["--timeout", f"{timeout:g}"] * (timeout != limits.RUN_SECONDS)
        return words + (["--report", display(self.report)] if self.report else [])

    @cached_property
    def _with_goldens(self) -> set[str]:
        return names_with_goldens(self.request.project)


def _taken_by(program: Program, request: Request) -> Request:
    """Leave out the settings that are for other sources, which this one alone would refuse."""
    declared, takes = Declared.by([program]), JOBS[program.content].takes
    settable = {*declared.parameters, *declared.arrays}
    untaken: dict[str, Any] = {name: None for name in SPECIAL_SETTINGS if name not in takes}
    return replace(
        request,
        parameters={name: value for name, value in request.parameters.items() if name in settable},
        options={
            name: value for name, value in request.options.items() if name in declared.options
        },
        **untaken,
    )


def _chosen_by(request: Request) -> list[str]:
    """Return the words that name the request's own sources, cases and targets."""
    sources = request.project.choose_sources(request.sources) if request.sources else []
    cases = (word for name in request.cases for word in ("--case", name))
    return [*map(source_word, sources), *cases, *_target_flags(request.targets, request)]


def _target_flags(names: Sequence[str], request: Request) -> list[str]:
    """Name these targets, unless the request has just those of the project."""
    is_narrowed = list(request.targets) != targets_to_test((), request.project)
    return [word for name in names for word in ("-t", name)] * is_narrowed
