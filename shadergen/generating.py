"""Compile sources for targets, and validate the results."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shadergen import limits
from shadergen.build_cache import BuildRequest, Generated
from shadergen.compiler import compile_program
from shadergen.emit.reflection import to_json
from shadergen.errors import NotExecutedError, RunError, UsageError
from shadergen.files import PathLike, display
from shadergen.project import Project, find_project
from shadergen.run import runtimes
from shadergen.run.validation import validate
from shadergen.settings import Settings, bind, require_parameters
from shadergen.shader import Shader
from shadergen.sources import Options, load_all
from shadergen.targets import TARGETS, target_names
from shadergen.textures.sizes import SizeLike, parse_size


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
    settings = (parameters or {}, options or {}, include, size, format, only)
    return compile_all(BuildRequest([source], [target], *settings), find_project())[0][1]


def compile_all(request: BuildRequest, project: Project) -> list[tuple[Path, Shader]]:
    targets = [
        replace(TARGETS[name], own_frame=frame.template if frame else None)
        for name in target_names(request.targets)
        for frame in [project.frames.get(name)]
    ]
    programs = load_all(request.sources, project, request.options, request.include, request.only)
    require_parameters(request.parameters, programs)
    generated = []
    for program in programs:
        defaults, textures, fields = bind(program, request.parameters)
        for name in (*textures, *fields):
            raise UsageError(f"'{name}' is a sampler, and a shader cannot carry a default image")
        size = None if request.size is None else parse_size(request.size, program.dimensions)
        for target in targets:
            shader = compile_program(
                program, target, format=request.format, size=size, defaults=defaults
            )
            generated.append((program.path, shader))
    return generated


def compile_and_validate(request: BuildRequest, project: Project) -> list[Generated]:
    if any(TARGETS[name].validator == "godot" for name in target_names(request.targets)):
        runtimes.godot().start(to_validate=True)
    compiled = compile_all(request, project)

    def is_engines_own(shader: Shader) -> bool:
        frame = project.frames.get(shader.target)
        return bool(frame and not frame.standalone and shader.reflection["stage"] != "library")

    checked = [shader for _, shader in compiled if not is_engines_own(shader)]
    outcomes = iter(validate(checked, limits.RUN_SECONDS))
    generated = []
    for source, shader in compiled:
        skipped = NotExecutedError("its frame is not standalone")
        outcome = skipped if is_engines_own(shader) else next(outcomes)
        if isinstance(outcome, RunError):
            raise RunError(f"{display(source)} for {shader.target}: {outcome}")
        lacks_tool = outcome is not None and not isinstance(outcome, NotExecutedError)
        reflection = to_json(shader.reflection)
        generated.append(Generated(shader, reflection, str(outcome or ""), lacks_tool))
    return generated
