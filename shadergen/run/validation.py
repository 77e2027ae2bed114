"""Check generated shaders with each target's own validator."""

from collections.abc import Callable, Sequence

from shadergen.emit import bridge
from shadergen.errors import NotExecutedError
from shadergen.run import runtimes
from shadergen.run.batches import Outcomes, attempt_each, in_parallel_groups
from shadergen.shader import Shader
from shadergen.targets import TARGETS
from shadergen.tools import GLSLANG, SPIRV_VAL


def validate(shaders: Sequence[Shader], timeout: float) -> Outcomes:
    def glslang(shader: Shader) -> None:
        stage = "comp" if shader.reflection["stage"] == "compute" else "frag"
        # Only linking finds recursion and missing definitions.
        GLSLANG.run("-l", "--stdin", "-S", stage, given=_whole(shader).encode(), timeout=timeout)

    def nothing(_: Shader) -> None:
        raise NotExecutedError("made by spirv-cross; not executed")

    validators: dict[str, Callable[[Shader], object]] = {
        "glslang": glslang,
        "glslang-hlsl": lambda s: bridge.from_hlsl(_whole(s), s.reflection),
        "spirv-val": lambda s: SPIRV_VAL.run("--target-env", "vulkan1.0", "-", given=s.content),
        "naga": lambda s: runtimes.webgpu().worker.call("validate", _whole(s), timeout=timeout),
        "": nothing,
    }

    def check(validator: str, group: list[Shader]) -> Outcomes:
        if validator == "godot":
            return runtimes.godot().validate([_whole(shader) for shader in group], timeout)
        return attempt_each(validators[validator], group)

    return in_parallel_groups(shaders, lambda shader: TARGETS[shader.target].validator, check)


def _whole(shader: Shader) -> str:
    is_library = shader.reflection["stage"] == "library"
    return TARGETS[shader.target].library_host.format(shader.code) if is_library else shader.code
