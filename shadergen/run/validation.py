"""Check generated shaders with each target's own validator."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from shadergen.run import runtimes
from shadergen.run.batches import Outcomes, attempt_on_all_cores, in_parallel_groups
from shadergen.run.draws import Submission
from shadergen.support.errors import NotExecutedError, RunError
from shadergen.support.spirv import from_hlsl
from shadergen.support.stages import stage_of
from shadergen.support.tools import GLSLANG, SPIRV_VAL

# The validators that `test` has to call. Every other one is the first step of running a shader.
APART_FROM_RUNNING = ("glslang", "spirv-val")


def _glslang(shader: Submission) -> None:
    """Link the shader, since only that finds recursion, missing definitions and odd varyings."""
    stage = stage_of(shader.reflection)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"shader.{each.glslang_name}") for each in stage.parts or [stage]]
        for file, content in zip(files, _contents(shader), strict=True):
            file.write_bytes(content)
        try:
            GLSLANG.run("-l", *map(str, files), timeout=shader.timeout)
        except RunError as error:
            raise RunError(str(error).replace(folder + os.sep, "")) from None


def _hlsl(shader: Submission) -> None:
    stage = stage_of(shader.reflection)
    for each in stage.parts or [stage]:
        from_hlsl(str(shader.code), shader.reflection, each)


def _spirv(shader: Submission) -> None:
    for content in _contents(shader):
        SPIRV_VAL.run("--target-env", "vulkan1.0", "-", given=content)


def _nothing(_: Submission) -> None:
    raise NotExecutedError("made by spirv-cross; not executed")


def _contents(shader: Submission) -> list[bytes]:
    """Return the bytes of each of its files, the vertex shader's first."""
    codes = [shader.vertex_code, shader.code] if shader.vertex_code else [shader.code]
    return [code.encode() if isinstance(code, str) else code for code in codes]


_VALIDATORS: dict[str, Callable[[Submission], object]] = {
    "glslang": _glslang,
    "glslang-hlsl": _hlsl,
    "spirv-val": _spirv,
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
