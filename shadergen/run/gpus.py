"""Get a shader's statistics from Mesa's compilers for four real GPUs. No GPU is needed."""

import os
from dataclasses import astuple, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.run.batches import attempt_on_all_cores
from shadergen.run.descriptors import bind_in_order
from shadergen.support import limits
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.paths import data_folder
from shadergen.support.tools import GLSLANG
from shadergen.support.worker import Worker


@dataclass(frozen=True)
class Cost:
    """One compiler's statistics for one shader. They are not timings: a loop counts once."""

    gpu: str
    instructions: int
    registers: int
    spills: int
    # How many invocations a core can run at once, in that GPU's own unit.
    occupancy: int

    @property
    def full_occupancy(self) -> int:
        return GPUS[self.gpu].full_occupancy


class Gpu(NamedTuple):
    driver: str
    # The library that imitates its kernel driver, and the variables that select this GPU.
    shim: str
    environment: dict[str, str]
    # The driver's names for the four numbers of a Cost.
    statistics: tuple[str, str, str, str]
    full_occupancy: int


GPUS = {
    "AMD RDNA3": Gpu(
        "radeon",
        "amdgpu",
        {"AMDGPU_GPU_ID": "navi31"},
        ("Instructions", "VGPRs", "Spilled VGPRs", "Subgroups per SIMD"),
        32,
    ),
    "Adreno 740": Gpu(
        "freedreno",
        "freedreno",
        {"FD_GPU_ID": "740"},
        ("Instruction Count", "Registers used", "STP Count", "Max Waves Per Core"),
        16,
    ),
    "Apple M1": Gpu("asahi", "asahi", {}, ("Instructions", "GPRs", "Spills", "Threads"), 1024),
    "NVIDIA Ampere": Gpu(
        "nouveau",
        "nouveau",
        {"NOUVEAU_CHIPSET": "172"},
        ("Instruction count", "Number of GPRs", "Spills to memory", "Max warps/SM"),
        48,
    ),
}


def _home() -> Path:
    return Path(os.environ.get("SHADERGEN_GPU_COMPILERS") or data_folder() / "gpu-compilers")


@cache
def _compiler(name: str, home: Path) -> Worker:
    """Return a GPU's worker. It runs on the drivers' own loader, as they need a newer libc."""
    gpu = GPUS[name]
    patterns = (
        "lib/*/ld-linux*.so.*",
        f"lib/*/lib{gpu.shim}_noop_drm_shim.so",
        f"share/vulkan/icd.d/{gpu.driver}_icd*.json",
    )
    found = [next(home.absolute().glob(f"root/usr/{pattern}"), None) for pattern in patterns]
    loader, shim, manifest = found
    if not (loader and shim and manifest):
        raise MissingToolError(f"the GPU compilers are not installed in {home}")
    launcher = (str(loader), "--library-path", str(loader.parent), "--preload", shim.name)
    environment = {
        **gpu.environment,
        "VK_DRIVER_FILES": str(manifest),
        "VK_LOADER_LAYERS_DISABLE": "~all~",
        "MESA_SHADER_CACHE_DISABLE": "true",
    }
    return Worker("shadergen.run.pipelines", "its compiler", launcher, environment)


def _ask_all(function: str, *arguments: object, timeout: float) -> dict[str, Any]:
    compilers = {name: _compiler(name, _home()) for name in GPUS}
    answers = dict.fromkeys(GPUS)

    def ask(name: str) -> None:
        answers[name] = compilers[name].call(function, *arguments, timeout=timeout)

    outcomes = attempt_on_all_cores(ask, list(GPUS))
    for name, outcome in zip(GPUS, outcomes, strict=True):
        if outcome:
            raise RunError(f"{name}: {outcome}")
    return answers


def version() -> str:
    try:
        (number, *_) = _ask_all("version", timeout=limits.RUN_SECONDS).values()
    except RunError as error:
        raise MissingToolError(f"the GPU compilers do not start; {error}") from None
    return f"Mesa {number}"


def _for_vulkan(code: str, extension: str) -> bytes:
    """Compile OpenGL's GLSL to Vulkan's SPIR-V, gathering the loose uniforms in a block."""
    text = code.replace("#version 300 es", "#version 450", 1)
    options = ("-V", "-R", "--auto-map-bindings", "--auto-map-locations")
    return GLSLANG.convert(*options, given=text.encode(), name=f"shader.{extension}")


def statistics_by_stage(
    code: str, vertex_shader: str | None, timeout: float, *, counts_vertices: bool
) -> dict[str, list[dict[str, int]]]:
    """Return every statistic of each compiler: for the shader, and then for its vertex shader."""
    shader = bind_in_order(_for_vulkan(code, "frag" if vertex_shader else "comp"))
    first = bind_in_order(_for_vulkan(vertex_shader, "vert"), shader) if vertex_shader else None
    return _ask_all("statistics", shader, first, counts_vertices, timeout=timeout)


def statistics(
    code: str, vertex_shader: str | None, timeout: float = limits.RUN_SECONDS
) -> dict[str, dict[str, int]]:
    """Return every statistic of each compiler, for a fragment shader or a compute shader."""
    found = statistics_by_stage(code, vertex_shader, timeout, counts_vertices=False)
    return {name: stages[0] for name, stages in found.items()}


@lru_cache(maxsize=64)
def costs(
    code: str,
    vertex_shader: str | None,
    timeout: float = limits.RUN_SECONDS,
    *,
    counts_vertices: bool = False,
) -> list[Cost]:
    found = statistics_by_stage(code, vertex_shader, timeout, counts_vertices=counts_vertices)
    return [
        combined(*(Cost(name, *(rows[key] for key in GPUS[name].statistics)) for rows in stages))
        for name, stages in found.items()
    ]


def combined(*costs: Cost) -> Cost:
    """Return the cost of shaders that run one after another."""
    gpu, instructions, registers, spills, occupancy = zip(*map(astuple, costs), strict=True)
    return Cost(gpu[0], sum(instructions), max(registers), sum(spills), min(occupancy))
