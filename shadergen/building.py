"""Write generated shaders to their files, or check the files against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shadergen import inputs
from shadergen.build_cache import BuildRequest, Generated, cached
from shadergen.errors import MissingToolError, UsageError
from shadergen.files import PathLike, display, write_bytes
from shadergen.project import find_project
from shadergen.shader import Shader


@dataclass(frozen=True)
class BuiltShader:
    shader: Shader
    path: Path
    # Why its validator could not run; empty if the shader has been validated.
    not_validated: str
    # With `check`: how the files on disk differ from what would be written.
    difference: str


def build(
    sources: Sequence[PathLike] = (),
    targets: Sequence[str] = (),
    output: PathLike | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    options: Mapping[str, bool | int | float | str] | None = None,
    include: Sequence[PathLike] = (),
    size: int | str | Sequence[int] | None = None,
    format: str | None = None,
    only: Sequence[str] = (),
    check: bool = False,
    strict: bool = False,
) -> list[BuiltShader]:
    """Write `output/TARGET/NAME.ext` and `NAME.json`; nothing at all if any shader is faulty.

    `parameters`, `size` and `format` become the generated shaders' defaults. With `check`, only
    compare with the files that are there. With `strict`, a missing validator is an error.
    """
    project = find_project()
    folder = Path(output) if output is not None else project.output or project.folder / "generated"
    settings = (dict(parameters or {}), dict(options or {}), include, size, format, only)
    request = BuildRequest(project.choose_sources(sources), targets or project.targets, *settings)

    def make() -> list[Generated]:
        from shadergen.run.runtimes import webgpu

        # wgpu is slower than all else together, so it starts before the compiler is imported.
        if "wgsl" in request.targets or not request.targets:
            webgpu().start()
        from shadergen.generating import compile_and_validate

        return compile_and_validate(request, project)

    with inputs.recording() as stamps:
        generated = cached(request, project, make)
    files = [_files(each, folder) for each in generated]
    read = {Path(name).resolve() for name, stamp in stamps.items() if stamp}
    for each, contents in zip(generated, files, strict=True):
        if each.lacks_tool and strict:
            raise MissingToolError(
                f"{each.shader.target} cannot be validated: {each.not_validated}"
            )
        for path in contents:
            if path.resolve() in read:
                raise UsageError(f"{display(path)} is a source; choose another output folder")
    built = []
    for each, contents in zip(generated, files, strict=True):
        stale = {p: old for p, new in contents.items() if (old := _read(p, new)) != new}
        for path in () if check else stale:
            new = contents[path]
            write_bytes(path, new.encode() if isinstance(new, str) else new)
        difference = "".join(_difference(p, old, contents[p]) for p, old in stale.items() if check)
        built.append(BuiltShader(each.shader, next(iter(contents)), each.not_validated, difference))
    return built


def _files(generated: Generated, folder: Path) -> dict[Path, str | bytes]:
    shader = generated.shader
    folder /= shader.target
    return {
        folder / shader.file_name: shader.binary or shader.code,
        folder / f"{shader.reflection['name']}.json": generated.reflection_text,
    }


def _read(path: Path, like: str | bytes) -> str | bytes | None:
    try:
        if isinstance(like, bytes):
            return path.read_bytes()
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return None


def _difference(path: Path, old: str | bytes | None, new: str | bytes) -> str:
    import difflib

    if not (isinstance(old, str) and isinstance(new, str)):
        return f"{display(path)} {'is missing' if old is None else 'differs'}\n"
    before, after = (text.splitlines(keepends=True) for text in (old, new))
    return "".join(difflib.unified_diff(before, after, display(path), "generated now"))
