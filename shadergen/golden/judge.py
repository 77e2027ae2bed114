"""Judge what the targets drew: against the golden or, for an update, against each other."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shadergen.golden.compare import compare, in_255ths
from shadergen.golden.drawing import Drawn
from shadergen.golden.results import (
    DIFFERENT,
    DISAGREEING,
    FAILED,
    NAN,
    NO_GOLDEN,
    NOT_COMPILED,
    NOT_DRAWN,
    NOT_RUN,
    PASSED,
    RESIZED,
    Evidence,
    Result,
    image_paths,
    write_images,
)
from shadergen.golden.shelf import Shelf
from shadergen.golden.store import read_golden
from shadergen.project.model import Case
from shadergen.support.errors import MissingToolError, RunError, UsageError
from shadergen.support.paths import display
from shadergen.support.sizes import format_size
from shadergen.textures.texels import Texels


class _Verdict(NamedTuple):
    error: float | None
    # What is wrong, if anything is.
    message: str = ""
    forgiven: int = 0
    cause: str = ""


@dataclass(frozen=True)
class Judge:
    case: Case
    golden: Path
    is_opaque: bool
    report: Path
    # Takes the evidence, if a page may be written.
    shelf: Shelf | None = None

    def check(self, drawn: list[Drawn]) -> list[Result]:
        try:
            golden = read_golden(self.golden, is_opaque=self.is_opaque)
            absent = f"there is no golden {display(self.golden)}; make it with --update"
        except UsageError as error:
            golden, absent = None, str(error)
        return [self._result(each, golden, "the golden", absent) for each in drawn]

    def update(self, drawn: list[Drawn]) -> tuple[list[Result], Texels | None]:
        """Judge the targets against each other. Only if all agree can there be a new golden."""
        leader = next((each for each in drawn if each.texels is not None), drawn[0])
        results = [self._result(each, leader.texels, leader.target, "") for each in drawn]
        if leader.texels is None or any(result.status != PASSED for result in results):
            return results, None
        with suppress(UsageError):  # an unreadable golden is one to replace
            old = read_golden(self.golden, is_opaque=self.is_opaque)
            is_alike = old is not None and old.dtype == leader.texels.dtype
            if is_alike and not any(self._verdict(each, old, "").message for each in drawn):
                return self.check(drawn), None
        return results, leader.texels

    def _result(self, drawn: Drawn, expected: Texels | None, against: str, absent: str) -> Result:
        case, actual, is_picture = self.case, drawn.texels, self.golden.suffix == ".png"
        paths = image_paths(self.report, case.name, drawn.target)
        for path in paths.values():
            with suppress(OSError):
                path.unlink()  # an earlier run's would mislead
        result = Result(case.name, drawn.target, FAILED, source=case.source)
        if actual is None:
            assert drawn.fault
            status = NOT_RUN if isinstance(drawn.fault, MissingToolError) else FAILED
            message, diagnostics = str(drawn.fault), drawn.fault.diagnostics
            cause = NOT_DRAWN if isinstance(drawn.fault, RunError) else NOT_COMPILED
            result = replace(result, status=status, cause=cause)
            return replace(result, message=message, diagnostics=diagnostics)
        error, message, forgiven, cause = self._verdict(drawn, expected, against)
        if expected is None and not message:
            message, cause = absent, NO_GOLDEN
        cause = DISAGREEING if cause == DIFFERENT and not absent else cause
        result = replace(result, error=error, message=message, forgiven=forgiven, cause=cause)
        if self.shelf:
            is_comparable = expected is not None and expected.shape == actual.shape
            kept = self.shelf.put(expected) if expected is not None and is_comparable else None
            settings = is_picture, case.tolerance, case.outliers
            result = replace(result, evidence=Evidence(kept, self.shelf.put(actual), *settings))
        if not message:
            return replace(result, status=PASSED)
        if expected is not None and (expected.ndim, expected.shape[-1:]) != (actual.ndim, (4,)):
            expected = None
        return replace(
            result,
            images=write_images(paths, expected, actual, case.tolerance, is_picture=is_picture),
        )

    def _verdict(self, drawn: Drawn, expected: Texels | None, against: str) -> _Verdict:
        actual, tolerance = drawn.texels, self.case.tolerance
        assert actual is not None
        if actual.dtype.kind == "f" and len(places := np.argwhere(np.isnan(actual).any(axis=-1))):
            first = _place(tuple(places[0]))
            message = f"NaN in {len(places)} pixel(s), first at {first}"
            return _Verdict(np.nan, message, cause=NAN)
        if expected is None:
            return _Verdict(None)
        if expected.shape != actual.shape:
            sizes = [format_size(texels.shape[-2::-1]) for texels in (actual, expected)]
            message = f"the result is {sizes[0]}, but {against} is {sizes[1]}"
            return _Verdict(None, message, cause=RESIZED)
        found = compare(expected, actual, tolerance, self.case.outliers)
        if found.passes:
            return _Verdict(found.largest, forgiven=found.forgiven)
        worst = f"{in_255ths(found.largest)} in {'RGBA'[found.worst[-1]]}"
        unit = " of their usual range or own size" * (expected.dtype.kind == "f")
        return _Verdict(
            found.largest,
            f"{found.pixels_off} of {found.pixels} pixels are more than "
            f"{in_255ths(tolerance)}{unit} from {against}; the worst is "
            f"{worst} at {_place(found.worst[:-1])}",
            cause=DIFFERENT,
        )


def _place(index: tuple[int, ...]) -> str:
    return ", ".join(f"{axis}={n}" for axis, n in zip("xyz", index[::-1], strict=False))
