"""Test sources against their goldens."""

from collections.abc import Sequence
from pathlib import Path

from shadergen.golden.results import Report
from shadergen.golden.suite import replacing_verdicts, run_suite
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.support import limits
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike


def run_tests(
    sources: Sequence[PathLike] = (),
    targets: Sequence[str] = (),
    *,
    cases: Sequence[str] = (),
    update: bool = False,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    size: SizeLike | None = None,
    time: float | None = None,
    format: str | None = None,
    mesh: PathLike | None = None,
    vertices: int | None = None,
    instances: int | None = None,
    groups: SizeLike | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> Report:
    """Validate, run and compare each case on each target, or only the `cases` of those names.

    The HTML report and the images of failures go to the folder `report`. Unless that is given, they
    are written only if something fails.

    The settings from `size` to `options` override those of every case that takes them. With
    `update`, a case on which all targets agree gets a new golden if it fails against the old one.
    """
    folder, xml = (None if path is None else Path(path) for path in (report, junit))
    with replacing_verdicts(folder, xml):
        request = make_request(locals())
        return run_suite(request, update=update, report=folder, junit=xml)
