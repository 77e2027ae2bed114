"""Write generated shaders to their files, or check the files against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from shadergen.compile.cache import Generated, cached
from shadergen.compile.shader import Shader
from shadergen.compile.targets import target_names
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.project.finding import find_project
from shadergen.support import reads
from shadergen.support.errors import MissingToolError, UsageError
from shadergen.support.files import write_bytes
from shadergen.support.paths import PathLike, display
from shadergen.support.sizes import SizeLike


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
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    size: SizeLike | None = None,
    format: str | None = None,
    only: Sequence[str] = (),
    check: bool = False,
    strict: bool = False,
    dump: PathLike | None = None,
) -> list[BuiltShader]:
    """Write `output/TARGET/NAME.ext` and `NAME.json`; nothing at all if any shader is faulty.

    `parameters`, `size` and `format` become the generated shaders' defaults. With `check`, only
    compare with the files that are there. With `strict`, a missing validator is an error. With
    `dump`, also write the program after each pass, as `dump/TARGET/NAME/NN-pass.txt`.
    """
    project = find_project()
    folder = Path(output) if output is not None else project.output or project.folder / "generated"
    request = make_request(
        project,
        sources=project.choose_sources(sources),
        targets=target_names(targets or project.targets),
        parameters=parameters and dict(parameters),
        options=options and dict(options),
        include=include,
        size=size,
        format=format,
        only=only,
    )

    def make() -> list[Generated]:
        from shadergen.run.runtimes import webgpu

        # wgpu is slower than all else together, so it starts before the compiler is imported.
        if "wgsl" in request.targets:
            webgpu().start()
        from shadergen.jobs.generating import compile_and_validate

        return compile_and_validate(request, None if dump is None else Path(dump))

    with reads.recording() as stamps:
        generated = cached(vars(request), make) if dump is None else make()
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
