"""Validate a drop before any of it is installed: its shaders, twins and the files around them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.drops.folder import Draft
from shadergen.run.draws import Submission
from shadergen.run.validation import validate
from shadergen.support.errors import RunError, warn

# The validator that reads a file just as it is written.
_BY_SUFFIX = {".hpp": "cpp", ".cs": "csharp", ".js": "js"}
_GODOTS_OWN = (".gd", ".gdshader", ".tres", ".tscn")


def validate_drop(compiled: Sequence[tuple[Target, Shader]], draft: Draft, timeout: float) -> None:
    """A missing validator gets a warning, since the engine may be on another machine."""
    checks = [*_shaders(compiled, timeout), *_files(draft.folder, timeout)]
    outcomes = validate([submission for _, submission in checks])
    for (name, _), outcome in zip(checks, outcomes, strict=True):
        if isinstance(outcome, RunError):
            raise RunError(f"{name} would not work, so nothing is dropped: {outcome}")
    for reason in dict.fromkeys(map(str, filter(None, outcomes))):
        warn(f"not all of the drop is validated: {reason}")


def _shaders(
    compiled: Sequence[tuple[Target, Shader]], timeout: float
) -> Iterator[tuple[str, Submission]]:
    """Code that an engine puts into a shader of its own is validated inside the smallest one."""
    for target, whole in compiled:
        for shader in (whole, *whole.passes) if target.validator and not target.is_twin else ():
            code = shader.code
            if shader.reflection["stage"] in ("library", "surface"):
                code = target.library_host.format(code)
                if "\nvoid main() {\n" in shader.code:  # it lacks only what goes before it
                    code = target.library_host.partition("{}")[0] + shader.code
            yield shader.file_name, Submission(target.validator, code, shader.reflection, timeout)


def _files(folder: Path, timeout: float) -> Iterator[tuple[str, Submission]]:
    paths = sorted(folder.iterdir())
    for path in (path for path in paths if path.suffix in _BY_SUFFIX):
        text = path.read_text(encoding="utf-8")
        yield path.name, Submission(_BY_SUFFIX[path.suffix], text, {}, timeout)
    for path in (path for path in paths if path.suffix in _GODOTS_OWN):
        yield path.name, Submission("godot", "", {"load": str(path)}, timeout)
