"""Run cases on every target and judge them against their goldens."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shadergen import limits
from shadergen.errors import ShadergenError
from shadergen.files import PathLike
from shadergen.golden.cases import Overrides, plan_cases
from shadergen.golden.drawing import draw_cases
from shadergen.golden.judge import Judge
from shadergen.golden.results import (
    Report,
    Result,
    write_junit,
)
from shadergen.golden.store import golden_path, write_golden
from shadergen.project import find_project
from shadergen.run.jobs import Job
from shadergen.run.runtimes import runtime
from shadergen.settings import Settings
from shadergen.sources import Options
from shadergen.targets import TARGETS, target_names
from shadergen.textures.sizes import SizeLike
from shadergen.textures.texels import Texels


def run_tests(
    sources: Sequence[PathLike] = (),
    targets: Sequence[str] = (),
    *,
    update: bool = False,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    size: SizeLike | None = None,
    time: float | None = None,
    format: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> Report:
    """Validate, run and compare each case on each target. Failures leave images in `report`.

    `size`, `time`, `format`, `parameters` and `options` override those of every case. With
    `update`, a case on which all targets agree gets a new golden if it fails against the old one.
    """
    project = find_project()
    names = target_names(targets or project.targets)
    for name in names:
        runtime(TARGETS[name].runtime).start()
    overrides = Overrides(size, time, format, parameters or {}, options or {})
    planned = plan_cases(project, sources, overrides, include, timeout)
    folder = Path(report) if report is not None else project.folder / "shadergen-report"
    results: list[Result] = []
    updates: dict[Path, Texels] = {}
    table = draw_cases([job for _, job in planned], names, timeout)
    for (case, job), drawn in zip(planned, table, strict=True):
        is_picture = not isinstance(job, Job) or job.program.is_picture
        judge = Judge(case, golden_path(project.folder, case.name, is_picture=is_picture), folder)
        results += judge.update(drawn, updates) if update else judge.check(drawn)
    for path, texels in updates.items():
        write_golden(path, texels)
    drivers = {}
    for name in names:
        with suppress(ShadergenError):
            drivers[name] = runtime(TARGETS[name].runtime).driver()
    if junit is not None:
        write_junit(Path(junit), results, drivers)
    return Report(tuple(results), drivers, tuple(updates))
