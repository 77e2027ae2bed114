"""Collect the cases of a shadergen.toml in pytest, and run GLSL functions from tests.

pytest loads this module wherever shadergen is installed, so it imports nothing heavy until used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from shadergen.support.errors import ShadergenError

if TYPE_CHECKING:
    from shadergen.project.model import Case, Project


def pytest_addoption(parser: pytest.Parser) -> None:
    add = partial(parser.getgroup("shadergen").addoption, action="append", default=[])
    about = "Run shaders on this target; repeat for several. Default: the project's."
    add("--shadergen-target", metavar="TARGET", help=about)
    about = "Let shadergen.toml read in this folder, outside its git repository."
    add("--shadergen-allow", metavar="DIR", help=about)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_project = file_path.name == "shadergen.toml"
    return ProjectFile.from_parent(parent, path=file_path) if is_project else None


def _targets(config: pytest.Config, project: Project) -> list[str]:
    from shadergen.golden.cases import targets_to_test

    return targets_to_test(config.getoption("shadergen_target"), project)


def _project_of(test: pytest.Item) -> Project:
    from shadergen.project.file import find_project

    return find_project(test.path.parent, test.config.getoption("shadergen_allow"))


class ProjectFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from shadergen.compile.targets import target_names
        from shadergen.golden.cases import Survey
        from shadergen.golden.results import BUDGET
        from shadergen.jobs.request import Request
        from shadergen.project.file import read_project

        try:
            project = read_project(self.path, self.config.getoption("shadergen_allow"))
            named = (
                target_names(named) if (named := self.config.getoption("shadergen_target")) else ()
            )
            survey = Survey(Request(project, targets=named)) if project.sources else None
        except ShadergenError as error:
            raise self.CollectError(str(error)) from None
        if not survey:
            return
        for path in survey.unused:
            yield UnusedGolden.from_parent(self, name=path.name)
        for case in survey.cases:
            targets = survey.targets[case.name]
            for target in [*targets, BUDGET] if case.budget else targets:
                name = f"{case.name}[{target}]"
                yield CaseItem.from_parent(self, name=name, run=(project, case, target))


class _Item(pytest.Item):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CaseItem(_Item):
    """The test of one case on one target."""

    def __init__(self, *, run: tuple[Project, Case, str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._run = run

    def runtest(self) -> None:
        from shadergen.golden.suite import check_case

        try:
            result = check_case(*self._run)
        except ShadergenError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if result.status != "passed":
            pytest.fail("\n".join([result.message, *map(str, result.images)]), pytrace=False)


class UnusedGolden(_Item):
    def runtest(self) -> None:
        from shadergen.golden.results import UNUSED_ADVICE

        pytest.fail(f"unused golden: {self.name}; {UNUSED_ADVICE}", pytrace=False)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that runs GLSL runs once for each target, unless it chooses its own."""
    marks = metafunc.definition.iter_markers("parametrize")
    chooses = any("shadergen_target" in (m.args or [m.kwargs["argnames"]])[0] for m in marks)
    if "shadergen_target" in metafunc.fixturenames and not chooses:
        try:
            targets = _targets(metafunc.config, _project_of(metafunc.definition))
        except ShadergenError as error:
            raise pytest.Collector.CollectError(str(error)) from None
        metafunc.parametrize("shadergen_target", targets)


@pytest.fixture
def run_glsl(request: pytest.FixtureRequest, shadergen_target: str) -> Callable[..., Any]:
    """Call `shadergen.evaluate` on this test's target, with paths relative to the project."""
    from shadergen.api.evaluating import evaluate
    from shadergen.project.sources import find_source

    project = _project_of(request.node)

    def run(source: str | Path, function: str, *arguments: Any, **settings: Any) -> Any:
        path = find_source(source, project.root or request.config.rootpath)
        settings.setdefault("target", shadergen_target)
        return evaluate(path, function, *arguments, project=project, **settings)

    return run
