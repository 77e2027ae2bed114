"""Judge a case against its golden and its budget."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from shadergen.golden import results
from shadergen.golden.arrays import Limits, Mismatch, compare_arrays, find_nans, find_other_form
from shadergen.golden.compare import compare, in_255ths
from shadergen.golden.drawing import Drawn
from shadergen.golden.results import BUDGET, FAILED, NOT_RUN, PASSED, Evidence, Result
from shadergen.golden.store import Shelf, read_golden, write_golden
from shadergen.jobs.costs import measure
from shadergen.jobs.job import Job
from shadergen.jobs.request import Request
from shadergen.project.model import Case
from shadergen.support.contents import Content
from shadergen.support.errors import MissingToolError, RunError, ShadergenError, UsageError, caught
from shadergen.support.paths import display
from shadergen.support.sizes import format_size
from shadergen.textures.arrays import filled, unbundled
from shadergen.textures.texels import Texels


@dataclass(frozen=True)
class Judge:
    case: Case
    golden: Path
    content: Content
    is_opaque: bool
    report: Path
    # Keeps the compared images, if an HTML report may need them.
    shelf: Shelf | None = None
    # For each named array that a driver may round up or down, the step between its values.
    steps: Mapping[str, float] = field(default_factory=dict)

    @property
    def tolerance(self) -> float:
        return self.content.tolerance if self.case.tolerance is None else self.case.tolerance

    def check(self, drawn: list[Drawn]) -> list[Result]:
        try:
            golden = read_golden(self.golden, is_opaque=self.is_opaque)
            absent = f"there is no golden {display(self.golden)}; make it with --update"
        except UsageError as error:
            golden, absent = None, str(error)
        return [self._result(each, golden, "the golden", absent) for each in drawn]

    def update(self, drawn: list[Drawn]) -> tuple[list[Result], Texels | None]:
        """Compare the targets with each other, and return a new golden if they all agree."""
        sound = (each for each in drawn if each.texels is not None and not _has_nan(each.texels))
        leader = next(sound, Drawn(""))
        judged = [self._result(each, leader.texels, leader.target, "") for each in drawn]
        if leader.texels is None or any(result.status != PASSED for result in judged):
            return judged, None
        with suppress(UsageError):  # an unreadable golden is one to replace
            old = read_golden(self.golden, is_opaque=self.is_opaque)
            is_alike = old is not None and old.dtype == leader.texels.dtype
            if is_alike and not any(self._verdict(each, old, "", "").cause for each in drawn):
                return self.check(drawn), None
        return judged, leader.texels

    def _result(self, drawn: Drawn, expected: Texels | None, against: str, absent: str) -> Result:
        """Judge one target, and write the images that show how it failed."""
        case, actual = self.case, drawn.texels
        paths = results.image_paths(self.report, case.name, drawn.target)
        archive = self.report / f"{case.name}.{drawn.target}.actual.npz"
        for path in (*paths.values(), archive):
            with suppress(OSError):
                path.unlink()  # an earlier run's would mislead
        result = self._verdict(drawn, expected, against, absent)
        if actual is None:
            return result
        output = ""
        if self.content.is_named:
            if result.status != PASSED:
                write_golden(archive, actual)
                result = replace(result, images=(archive,))
            if not self.content.is_upright:
                return result
            output, expected, actual = self._worst_output(expected, actual)
        is_picture = expected is not None and expected.ndim in (3, 4) and expected.shape[-1] == 4
        if not is_picture or against == drawn.target:
            expected = None
        if self.shelf:
            kept = None if expected is None else self.shelf.put(expected)
            names = ("Expected", "Actual") if absent else (against, drawn.target)
            settings = self.content, self.tolerance, case.outliers, names, output
            result = replace(result, evidence=Evidence(kept, self.shelf.put(actual), *settings))
        if result.status == PASSED:
            return result
        images = results.write_images(paths, expected, actual, self.tolerance, self.content)
        return replace(result, images=(*images, *result.images))

    def _mismatches(self, expected: Texels, actual: Texels, against: str) -> list[Mismatch]:
        limits = Limits(self.tolerance, self.case.outliers, self.steps, self.content.is_upright)
        return compare_arrays(expected, actual, limits, against)

    def _worst_output(
        self, expected: Texels | None, actual: Texels
    ) -> tuple[str, Texels | None, Texels]:
        """Return the name and the pictures of the one output that the report shows."""
        outputs = unbundled(actual)
        name = max(outputs, key=lambda name: bool(np.isnan(outputs[name]).any()))

        def picture(record: Texels) -> Texels:
            return filled(record[name].astype(np.float32), 4)

        if (
            expected is None
            or name not in unbundled(expected)
            or expected[name].ndim != actual[name].ndim
        ):
            return name, None, picture(actual)
        if not (find_nans(actual) or find_other_form(expected, actual, "")):
            found = self._mismatches(expected, actual, "")
            name = max(found, key=lambda each: (bool(each.message), each.largest or 0)).name
        return name, picture(expected), picture(actual)

    def _verdict(self, drawn: Drawn, expected: Texels | None, against: str, absent: str) -> Result:
        """`against` names what is expected. `absent` is the message if the golden is missing."""
        actual, tolerance = drawn.texels, self.tolerance
        result = partial(Result, self.case.name, drawn.target, source=self.case.source)
        if actual is None:
            assert drawn.fault
            cause = results.NOT_DRAWN if isinstance(drawn.fault, RunError) else results.NOT_COMPILED
            return _faulty(result(FAILED, cause=cause), drawn.fault)
        if self.content.is_named and (message := find_nans(actual)):
            return result(FAILED, np.nan, message, cause=results.NAN)
        if actual.dtype.kind == "f" and len(places := np.argwhere(np.isnan(actual).any(axis=-1))):
            message = f"NaN in {len(places)} pixel(s), first at {_place(tuple(places[0]))}"
            return result(FAILED, np.nan, message, cause=results.NAN)
        if expected is None:
            return result(FAILED, None, absent, cause=results.NO_GOLDEN)
        cause = results.DIFFERENT if absent else results.DISAGREEING
        if self.content.is_named:
            return self._of_arrays(result(FAILED, cause=cause), expected, actual, against)
        if expected.shape != actual.shape:
            sizes = [format_size(texels.shape[-2::-1]) for texels in (actual, expected)]
            message = f"the result is {sizes[0]}, but {against} is {sizes[1]}"
            return result(FAILED, None, message, cause=results.RESIZED)
        found = compare(expected, actual, tolerance, self.case.outliers)
        if found.passes:
            return result(PASSED, found.largest, forgiven=found.forgiven)
        unit = " of their usual range or own size" * (expected.dtype.kind == "f")
        message = (
            f"{found.pixels_off} of {found.pixels} pixels are more than {in_255ths(tolerance)}"
            f"{unit} from {against}; the worst is {in_255ths(found.largest)} in "
            f"{'RGBA'[found.worst[-1]]} at {_place(found.worst[:-1])}"
        )
        return result(FAILED, found.largest, message, cause=cause)

    def _of_arrays(self, failed: Result, expected: Texels, actual: Texels, against: str) -> Result:
        if message := find_other_form(expected, actual, against):
            return replace(failed, message=message, cause=results.RESIZED)
        found = self._mismatches(expected, actual, against)
        errors = [each.largest for each in found if each.largest is not None]
        message = "\n".join(each.message for each in found if each.message)
        return replace(
            failed,
            status=FAILED if message else PASSED,
            error=max(errors) if len(errors) == len(found) else None,
            message=message,
            forgiven=sum(each.forgiven for each in found),
            is_of_pixels=self.content.is_upright,
        )


def _has_nan(texels: Texels) -> bool:
    return bool(find_nans(texels) if texels.dtype.names else np.isnan(texels).any())


def _faulty(result: Result, error: ShadergenError) -> Result:
    status = NOT_RUN if isinstance(error, MissingToolError) else FAILED
    return replace(result, status=status, message=str(error), diagnostics=error.diagnostics)


def _place(index: tuple[int, ...]) -> str:
    place = ", ".join(f"{axis}={n}" for axis, n in zip("xyz", index[::-1], strict=False))
    return f"{place} from the top left"


def check_budget(case: Case, job: Job | ShadergenError, request: Request) -> Result:
    """Check the case's instructions, registers and spills against its budget, on every GPU."""
    result = Result(case.name, BUDGET, FAILED, source=case.source, cause=results.OVER_BUDGET)
    if isinstance(job, ShadergenError):
        return _faulty(result, job)
    costs = caught(measure, job.program, replace(request, format=job.format))
    if isinstance(costs, ShadergenError):
        return _faulty(result, costs)
    excesses = [
        f"{cost['gpu']}: {cost[what]:,} {what}, over the budget of {most:,}"
        for what, most in case.budget.items()
        for cost in map(vars, costs)
        if cost[what] > most
    ]
    return replace(result, status=FAILED if excesses else PASSED, message="\n".join(excesses))
