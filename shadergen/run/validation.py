"""Check generated shaders with each target's own validator."""

from collections.abc import Callable, Sequence

from shadergen.run import runtimes
from shadergen.run.batches import Outcomes, attempt_on_all_cores, in_parallel_groups
from shadergen.run.draws import Submission
from shadergen.support.errors import NotExecutedError
from shadergen.support.spirv import from_hlsl
from shadergen.support.stages import stage_of
from shadergen.support.tools import GLSLANG, SPIRV_VAL

# The validators that `test` has to call. Every other one is the first step of running a shader.
APART_FROM_RUNNING = ("glslang", "spirv-val")


def _glslang(shader: Submission) -> None:
    stage = stage_of(shader.reflection).glslang_name
    # Only linking finds recursion and missing definitions.
    GLSLANG.run("-l", "--stdin", "-S", stage, given=_bytes(shader), timeout=shader.timeout)


def _nothing(_: Submission) -> None:
    raise NotExecutedError("made by spirv-cross; not executed")


def _bytes(shader: Submission) -> bytes:
    return shader.code.encode() if isinstance(shader.code, str) else shader.code


_VALIDATORS: dict[str, Callable[[Submission], object]] = {
    "glslang": _glslang,
    "glslang-hlsl": lambda s: from_hlsl(str(s.code), s.reflection),
    "spirv-val": lambda s: SPIRV_VAL.run("--target-env", "vulkan1.0", "-", given=_bytes(s)),
    "naga": lambda s: runtimes.webgpu().worker.call("validate", s.code, timeout=s.timeout),
    "": _nothing,
}


def start_validator(name: str) -> None:
    """Launch a validator that stays running, so that it is ready when the first shader is."""
    if name == "naga":
        runtimes.webgpu().start()
    elif name == "godot":
        runtimes.godot(headless=True).start()


def validate(shaders: Sequence[Submission]) -> Outcomes:
    def check(name: str, group: list[Submission]) -> Outcomes:
        if name == "godot":
            return runtimes.godot(headless=True).run(group)
        if name in _VALIDATORS:
            return attempt_on_all_cores(_VALIDATORS[name], group)
        from shadergen.run.twins import TOOLCHAINS

        return attempt_on_all_cores(TOOLCHAINS[name].validate, group)

    return in_parallel_groups(shaders, [shader.validator for shader in shaders], check)
