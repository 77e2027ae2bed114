"""Time the bake against the textbook shader, side by side, and check that the voxels agree."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import moderngl
import numpy as np

import shadergen
from benchmarks import textbook

RUNS = 5


def side_by_side(baseline: Callable[[], object], ours: Callable[[], object]) -> str:
    """Medians of alternating runs, after one each to warm the driver's shader cache."""
    seconds: list[list[float]] = [[], []]
    for _ in range(RUNS + 1):
        for work, times in zip((baseline, ours), seconds, strict=True):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    theirs, own = (statistics.median(times[1:]) for times in seconds)
    return f"{theirs:.2f} s | {own:.3f} s | {theirs / own:.1f}"


def kernel_row(context: moderngl.Context, size: int, frequency: int) -> str:
    volume = context.texture3d((size,) * 3, 4)
    volume.bind_to_image(0, read=False, write=True)

    def dispatch(program: moderngl.ComputeShader, groups: list[int]) -> None:
        program.run(*groups)
        context.finish()

    def generated(**options: str) -> Callable[[], None]:
        parameters = {"frequency": frequency}
        shader = shadergen.generate(
            "cloud-noise", "glsl450", size=size, parameters=parameters, options=options
        )
        return partial(dispatch, context.compute_shader(shader.code), shader.reflection["dispatch"])

    plain = context.compute_shader(textbook.SHADER)
    plain["frequency"].value = frequency
    baseline = partial(dispatch, plain, [-(-size // 8)] * 3)
    voxels = []
    for work in (baseline, generated(hash="float")):
        work()
        context.memory_barrier()
        voxels.append(np.frombuffer(volume.read(), np.uint8).astype(np.int16))
    gap = np.abs(voxels[0] - voxels[1]).max()
    timing = side_by_side(baseline, generated())
    volume.release()
    return f"| kernel, {size}³, frequency {frequency} | {timing} | {gap}/255 |"


def command_row() -> str:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "v.raw")

        def command(*line: str) -> Callable[[], object]:
            whole = [sys.executable, "-m", *line, output]
            return partial(subprocess.run, whole, check=True, capture_output=True)

        timing = side_by_side(
            command("benchmarks.textbook", "256"),
            command("shadergen", "bake", "cloud-noise", "--size", "256", "-o"),
        )
    return f"| whole command, 256³ to `.raw` | {timing} | |"


if __name__ == "__main__":
    gl = moderngl.create_context(standalone=True, backend="egl", require=450)
    print(gl.info["GL_RENDERER"])
    print("| Work | Textbook | shadergen | Ratio | Largest gap |\n|---|---|---|---|---|")
    for settings in ((128, 4), (256, 4), (200, 5), (100, 3), (100, 6)):
        print(kernel_row(gl, *settings), flush=True)
    print(command_row())
