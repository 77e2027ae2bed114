"""The class of job that runs each kind of content, and the targets that can take it."""

from collections.abc import Iterable, Mapping, Sequence

from shadergen.compile.lowering import has_stage
from shadergen.compile.targets import DEFAULT_TARGETS, find_target
from shadergen.ir.program import Program
from shadergen.jobs.godot_shaders import GodotShaderJob
from shadergen.jobs.job import Job
from shadergen.jobs.kernels import KernelJob
from shadergen.jobs.programs import ProgramJob
from shadergen.support import contents
from shadergen.support.contents import Content
from shadergen.support.errors import UsageError, warn
from shadergen.support.paths import display

JOBS: dict[Content, type[Job]] = {
    contents.PICTURE: Job,
    contents.FIELD: Job,
    contents.MESH: ProgramJob,
    contents.OUTPUTS: ProgramJob,
    contents.KERNEL: KernelJob,
    contents.GODOT_SHADER: GodotShaderJob,
}
# The settings of a request that only some jobs take.
SPECIAL_SETTINGS = tuple(dict.fromkeys(name for kind in JOBS.values() for name in kind.takes))


def require_taken(programs: Sequence[Program], settings: Mapping[str, object]) -> None:
    """Refuse a special setting that applies to none of the programs."""
    for name in (name for name in SPECIAL_SETTINGS if settings[name] is not None):
        if not any(name in JOBS[each.content].takes for each in programs):
            nouns = dict.fromkeys(f"a {c.noun}" for c, kind in JOBS.items() if name in kind.takes)
            first = programs[0]
            found = "there is none" if programs[1:] else f"{first.name} is a {first.content.noun}"
            raise UsageError(f"'{name}' is for {' or '.join(nouns)}, and {found}")


def able_targets(program: Program, names: Iterable[str]) -> list[str]:
    """Leave out the targets that lack the stage which the source is written for."""
    return [n for n in names if not program.content.stage or has_stage(program, find_target(n))]


def usual_target(program: Program) -> str:
    """Return the target that runs a source if the user names none."""
    return able_targets(program, DEFAULT_TARGETS)[0]


def warn_of_left_out(program: Program, targets: Sequence[str]) -> None:
    lack = "cannot take one" if program.content.is_upright else "there is no compute stage"
    warn(
        f"{display(program.path)} is a {program.content.noun}, so it is left out of "
        f"{', '.join(targets)}, {'which' if program.content.is_upright else 'where'} {lack}"
    )


def unnamed_targets(program: Program, names: Iterable[str]) -> list[str]:
    """Return the targets to use if the user has named none.

    An engine that draws only colours is left out for several outputs, or a project with one such
    program could not use that engine at all.
    """
    able, content = able_targets(program, names), program.content
    exact = [
        n for n in able if not content.is_named or find_target(n).suited_to(content).exact_floats
    ]
    for name in (name for name in able if exact and name not in exact):
        warn(f"{display(program.path)} has several outputs or integers, so {name} is left out")
    return exact or able
