"""Write generated shaders to their files, or check the files against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from shadergen.compile.cache import Generated, cached
from shadergen.compile.shader import Shader
from shadergen.compile.targets import EARLY_VALIDATORS, TARGET_NAMES, target_names
from shadergen.jobs.built_files import differs_only_by_tools, is_ours, orphans, read_built
from shadergen.jobs.request import Options, Request, Settings, make_request
from shadergen.project.depfile import is_depfile_or_none, plan_depfile
from shadergen.project.file import find_project
from shadergen.project.outputs import not_ours, require_harmless, require_within
from shadergen.support import reads
from shadergen.support.errors import MissingToolError, UsageError, warn
from shadergen.support.files import write_bytes
from shadergen.support.paths import PathLike, display
from shadergen.support.sizes import SizeLike


@dataclass(frozen=True)
class BuiltShader:
    shader: Shader
    path: Path
    # The reason that its validator could not run, or empty if the shader is valid.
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
    force: bool = False,
    dump: PathLike | None = None,
    depfile: PathLike | None = None,
) -> list[BuiltShader]:
    """Write `output/TARGET/NAME.ext` and `NAME.json`, or nothing if any shader has an error.

    `parameters`, `size` and `format` become the generated shaders' defaults. With `check`, only
    compare with the files that are there. With `strict`, a missing validator is an error. With
    `dump`, also write the program after each transform, as `dump/TARGET/NAME/NN-transform.txt`.
    With `force`, replace files that shadergen did not write. With `depfile`, list all that was read
    in that file, and mark even unchanged outputs as new.

    A build of the whole project removes the outputs whose source is gone; `check` lists them.
    """
    if check and depfile is not None:
        raise UsageError("--check writes nothing, so it takes no --depfile")
    with reads.recording() as settings:
        project = find_project(granted=include)
    folder = Path(output) if output is not None else project.output or project.folder / "generated"
    project.choose_sources(sources)  # which refuses a wrong name before any validator starts
    chosen = target_names(targets or project.targets)
    request = make_request(
        locals(),
        sources=list(sources),
        targets=list(dict.fromkeys(targets)),
        parameters=parameters and dict(parameters),
        options=options and dict(options),
    )
    if dump is not None:
        require_harmless(Path(dump), project, {})

    make = partial(_generate, request, chosen, None if dump is None else Path(dump))
    with reads.recording() as inputs:
        generated = cached(vars(request), make) if dump is None else make()
    for shader, _, reason, lacks_tool in generated:
        if lacks_tool and strict:
            raise MissingToolError(f"{shader.target} cannot be validated: {reason}")
    files = [_files(each, folder) for each in generated]
    contents = {path: new for each in files for path, new in each.items()}
    for path in contents:
        require_harmless(path, project, inputs)
        if output is None:
            require_within(project.folder, path)
    if depfile is not None:
        require_harmless(depfile := Path(depfile), project, inputs | settings)
        if not (force or is_depfile_or_none(depfile)):
            raise not_ours(depfile)
        dependencies = plan_depfile(depfile, contents, inputs | settings)
    stale = {path: old for path, new in contents.items() if (old := read_built(path)) != new}
    folders = [] if sources else [folder / name for name in targets or TARGET_NAMES]
    gone = [path for each in folders for path in orphans(each, project, contents, inputs)]
    if not check:
        for path in stale:
            if not (force or stale[path] is None or is_ours(path, project)):
                raise not_ours(path)
        for path in stale:
            write_bytes(path, new.encode() if isinstance(new := contents[path], str) else new)
        for path in gone:
            path.unlink()
            warn(f"removed {display(path)}, which no source of the project makes")
        if depfile is not None:
            dependencies.write()
            for path in contents:  # or Make would build them again and again
                path.touch()
        stale, gone = {}, []
    built = []
    for each, (path, *others) in zip(generated, files, strict=True):
        listed = [p for p in (path, *others) if p in stale]
        is_current = not listed or differs_only_by_tools(each.shader, path)
        changes = [] if is_current else [_difference(p, stale[p], contents[p]) for p in listed]
        built.append(BuiltShader(each.shader, path, each.not_validated, "".join(changes)))
    for path in gone:
        shader = Shader(path.parent.name, "", {"file": path.name})
        built.append(BuiltShader(shader, path, "", "no source of the project makes it\n"))
    return built


def _generate(request: Request, targets: Sequence[str], dump: Path | None) -> list[Generated]:
    """Compile and validate. A build from the cache never gets here, and so skips these imports."""
    from shadergen.run.batches import in_background
    from shadergen.run.validation import start_validator

    with in_background() as begin:
        for name in EARLY_VALIDATORS.keys() & targets:
            begin(start_validator, EARLY_VALIDATORS[name])
        from shadergen.jobs.generating import compile_and_validate

        return compile_and_validate(request, dump, begin)


def _files(generated: Generated, folder: Path) -> dict[Path, str | bytes]:
    shader = generated.shader
    files = shader.files | {f"{shader.reflection['name']}.json": generated.reflection_text}
    return {folder / shader.target / name: content for name, content in files.items()}


def _difference(path: Path, old: str | bytes | None, new: str | bytes) -> str:
    import difflib

    if not (isinstance(old, str) and isinstance(new, str)):
        return f"{display(path)} {'is missing' if old is None else 'differs'}\n"
    before, after = (text.splitlines(keepends=True) for text in (old, new))
    return "".join(difflib.unified_diff(before, after, display(path), "generated now"))
