"""See to it that a run which stops early leaves no earlier run's verdict behind."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shadergen.golden.results import FAILED, Report, Result, write_junit
from shadergen.project.file import project_folder
from shadergen.project.outputs import require_within
from shadergen.support import templates
from shadergen.support.errors import ShadergenError
from shadergen.support.files import write_text

REPORT_FOLDER, PAGE = "shadergen-report", "index.html"
_PAGE_MARK = b'<meta name="generator" content="shadergen">'
JUNIT_MARK = b' name="shadergen" tests="'


def is_report(path: Path, mark: bytes = _PAGE_MARK) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return mark in file.read(1024)
    return False


@contextmanager
def replacing_verdicts(report: Path | None, junit: Path | None) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        reason = str(error) if isinstance(error, Exception) else "it was interrupted"
        home = project_folder() or Path.cwd()
        with suppress(ShadergenError):
            if is_report(page := (report or home / REPORT_FOLDER) / PAGE):
                require_within(home, page)
                write_text(page, templates.render("pages/stopped.html", reason=_printable(reason)))
            if junit and is_report(junit, JUNIT_MARK):
                require_within(home, junit)
                write_junit(junit, Report((Result("shadergen", "test", FAILED, None, reason),), {}))
        raise


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
