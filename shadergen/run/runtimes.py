"""One interface to OpenGL, WebGPU, Godot and the twins' toolchains."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Protocol

from shadergen.run.batches import Outcomes, attempt_each
from shadergen.run.descriptors import compares_and_swaps
from shadergen.run.draws import Draw
from shadergen.run.drivers import is_software
from shadergen.support import limits
from shadergen.support.errors import MissingToolError, NotExecutedError, RunError
from shadergen.support.spirv import from_hlsl, to_spirv
from shadergen.support.stages import COMPUTE, stage_of
from shadergen.support.tools import GLSLANG
from shadergen.support.worker import Worker

if TYPE_CHECKING:
    from shadergen.run.godot import Godot

# Entered while this thread waits for a worker to draw. A server uses it to do other work meanwhile.
while_drawing: ContextVar[Callable[[Worker], AbstractContextManager[object]]] = ContextVar(
    "while_drawing", default=nullcontext
)


def _draw_in(worker: Worker, draw: Draw) -> None:
    with while_drawing.get()(worker):
        worker.call("run", draw, timeout=draw.timeout)


class Runtime(Protocol):
    def start(self) -> None:
        """Begin to get ready, without waiting."""

    def driver(self) -> str: ...

    def run(self, draws: Sequence[Draw]) -> Outcomes: ...


class _InWorker:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker

    def start(self) -> None:
        self.worker.start()

    def driver(self) -> str:
        return str(self.worker.call("driver", timeout=limits.RUN_SECONDS))

    def run(self, draws: Sequence[Draw]) -> Outcomes:
        return attempt_each(self._run, draws)

    def _run(self, draw: Draw) -> None:
        _draw_in(self.worker, draw)


class _OpenGL(_InWorker):
    def has_compute(self) -> bool:
        return bool(self.worker.call("has_compute", timeout=limits.RUN_SECONDS))

    def has_es(self) -> bool:
        return bool(self.worker.call("has_es", timeout=limits.RUN_SECONDS))

    def _run(self, draw: Draw) -> None:
        if not stage_of(draw.reflection).is_dispatched or self.has_compute():
            super()._run(draw)
            return
        if draw.dispatch:
            raise MissingToolError(f"{self.driver()} has no compute shaders")
        if draw.reflection["textures"]:
            raise MissingToolError("OpenGL has no compute here, and wgpu takes no GLSL samplers")
        binding = str(draw.reflection["uniform_buffer"]["binding"])
        # Gathers the loose uniforms in one std140 block.
        options = ("-R", "--set-default-uniform-block", "Params", "0", binding)
        spirv = b"" if draw.continues else to_spirv(str(draw.code), COMPUTE, *options)
        _draw_in(webgpu().worker, draw._replace(code=spirv))


class _WebGpu(_InWorker):
    def _run(self, draw: Draw) -> None:
        if not (draw.dispatch and isinstance(draw.code, bytes)):
            super()._run(draw)
        # naga 29, in wgpu 0.33, loses the result of OpAtomicCompareExchange when it reads SPIR-V.
        elif compares_and_swaps(draw.code):
            self._run_in_vulkan(draw, "SPIR-V with atomicCompSwap")
        else:
            try:
                super()._run(draw)
            except RunError as error:
                # It refuses more that is valid: a coherent image, or an atomic's result in a loop.
                if "CreateShaderModule" not in str(error):
                    raise
                self._run_in_vulkan(draw, "this kernel's SPIR-V")

    def _run_in_vulkan(self, draw: Draw, unread: str) -> None:
        if "Vulkan" not in self.driver():
            raise NotExecutedError(f"wgpu cannot read {unread}, so it needs Vulkan")
        _draw_in(_vulkan(), draw)


class _Hlsl(_WebGpu):
    """Compiles HLSL to SPIR-V with glslang, and runs that in wgpu's worker."""

    def driver(self) -> str:
        return f"as SPIR-V, {super().driver()}"

    def _run(self, draw: Draw) -> None:
        def compiled(draw: Draw) -> Draw:
            if parts := stage_of(draw.reflection).parts:
                vertex, fragment = (from_hlsl(str(draw.code), draw.reflection, p) for p in parts)
                return draw._replace(code=fragment, vertex_code=vertex)
            spirv = from_hlsl(str(draw.code), draw.reflection)
            return draw._replace(code=spirv, passes=tuple(map(compiled, draw.passes)))

        super()._run(draw if draw.continues else compiled(draw))


class _Absent:
    """Stands in for the runtime of MSL, which shadergen cannot run."""

    _fault = NotExecutedError("MSL is not executed: it needs Metal, which shadergen does not drive")

    def start(self) -> None:
        pass

    def driver(self) -> str:
        raise self._fault

    def run(self, draws: Sequence[Draw]) -> Outcomes:
        return [self._fault] * len(draws)


@cache
def opengl() -> _OpenGL:
    return _OpenGL(Worker("shadergen.run.opengl", "the shader in OpenGL"))


@cache
def webgpu() -> _InWorker:
    return _WebGpu(Worker("shadergen.run.webgpu", "the shader in wgpu"))


@cache
def _vulkan() -> Worker:
    return Worker("shadergen.run.vulkan_kernels", "the shader in Vulkan")


@cache
def godot(*, headless: bool = False) -> "Godot":
    from shadergen.run.godot import Godot

    return Godot(_has_gpu, headless=headless)


def _has_gpu() -> bool:
    try:
        return not is_software(opengl().driver())
    except (MissingToolError, RunError):
        return False


def runtime(name: str) -> Runtime:
    runtimes: dict[str, Callable[[], Runtime]] = {
        "opengl": opengl,
        "webgpu": webgpu,
        "godot": godot,
        "hlsl": lambda: _Hlsl(webgpu().worker),
        "": _Absent,
    }
    if name in runtimes:
        return runtimes[name]()
    from shadergen.run.twins import TOOLCHAINS

    return TOOLCHAINS[name]


def driver_for(name: str, feature: str) -> str:
    """Describe the driver that runs shaders which need this feature of the runtime.

    Raises MissingToolError if none does.
    """
    driver = runtime(name).driver()
    if feature == "es" and not opengl().has_es():
        raise MissingToolError(f"{driver} cannot run GLSL ES 3.00")
    if feature == "compute shaders" and not opengl().has_compute():
        GLSLANG.find()
        return f"only without samplers, derivatives and discard; as SPIR-V, {webgpu().driver()}"
    return driver
