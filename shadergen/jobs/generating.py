"""Compile sources for targets, and validate the results."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shadergen.compile.cache import Generated
from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target, target_names
from shadergen.jobs.baked_textures import tell_of_media
from shadergen.jobs.built_files import with_provenance
from shadergen.jobs.loading import bind_settings, load_all
from shadergen.jobs.request import Request
from shadergen.project.model import Project
from shadergen.run import runtimes
from shadergen.run.batches import Outcomes
from shadergen.run.draws import Submission
from shadergen.run.validation import validate
from shadergen.support.errors import NotExecutedError, RunError, UsageError
from shadergen.support.paths import display
from shadergen.support.reflection import to_json
from shadergen.support.sizes import parse_size


def as_built(name: str, project: Project) -> Target:
    """The target, with the user's wrapper if there is one."""
    wrapper = project.wrappers.get(name)
    return replace(find_target(name), own_wrapper=wrapper.template if wrapper else None)


def compile_all(request: Request, dump: Path | None = None) -> list[tuple[Path, Shader]]:
    targets = [as_built(name, request.project) for name in target_names(request.targets)]
    generated = []
    for program in load_all(request):
        defaults, textures, fields = bind_settings(program, request)
        for name in (*textures, *fields):
            raise UsageError(f"'{name}' is a sampler, and a shader cannot carry a default image")
        tell_of_media(program, (), may_lack=True)
        size = None if request.size is None else parse_size(request.size, program.dimensions)
        for target in targets:
            observe = None
            if dump:
                from shadergen.compile.dumps import dumping

                observe = dumping(dump / target.name / program.name)
            shader = compile_program(
                program,
                target,
                format=request.format,
                size=size,
                defaults=defaults,
                observe=observe,
            )
            generated.append((program.path, shader))
    return generated


def validate_shaders(shaders: Sequence[Shader], timeout: float) -> Outcomes:
    """For each, the first fault of it or of its passes."""
    groups = [(shader, *shader.passes) for shader in shaders]
    outcomes = iter(validate([submission(each, timeout) for group in groups for each in group]))
    return [next(filter(None, [next(outcomes) for _ in group]), None) for group in groups]


def submission(shader: Shader, timeout: float) -> Submission:
    """A library is validated inside the smallest shader that could include it."""
    target, is_library = find_target(shader.target), shader.reflection["stage"] == "library"
    code = target.library_host.format(shader.code) if is_library else shader.code
    return Submission(target.validator, shader.binary or code, shader.reflection, timeout)


def compile_and_validate(request: Request, dump: Path | None = None) -> list[Generated]:
    if any(find_target(name).validator == "godot" for name in target_names(request.targets)):
        runtimes.godot().start(to_validate=True)
    compiled = compile_all(request, dump)

    def is_engines_own(shader: Shader) -> bool:
        wrapper = request.project.wrappers.get(shader.target)
        return bool(wrapper and not wrapper.standalone and shader.reflection["stage"] != "library")

    checked = [shader for _, shader in compiled if not is_engines_own(shader)]
    outcomes = iter(validate_shaders(checked, request.timeout))
    generated = []
    for source, shader in compiled:
        skipped = NotExecutedError("its wrapper is not standalone")
        outcome = skipped if is_engines_own(shader) else next(outcomes)
        if isinstance(outcome, RunError):
            raise RunError(f"{display(source)} for {shader.target}: {outcome}")
        lacks_tool = outcome is not None and not isinstance(outcome, NotExecutedError)
        filed = with_provenance(shader, source, request.project)
        generated.append(
            Generated(filed, to_json(filed.reflection), str(outcome or ""), lacks_tool)
        )
    return generated
