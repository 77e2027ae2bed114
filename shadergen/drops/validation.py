"""Validate a drop's shaders, twins and glue before any of it is installed."""

from collections.abc import Sequence
from pathlib import Path

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.drops.contents import Contents
from shadergen.run.draws import Submission
from shadergen.run.validation import validate
from shadergen.support.errors import RunError, warn
from shadergen.support.paths import TARGETS
from shadergen.support.reflection import Reflection
from shadergen.support.stages import LIBRARY, stage_of


def validate_drop(
    folder: Path, contents: Contents, libraries: Target, twins: Target | None, loads: Sequence[str]
) -> None:
    """Raise on a fault. A missing validator only warns: the engine may be on another machine.

    The last three arguments are the fields of `Engine` with the same names.
    """
    checks: list[tuple[str, Submission]] = []

    def check(
        name: str, target: Target, code: str, reflection: Reflection, vertex: str | None = None
    ) -> None:
        timeout = contents.request.timeout
        checks.append((name, Submission(target.validator, code, reflection, timeout, vertex)))

    by_suffix = {each.extensions[LIBRARY]: each for each in (libraries, twins) if each}
    # Libraries come first, so that a fault is reported in the file that has it.
    for path in sorted(folder.iterdir(), key=lambda path: (path.suffix in loads, path)):
        if path.suffix in loads:
            check(path.name, libraries, "", {"load": str(path)})
        elif (target := by_suffix.get(path.suffix)) and not _is_the_webs_runtime(path):
            code = target.library_host.format(path.read_text(encoding="utf-8"))
            check(path.name, target, code, {"stage": LIBRARY.name})
    # A validator that reads the files themselves need not see the shaders in them again.
    done = {submission.validator for _, submission in checks}
    for target, whole in contents.compiled:
        if target.validator and target.validator not in done and not target.is_twin:
            for shader in (whole, *whole.passes):
                vertex = shader.vertex.code if shader.vertex else None
                check(shader.file_name, target, _hosted(shader, target), shader.reflection, vertex)
    outcomes = validate([submission for _, submission in checks])
    for (name, _), outcome in zip(checks, outcomes, strict=True):
        if isinstance(outcome, RunError):
            raise RunError(f"{name} would not work, so nothing is dropped: {outcome}")
    for reason in dict.fromkeys(map(str, filter(None, outcomes))):
        warn(f"not all of the drop is validated: {reason}")


def _is_the_webs_runtime(path: Path) -> bool:
    """Whether it is a plain copy of a module of ours, which is not worth starting Node for."""
    shipped = TARGETS / "drops/web" / path.name
    return shipped.is_file() and shipped.read_text("utf-8") == path.read_text("utf-8")


def _hosted(shader: Shader, target: Target) -> str:
    """Put code that an engine includes in a shader of its own into the smallest such shader."""
    if not stage_of(shader.reflection).is_included:
        return shader.code
    if "\nvoid main() {\n" in shader.code:  # it lacks only the host's preamble
        return target.library_host.partition("{}")[0] + shader.code
    return target.library_host.format(shader.code)
