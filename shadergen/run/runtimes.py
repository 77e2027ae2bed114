"""One interface to OpenGL, WebGPU and Godot."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

from shadergen import limits
from shadergen.errors import MissingToolError
from shadergen.run.batches import Outcomes, attempt_each
from shadergen.run.draws import Draw
from shadergen.worker import Worker

if TYPE_CHECKING:
    from shadergen.run.godot import Godot


class Runtime(Protocol):
    def start(self) -> None:
        """Begin to get ready, without waiting."""

    def driver(self) -> str: ...

    def run(self, draws: Sequence[Draw], timeout: float) -> Outcomes: ...


class _InWorker:
    def __init__(self, module: str, description: str) -> None:
        self.worker = Worker(f"shadergen.run.{module}", description)

    def start(self) -> None:
        self.worker.start()

    def driver(self) -> str:
        return str(self.worker.call("driver", timeout=limits.RUN_SECONDS))

    def run(self, draws: Sequence[Draw], timeout: float) -> Outcomes:
        return attempt_each(lambda draw: self._run(draw, timeout), draws)

    def _run(self, draw: Draw, timeout: float) -> None:
        self.worker.call("run", draw, timeout=timeout)


class _OpenGL(_InWorker):
    def has_compute(self) -> bool:
        return bool(self.worker.call("has_compute", timeout=limits.RUN_SECONDS))

    def _run(self, draw: Draw, timeout: float) -> None:
        if draw.reflection["stage"] != "compute" or self.has_compute():
            super()._run(draw, timeout)
            return
        if draw.reflection["textures"]:
            raise MissingToolError("OpenGL has no compute here, and wgpu takes no GLSL samplers")
        from shadergen.run import glslang

        binding = draw.reflection["uniform_buffer"]["binding"]
        spirv = glslang.to_spirv(draw.code, binding, timeout)
        webgpu().worker.call("run", draw, spirv, timeout=timeout)


@cache
def opengl() -> _OpenGL:
    return _OpenGL("opengl", "the shader in OpenGL")


@cache
def webgpu() -> _InWorker:
    return _InWorker("webgpu", "the shader in wgpu")


@cache
def godot() -> "Godot":
    from shadergen.run.godot import Godot

    return Godot()


def runtime(name: str) -> Runtime:
    runtimes: dict[str, Callable[[], Runtime]] = {
        "opengl": opengl,
        "webgpu": webgpu,
        "godot": godot,
    }
    return runtimes[name]()
