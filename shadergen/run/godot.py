"""Validate and run shaders in real Godot 4, which stays running for the next one."""

import atexit
import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from shadergen.run.batches import Outcomes, attempt_each
from shadergen.run.draws import Draw, Submission
from shadergen.run.godot_kernels import KERNEL_RENDERER, importer, kernel_request
from shadergen.run.godot_own_shaders import own_shader_request, rejection
from shadergen.run.godot_process import COMPATIBILITY, Connection, launch, read_until
from shadergen.run.godot_requests import Request, picture_request
from shadergen.run.godot_wiring import script
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.paths import TARGETS
from shadergen.support.stages import COMPUTE, NATIVE, stage_of

_START_SECONDS = 60
_SCRIPTS = (
    *(f"godot/{name}.gd" for name in ("runner", "inputs", "scenes", "kernels")),
    "drops/godot/shadergen_kernel.gd",
)
# TIME is what the runner makes it, and never starts again.
_SETTINGS = "config_version=5\n[rendering]\nlimits/time/time_rollover_secs=1e12\n"


class _Process:
    """Godot with one renderer. A crash or a hang fails one request, and the next starts it anew."""

    def __init__(self, has_gpu: Callable[[], bool], renderer: str, *, headless: bool) -> None:
        self._has_gpu, self._renderer, self._headless = has_gpu, renderer, headless
        self._resources = ExitStack()
        self._running: tuple[Path, Connection] | None = None
        self._driver = ""
        self._lock = threading.RLock()

    def connect(self) -> tuple[Path, Connection]:
        """Launch Godot unless it is running. Return its project folder and its connection."""
        with self._lock:
            if self._running is None:
                with ExitStack() as stack:
                    project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                    (project / "project.godot").write_text(_SETTINGS, encoding="utf-8")
                    for name in _SCRIPTS:
                        shutil.copyfile(TARGETS / name, project / Path(name).name)
                    if not self._headless:
                        (project / "shadergen_passes.gd").write_text(script("passes"), "utf-8")
                    godot = launch(
                        project,
                        "runner.gd",
                        headless=self._headless,
                        renderer=self._renderer,
                        has_gpu=self._has_gpu,
                    )
                    self._running = project, stack.enter_context(godot)
                    self._resources = stack.pop_all()
            return self._running

    def stop(self) -> None:
        self._running, self._driver = None, ""
        self._resources.close()

    def driver(self) -> str:
        if known := self._driver:  # without waiting for the lock, which a request holds
            return known
        with self._lock:
            if not self._driver:
                try:
                    lines = read_until("@driver", self.connect()[1].read_line, _START_SECONDS)
                    _, renderer, driver = lines[-1].split(" ", 2)
                    # Without Vulkan, Godot falls back on OpenGL.
                    if renderer != self._renderer and not self._headless:
                        raise RunError("there is no Vulkan driver")
                except RunError as error:
                    self.stop()
                    how = f" with the {self._renderer} renderer" * (self._renderer != COMPATIBILITY)
                    raise MissingToolError(f"Godot 4 does not start{how} ({error})") from None
                self._driver = driver
            return self._driver

    def ask(self, describe: Callable[[Path], Request], timeout: float) -> list[str]:
        """Send the request that `describe` makes in the project, and return what Godot printed."""
        with self._lock:
            self.driver()
            project, godot = self.connect()
            (project / "request.json").write_text(json.dumps(describe(project)), encoding="utf-8")
            try:
                godot.write_line("next")
                return read_until("@end", godot.read_line, timeout)
            except BaseException as error:
                self.stop()
                raise RunError(f"Godot {error}") if isinstance(error, RunError) else error from None


class Godot:
    """Sends each request to a Godot that has the renderer for it."""

    def __init__(self, has_gpu: Callable[[], bool], *, headless: bool) -> None:
        self._has_gpu, self._headless = has_gpu, headless
        self._processes: dict[str, _Process] = {}
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def _process(self, renderer: str = COMPATIBILITY) -> _Process:
        unstarted = _Process(self._has_gpu, renderer, headless=self._headless)
        return self._processes.setdefault(renderer, unstarted)

    def start(self) -> None:
        with suppress(MissingToolError):  # the first request will report it
            self._process().connect()

    def stop(self) -> None:
        for process in list(self._processes.values()):
            process.stop()

    def driver(self) -> str:
        return self._process().driver()

    def run(self, requests: Sequence[Draw | Submission]) -> Outcomes:
        requests = list(map(_with_kernel_text, requests))
        missing: dict[str, MissingToolError] = {}
        kernels = [str(each.code) for each in requests if _is_kernel(each)]

        def attempt(request: Draw | Submission) -> None:
            if (renderer := self._renderer_for(request)) in missing:
                raise missing[renderer]
            try:
                if _is_kernel(request):
                    self._process(renderer).connect()  # so that it starts during the import
                    importer().take(kernels)
                self._ask(self._process(renderer), request)
            except MissingToolError as error:
                raise missing.setdefault(renderer, error) from None

        with self._lock:
            return attempt_each(attempt, requests)

    def _renderer_for(self, request: Draw | Submission) -> str:
        usual = KERNEL_RENDERER if _is_kernel(request) else COMPATIBILITY
        return COMPATIBILITY if self._headless else str(request.reflection.get("renderer", usual))

    def _ask(self, process: _Process, request: Draw | Submission) -> None:
        reflection = request.reflection
        is_own = "stage" in reflection and stage_of(reflection) is NATIVE
        if _is_kernel(request):
            lines = process.ask(lambda folder: kernel_request(request, folder), request.timeout)
        elif isinstance(request, Submission):
            check = {"kind": "check", "code": request.code, "load": reflection.get("load")}
            lines = process.ask(lambda _: check, request.timeout)
        elif is_own:
            lines = process.ask(lambda folder: own_shader_request(request, folder), request.timeout)
        elif request.geometry:
            from shadergen.run.godot_programs import join_channels, program_request

            lines = process.ask(lambda folder: program_request(request, folder), request.timeout)
            join_channels(request)
        else:
            lines = process.ask(lambda folder: picture_request(request, folder), request.timeout)
        # Godot carries on, and draws white, after a shader error.
        if faults := [line for line in lines if "ERROR:" in line]:
            if is_own:
                raise rejection(lines, reflection)
            raise RunError(f"Godot rejected the shader: {faults[0]}")


def _with_kernel_text(request: Draw | Submission) -> Draw | Submission:
    """A kernel's file cannot be loaded like a drop's others, but has to be imported."""
    if not (file := request.reflection.get("load", "")).endswith(".glsl"):
        return request
    return request._replace(code=Path(file).read_text("utf-8"), reflection={"stage": COMPUTE.name})


def _is_kernel(request: Draw | Submission) -> bool:
    return "stage" in request.reflection and stage_of(request.reflection).is_dispatched
