"""Compile sources for targets, and validate the results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shadergen.compile.cache import Generated
from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target, target_names
from shadergen.ir.program import Program
from shadergen.jobs.built_files import with_provenance
from shadergen.jobs.kinds import able_targets, unnamed_targets, warn_of_left_out
from shadergen.jobs.loading import bind_settings, load_all, tell_of_media
from shadergen.jobs.request import Request
from shadergen.project.model import Project
from shadergen.run.batches import Begin, Outcomes
from shadergen.run.draws import Submission
from shadergen.run.validation import validate
from shadergen.support.errors import NotExecutedError, RunError, ShadergenError, UsageError
from shadergen.support.paths import display, is_native
from shadergen.support.reflection import to_json
from shadergen.support.sizes import parse_size
from shadergen.support.stages import NATIVE, stage_of


def as_built(name: str, project: Project) -> Target:
    """Return the target as `build` uses it, with the user's wrapper if there is one."""
    wrapper = project.wrappers.get(name)
    return replace(find_target(name), own_wrapper=wrapper.template if wrapper else None)


def compile_all(request: Request, dump: Path | None = None) -> Iterator[tuple[Path, Shader]]:
    """Yield each source's shader for each target, as soon as it is compiled."""
    project = request.project
    programs = load_all(request, skips=lambda path: is_native(path) and not request.sources)
    for program, names in [(each, targets_of(each, request)) for each in programs]:
        defaults, textures, fields, arrays = bind_settings(program, request)
        for name in (*textures, *fields):
            raise UsageError(f"'{name}' is a sampler, and a shader cannot carry a default image")
        for name in arrays:
            raise UsageError(f"'{name}' takes an array, which a shader cannot carry as a default")
        for name in defaults.keys() - program.parameters.keys():
            raise UsageError(f"{program.name} has no uniform '{name}' to carry a default")
        tell_of_media(program, (), may_lack=True)
        size = None if request.size is None else parse_size(request.size, program.dimensions)
        settings: dict[str, Any] = {"format": request.format, "size": size, "defaults": defaults}
        for target in (as_built(name, project) for name in names):
            if dump:
                from shadergen.compile.dumps import dumping

                settings["observe"] = dumping(dump / target.name / program.name)
            yield program.path, compile_program(program, target, **settings)


def targets_of(program: Program, request: Request) -> list[str]:
    """Return the targets to compile for. One that lacks the stage is kept to raise the error."""
    if program.content.stage is NATIVE:
        raise UsageError(
            f"{display(program.path)} is a {program.content.noun}, which runs as it is, so there "
            "is nothing to build; use render or test"
        )
    names = target_names(request.targets or request.project.targets)
    able = (able_targets if request.targets else unnamed_targets)(program, names)
    if request.sources and (request.targets or not able):
        return names
    if able != names and (request.targets or not able):
        warn_of_left_out(program, [name for name in names if name not in able])
    return able


def validate_shaders(shaders: Sequence[Shader], timeout: float) -> Outcomes:
    """Return each shader's first error, or that of one of its render passes, or None."""
    groups = [(shader, *shader.passes) for shader in shaders]
    outcomes = iter(validate([submission(each, timeout) for group in groups for each in group]))
    return [next(filter(None, [next(outcomes) for _ in group]), None) for group in groups]


def submission(shader: Shader, timeout: float) -> Submission:
    """Prepare a shader for its validator. A library is put inside a minimal shader."""
    target, is_library = find_target(shader.target), stage_of(shader.reflection).is_included
    code = target.library_host.format(shader.code) if is_library else shader.code
    vertex = (shader.vertex.binary or shader.vertex.code) if shader.vertex else None
    return Submission(target.validator, shader.binary or code, shader.reflection, timeout, vertex)


def _takes_wrapper(shader: Shader) -> bool:
    """False for a library, a program and a kernel."""
    has_own_main = not shader.reflection.keys().isdisjoint(("attributes", "buffers"))
    return not (has_own_main or stage_of(shader.reflection).is_included)


def compile_and_validate(request: Request, dump: Path | None, begin: Begin) -> list[Generated]:
    """Each shader is validated in the background while the next ones are compiled."""

    def check(shader: Shader) -> ShadergenError | None:
        wrapper = request.project.wrappers.get(shader.target)
        if wrapper and not wrapper.standalone and _takes_wrapper(shader):
            return NotExecutedError("its wrapper is not standalone")
        return validate_shaders([shader], request.timeout)[0]

    compiled = [(path, each, begin(check, each)) for path, each in compile_all(request, dump)]
    generated = []
    for source, shader, verdict in compiled:
        if isinstance(outcome := verdict.result(), RunError):
            raise RunError(f"{display(source)} for {shader.target}: {outcome}")
        lacks_tool = outcome is not None and not isinstance(outcome, NotExecutedError)
        filed = with_provenance(shader, source, request.project)
        generated.append(
            Generated(filed, to_json(filed.reflection), str(outcome or ""), lacks_tool)
        )
    return generated
