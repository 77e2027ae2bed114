"""The results of a test run, and their forms as a table, as JUnit XML and as images."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from shadergen.golden.compare import ROUNDING, errors, in_255ths
from shadergen.golden.store import Shelved
from shadergen.support.contents import Content
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.files import replacing, write_text
from shadergen.textures.images import write_png
from shadergen.textures.texels import Texels, to_atlas, to_floats

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"
# The causes of a result that has not passed.
NO_GOLDEN, RESIZED, DIFFERENT, NAN = "no golden", "size", "pixels", "NaN"
DISAGREEING, NOT_COMPILED, NOT_DRAWN, OVER_BUDGET = "disagrees", "compile", "run", "budget"
UNUSED_ADVICE = "no case draws it, so delete it, or give its source an entry point again"
# The name of the column that holds the results of budgets, beside those of the targets.
BUDGET = "budget"
DIFF_GAIN = 16
_MAGENTA = (1.0, 0.0, 1.0)


@dataclass(frozen=True)
class Evidence:
    """The images and limits that a result was judged on, for the HTML report."""

    # It may have another size. None if there is nothing to compare with.
    expected: Shelved | None
    actual: Shelved
    content: Content
    tolerance: float
    outliers: float
    # What to call the two. Under --update nothing is expected, and targets are compared.
    names: tuple[str, str]
    # Which of a program's several outputs the images are.
    output: str = ""


@dataclass(frozen=True)
class Result:
    """The outcome of one case on one target."""

    case: str
    target: str
    status: str
    # The largest difference from the golden, if there is one; for floats, as a share of the range.
    error: float | None = None
    message: str = ""
    images: tuple[Path, ...] = ()
    source: Path | None = None
    evidence: Evidence | None = field(default=None, repr=False, compare=False)
    # If nothing was drawn, the errors of `message` as records.
    diagnostics: tuple[Diagnostic, ...] = ()
    # Pixels that passed only because they lie on an edge and match a neighbour.
    forgiven: int = 0
    # If it did not pass: the kind of failure, what to do next, and the command that does it.
    cause: str = ""
    advice: str = ""
    command: str = ""
    # If not, it is a kernel's, whose errors are far too small to count in 255ths.
    is_of_pixels: bool = True

    @property
    def summary(self) -> str:
        if self.status == NOT_RUN:
            return "NOT RUN"
        error = "" if self.error is None else in_255ths(self.error)
        if self.error is not None and not self.is_of_pixels:
            error = f"{self.error:.2g}"
        if self.forgiven and self.status == PASSED:
            error = f"but for {self.forgiven} on edges"
        if self.status == FAILED and not error:
            error = self.cause if self.is_of_pixels else "values"
        return f"{'ok' if self.status == PASSED else 'FAIL'} {error}".rstrip()


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    # The driver under each target.
    drivers: Mapping[str, str]
    updated: tuple[Path, ...] = ()
    # Goldens that no case uses; known only when the whole project ran.
    unused: tuple[Path, ...] = ()
    # The HTML report, if one was written.
    page: Path | None = None
    # The project's sources that did not run, because they have no entry point.
    libraries: tuple[Path, ...] = ()
    # Whether only named sources or cases of a project ran.
    is_narrowed: bool = False

    @property
    def passed(self) -> bool:
        return not self.unused and all(result.status == PASSED for result in self.results)

    @property
    def columns(self) -> list[str]:
        """The targets, and then "budget" if some case has one."""
        rows = sorted(self.rows.values(), key=lambda row: -len(row.keys() - {BUDGET}))
        return sorted(dict.fromkeys(name for row in rows for name in row), key=BUDGET.__eq__)

    @property
    def rows(self) -> dict[str, dict[str, Result]]:
        """Each case's results by target. A target that lacks the case's stage has none."""
        rows: dict[str, dict[str, Result]] = {}
        for result in self.results:
            rows.setdefault(result.case, {})[result.target] = result
        return rows

    def count(self, status: str) -> int:
        return sum(result.status == status for result in self.results)

    def table(self) -> str:
        """Return a table with a row for each case, and the largest error on each target."""
        columns = self.columns
        lines = [["case", *columns]]
        for case, row in self.rows.items():
            cells = (row[n].summary if n in row else "-" * (n != BUDGET) for n in columns)
            lines.append([case, *cells])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def image_paths(folder: Path, case: str, target: str) -> dict[str, Path]:
    return {role: folder / f"{case}.{target}.{role}.png" for role in ("expected", "actual", "diff")}


def nan_marked(floats: Texels) -> Texels:
    """Paint every pixel that has a NaN opaque magenta."""
    is_nan = np.isnan(floats).any(axis=-1, keepdims=True)
    return np.where(is_nan, np.array((*_MAGENTA, 1), np.float32), floats)


def boosted_diff(expected: Texels, actual: Texels, tolerance: float) -> Texels:
    """Draw each pixel's error: dark within the tolerance, light beyond it, and magenta for NaN."""
    worst = errors(expected, actual).max(axis=-1, keepdims=True)
    grey = (worst * DIFF_GAIN).clip(0, 1)
    grey = np.where(worst > tolerance * ROUNDING, 0.6 + 0.4 * grey, grey.clip(0, 0.3))
    glow = np.where(np.isnan(worst), _MAGENTA, grey)
    return np.concatenate([glow, np.ones_like(worst)], axis=-1, dtype=np.float32)


def write_images(
    paths: Mapping[str, Path],
    expected: Texels | None,
    actual: Texels,
    tolerance: float,
    content: Content,
) -> tuple[Path, ...]:
    images = {"actual": nan_marked(to_floats(actual))}
    if expected is not None:
        images["expected"] = to_floats(expected)
    if expected is not None and expected.shape == actual.shape:
        images["diff"] = boosted_diff(expected, actual, tolerance)
    for role, image in images.items():
        atlas = to_atlas(image)
        if not content.is_displayed:
            atlas[..., 3] = 1  # a field's fourth channel is data, and would hide the others
        with replacing(paths[role]) as scratch:
            write_png(scratch, atlas)
    return tuple(paths[role] for role in paths if role in images)


def write_junit(path: Path, report: Report) -> None:
    unused = (Result(p.name, "golden", FAILED, message=UNUSED_ADVICE) for p in report.unused)
    results, drivers = (*report.results, *unused), report.drivers

    def text(raw: str) -> str:
        return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", " ", raw)  # XML cannot hold these

    tags = {FAILED: "failure", NOT_RUN: "error"}
    statuses = [result.status for result in results]
    counts = {f"{tag}s": str(statuses.count(status)) for status, tag in tags.items()}
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", counts, name="shadergen", tests=str(len(results))
    )
    properties = ElementTree.SubElement(suite, "properties")
    for target, driver in drivers.items():
        ElementTree.SubElement(properties, "property", name=target, value=text(driver))
    for result in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname=text(result.case), name=result.target
        )
        if result.status in tags:
            summary = text(result.message.partition("\n")[0])
            fault = ElementTree.SubElement(case, tags[result.status], message=summary)
            fault.text = text(result.message)
    ElementTree.indent(suites)
    write_text(path, ElementTree.tostring(suites, "unicode", xml_declaration=False) + "\n")
