"""Validate a drop before any of it is installed: its shaders, twins and the files around them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.drops.folder import Draft
from shadergen.run.draws import Submission
from shadergen.run.validation import validate
from shadergen.support.errors import RunError, warn

# What Unity has defined by the time that it includes a node's file.
_UNITY = "".join(
    f"struct UnityTexture{kind} {{{{ Texture{kind} tex; SamplerState samplerstate; }}}};\n"
    for kind in ("2D", "3D", "Cube")
)
# The validator that reads a file as it is written, and the smallest program that includes it.
_BY_SUFFIX = {
    ".hpp": ("cpp", "{}"),
    ".cs": ("csharp", "{}"),
    ".js": ("js", "{}"),
    ".hlsl": ("glslang-hlsl", _UNITY + "{}void main() {{}}"),
    ".ush": ("glslang-hlsl", "{}void main() {{}}"),
    ".glsl": ("glslang", "#version 450 core\n{}void main() {{}}"),
    ".gdshaderinc": ("godot", "shader_type spatial;\n{}"),
}
_LIBRARY = {"stage": "library"}
_GODOTS_OWN = (".gd", ".gdshader", ".tres", ".tscn")


def validate_drop(compiled: Sequence[tuple[Target, Shader]], draft: Draft, timeout: float) -> None:
    """A missing validator gets a warning, since the engine may be on another machine."""
    checks = list(_files(draft.folder, timeout))
    # Where the files themselves are read, the shaders in them need no check of their own.
    read = {submission.validator for _, submission in checks} & {"godot", "glslang-hlsl"}
    checks += (each for each in _shaders(compiled, timeout) if each[1].validator not in read)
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
        validator, host = _BY_SUFFIX[path.suffix]
        text = host.format(path.read_text(encoding="utf-8"))
        yield path.name, Submission(validator, text, _LIBRARY, timeout)
    for path in (path for path in paths if path.suffix in _GODOTS_OWN):
        yield path.name, Submission("godot", "", {"load": str(path)}, timeout)
