"""Judge what the targets drew: against the golden or, for an update, against each other."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from shadergen.golden.compare import compare, in_255ths
from shadergen.golden.drawing import Drawn
from shadergen.golden.results import (
    FAILED,
    NOT_RUN,
    PASSED,
    Evidence,
    Result,
    image_paths,
    write_images,
)
from shadergen.golden.store import read_golden
from shadergen.project.model import Case
from shadergen.support.errors import MissingToolError, UsageError
from shadergen.support.paths import display
from shadergen.support.sizes import format_size
from shadergen.textures.texels import Texels


class Judge:
    def __init__(self, case: Case, golden: Path, report: Path, *, is_opaque: bool) -> None:
        self._is_opaque = is_opaque
        self._case = case
        self._golden = golden
        self._report = report

    def check(self, drawn: list[Drawn]) -> list[Result]:
        try:
            golden = read_golden(self._golden, is_opaque=self._is_opaque)
            absent = f"there is no golden {display(self._golden)}; make it with --update"
        except UsageError as error:
            golden, absent = None, str(error)
        return [self._result(each, golden, "the golden", absent) for each in drawn]

    def update(self, drawn: list[Drawn], updates: dict[Path, Texels]) -> list[Result]:
        """Judge the targets against each other, and queue a golden only if all of them agree."""
        leader = next((each for each in drawn if each.texels is not None), drawn[0])
        results = [self._result(each, leader.texels, leader.target, "") for each in drawn]
        if leader.texels is None or any(result.status != PASSED for result in results):
            return results
        with suppress(UsageError):  # an unreadable golden is one to replace
            old = read_golden(self._golden, is_opaque=self._is_opaque)
            comparable = old is not None and (old.shape, old.dtype) == (
                leader.texels.shape,
                leader.texels.dtype,
            )
            if (
                old is not None
                and comparable
                and not any(self._fault(d, old, "")[1] for d in drawn)
            ):
                return self.check(drawn)
        updates[self._golden] = leader.texels
        return results

    def _result(self, drawn: Drawn, expected: Texels | None, against: str, absent: str) -> Result:
        name, target = self._case.name, drawn.target
        paths = image_paths(self._report, name, target)
        for path in paths.values():
            with suppress(OSError):
                path.unlink()  # an earlier run's would mislead
        if drawn.texels is None:
            fault, source = drawn.fault, self._case.source
            assert fault
            status = NOT_RUN if isinstance(fault, MissingToolError) else FAILED
            return Result(
                name, target, status, None, str(fault), (), source, None, fault.diagnostics
            )
        error, message = self._fault(drawn, expected, against)
        message = message or (absent if expected is None else "")
        is_picture, case = self._golden.suffix == ".png", self._case
        comparable = expected if getattr(expected, "shape", ()) == drawn.texels.shape else None
        evidence = Evidence(comparable, drawn.texels, is_picture, case.tolerance, case.outliers)
        if not message:
            return Result(name, target, PASSED, error, "", (), case.source, evidence)
        usable = (
            expected
            if expected is not None
            and expected.ndim == drawn.texels.ndim
            and expected.shape[-1] == 4
            else None
        )
        images = write_images(paths, usable, drawn.texels, is_picture=is_picture)
        return Result(name, target, FAILED, error, message, images, case.source, evidence)

    def _fault(
        self, drawn: Drawn, expected: Texels | None, against: str
    ) -> tuple[float | None, str]:
        """The largest error, and what is wrong if anything is."""
        actual = drawn.texels
        assert actual is not None
        if len(places := np.argwhere(np.isnan(actual).any(axis=-1))):
            return np.nan, f"NaN in {len(places)} pixel(s), first at {_place(tuple(places[0]))}"
        if expected is None:
            return None, ""
        if expected.shape != actual.shape:
            sizes = [format_size(texels.shape[-2::-1]) for texels in (actual, expected)]
            return None, f"the result is {sizes[0]}, but {against} is {sizes[1]}"
        found = compare(expected, actual, self._case.tolerance, self._case.outliers)
        if found.passes:
            return found.largest, ""
        return found.largest, (
            f"{found.pixels_off} of {found.pixels} pixels are more than "
            f"{in_255ths(self._case.tolerance)} from {against}; the worst is "
            f"{in_255ths(found.largest)} in {'RGBA'[found.worst[-1]]} at {_place(found.worst[:-1])}"
        )


def _place(index: tuple[int, ...]) -> str:
    return ", ".join(f"{axis}={n}" for axis, n in zip("xyz", index[::-1], strict=False))
