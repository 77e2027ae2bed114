"""Check generated shaders with each target's own validator."""

import os
from collections.abc import Callable, Sequence
from itertools import cycle

from shadergen.run import runtimes
from shadergen.run.batches import Outcomes, attempt_each, in_parallel_groups
from shadergen.run.draws import Submission
from shadergen.support.errors import NotExecutedError
from shadergen.support.spirv import from_hlsl
from shadergen.support.tools import GLSLANG, SPIRV_VAL

# The others are a runtime's own first step, so running a shader validates it.
APART_FROM_RUNNING = ("glslang", "spirv-val")


def _glslang(shader: Submission) -> None:
    stage = "comp" if shader.reflection["stage"] == "compute" else "frag"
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


def validate(shaders: Sequence[Submission]) -> Outcomes:
    """Validators work side by side, and one that is a program of its own on every core."""
    lanes = cycle(range(os.cpu_count() or 1))

    def lane(shader: Submission) -> str:
        return shader.validator + (
            str(next(lanes)) if shader.validator in APART_FROM_RUNNING else ""
        )

    def check(_: str, group: list[Submission]) -> Outcomes:
        if group[0].validator == "godot":
            return runtimes.godot().validate(group)
        if group[0].validator in _VALIDATORS:
            return attempt_each(_VALIDATORS[group[0].validator], group)
        from shadergen.run.twins import TOOLCHAINS

        return attempt_each(TOOLCHAINS[group[0].validator].validate, group)

    return in_parallel_groups(shaders, lane, check)
