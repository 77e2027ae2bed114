"""Time `run` on 64 MB of buffers against a hand-written moderngl script.

Both start warm: the context exists, and Python has its modules. shadergen's time includes reading
and translating the source. The script's includes compiling it in the driver.
"""

import statistics
import time

import numpy as np

import shadergen
from benchmarks.hosts import context

ROUNDS = 15
COUNT = 2**23
SAXPY = """#version 450
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer X { float x[]; };
layout(std430, binding = 1) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] += 2.0 * x[i];
}
"""
POINTS = """#version 450
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer X { vec3 x[]; };
layout(std430, binding = 1) buffer Y { vec3 y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] += 2.0 * x[i];
}
"""


def by_hand(source, x, y):
    is_padded = x.ndim == 2
    if is_padded:
        x, y = (np.pad(each, ((0, 0), (0, 1))) for each in (x, y))
    program = context().compute_shader(source)
    buffers = [context().buffer(x), context().buffer(y)]
    for binding, buffer in enumerate(buffers):
        buffer.bind_to_storage_buffer(binding)
    program.run(len(x) // 256)
    context().memory_barrier()
    result = np.frombuffer(buffers[1].read(), np.float32)
    for each in (program, *buffers):
        each.release()
    return result.reshape(-1, 4)[:, :3].copy() if is_padded else result


def compare(name, ours, theirs):
    """Alternate the two, so that other load on the machine slows both alike."""
    assert np.array_equal(ours(), theirs())
    times = {ours: [], theirs: []}
    for _ in range(ROUNDS):
        for work, taken in times.items():
            start = time.perf_counter()
            work()
            taken.append(1000 * (time.perf_counter() - start))
    best = [min(taken) for taken in times.values()]
    medians = [statistics.median(taken) for taken in times.values()]
    ratios = f"{best[0] / best[1]:.2f} | {medians[0] / medians[1]:.2f}"
    print(f"| {name} | {best[0]:.0f} | {best[1]:.0f} | {ratios} |", flush=True)


def measure(folder, name, source, shape):
    x, y = np.random.default_rng(0).random((2, *shape), np.float32)
    (kernel := folder / f"{name}.comp").write_text(source, encoding="utf-8")
    files = {"X": folder / "x.npy", "Y": folder / "y.npy"}
    np.save(files["X"], x)
    np.save(files["Y"], y)
    settings = {"target": "glsl450", "groups": len(x) // 256}

    def our_files():
        return shadergen.run_to_file(kernel, folder / "ours.npz", parameters=files, **settings)["Y"]

    def their_files():
        result = by_hand(source, *map(np.load, files.values()))
        np.savez(folder / "theirs.npz", Y=result)
        return result

    compare(f"`{name}`, from and to files", our_files, their_files)
    compare(
        f"`{name}`, arrays in Python",
        lambda: shadergen.run(kernel, parameters={"X": x, "Y": y}, **settings)["Y"],
        lambda: by_hand(source, x, y),
    )


def buffer_runs(folder):
    print(f"\nThe best of {ROUNDS} rounds, in milliseconds:\n")
    print("| Buffers | shadergen | By hand | Ratio | Ratio of medians |\n|---|---|---|---|---|")
    measure(folder, "float", SAXPY, (COUNT,))
    measure(folder, "vec3", POINTS, (COUNT // 4, 3))
