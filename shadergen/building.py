"""Generate shaders, validate them, and write or check the files."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from shadergen import limits
from shadergen.compiler import compile_program
from shadergen.emit.reflection import to_json
from shadergen.errors import MissingToolError, RunError, UsageError
from shadergen.files import PathLike, display, write_text
from shadergen.project import Project, find_project
from shadergen.run.runtimes import runtime
from shadergen.run.validation import validate
from shadergen.settings import Settings, bind, require_parameters
from shadergen.shader import Shader
from shadergen.sources import Options, load_all
from shadergen.targets import TARGETS, target_names
from shadergen.textures.sizes import SizeLike, parse_size


@dataclass(frozen=True)
class BuiltShader:
    shader: Shader
    path: Path
    # Why its validator could not run; empty if the shader has been validated.
    not_validated: str
    # With `check`: how the files on disk differ from what would be written.
    difference: str


def generate(
    source: PathLike,
    target: str,
    *,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    size: SizeLike | None = None,
    format: str | None = None,
    only: Sequence[str] = (),
) -> Shader:
    """Compile a source for one target, in memory and without validating it."""
    arguments = (parameters or {}, options or {}, include, size, format, only)
    return _generate([source], [target], find_project(), *arguments)[0][1]


def build(
    sources: Sequence[PathLike] = (),
    targets: Sequence[str] = (),
    output: PathLike | None = None,
    *,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    size: SizeLike | None = None,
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
    names = target_names(targets or project.targets)
    folder = Path(output) if output is not None else project.output or project.folder / "generated"
    if any(TARGETS[name].validator == "naga" for name in names):
        runtime("webgpu").start()
    arguments = (parameters or {}, options or {}, include, size, format, only)
    generated = _generate(sources, names, project, *arguments)
    outcomes = validate([shader for _, shader in generated], limits.RUN_SECONDS)
    files = [_files(shader, folder) for _, shader in generated]
    source_files = {source.resolve() for source, _ in generated}
    for (source, shader), outcome, texts in zip(generated, outcomes, files, strict=True):
        if isinstance(outcome, RunError):
            raise RunError(f"{display(source)} for {shader.target}: {outcome}")
        if outcome and strict:
            raise MissingToolError(f"{shader.target} cannot be validated: {outcome}")
        for path in texts:
            if path.resolve() in source_files:
                raise UsageError(f"{display(path)} is a source; choose another output folder")
    built = []
    for (_, shader), outcome, texts in zip(generated, outcomes, files, strict=True):
        stale = {path: old for path, text in texts.items() if (old := _read(path)) != text}
        for path in () if check else stale:
            write_text(path, texts[path])
        difference = "".join(_difference(p, old, texts[p]) for p, old in stale.items() if check)
        built.append(BuiltShader(shader, next(iter(texts)), str(outcome or ""), difference))
    return built


def _generate(
    sources: Sequence[PathLike],
    targets: Sequence[str],
    project: Project,
    parameters: Settings,
    options: Options,
    include: Sequence[PathLike],
    size: SizeLike | None,
    format_: str | None,
    only: Sequence[str],
) -> list[tuple[Path, Shader]]:
    programs = load_all(sources, project, options, include, only)
    require_parameters(parameters, programs)
    generated = []
    for program in programs:
        defaults, textures, fields = bind(program, parameters)
        for name in (*textures, *fields):
            raise UsageError(f"'{name}' is a sampler, and a shader cannot carry a default image")
        sides = None if size is None else parse_size(size, program.dimensions)
        for target in targets:
            shader = compile_program(program, target, format=format_, size=sides, defaults=defaults)
            generated.append((program.path, shader))
    return generated


def _files(shader: Shader, folder: Path) -> dict[Path, str]:
    folder /= shader.target
    return {
        folder / shader.file_name: shader.code,
        folder / f"{shader.reflection['name']}.json": to_json(shader.reflection),
    }


def _read(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return None


def _difference(path: Path, old: str | None, new: str) -> str:
    if old is None:
        return f"{display(path)} is missing\n"
    before, after = (text.splitlines(keepends=True) for text in (old, new))
    return "".join(difflib.unified_diff(before, after, display(path), "generated now"))
