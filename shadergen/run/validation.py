"""Check generated shaders with each target's own validator."""

from collections.abc import Sequence

from shadergen.compiler import Shader
from shadergen.run import glslang, runtimes
from shadergen.run.batches import Outcomes, attempt_each, in_parallel_groups
from shadergen.targets import TARGETS


def validate(shaders: Sequence[Shader], timeout: float) -> Outcomes:
    def check(validator: str, group: list[Shader]) -> Outcomes:
        if validator == "godot":
            return runtimes.godot().validate([_whole(shader) for shader in group], timeout)
        if validator == "naga":
            call = runtimes.webgpu().worker.call
            return attempt_each(lambda s: call("validate", _whole(s), timeout=timeout), group)
        return attempt_each(lambda s: glslang.validate(_whole(s), _stage(s), timeout), group)

    return in_parallel_groups(shaders, lambda shader: TARGETS[shader.target].validator, check)


def _stage(shader: Shader) -> str:
    return "compute" if shader.reflection["stage"] == "compute" else "fragment"


def _whole(shader: Shader) -> str:
    is_library = shader.reflection["stage"] == "library"
    return TARGETS[shader.target].library_host.format(shader.code) if is_library else shader.code
