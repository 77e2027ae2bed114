"""Time `probe`, and the language server from sending a keystroke to having the answer.

The source has 300 lines, includes all the noise and calls six kinds. A statement is typed into it
one character at a time, so most texts have an error. Each keystroke is timed twice: once until its
diagnostics arrive, and once until a completion that is asked for right after it does.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.timing import command, duration, medians, row
from scripts.language_client import Client

NOISES = (
    "perlin(q)",
    "simplex(q)",
    "worley(q)",
    "valueNoise(q)",
    "perlinFbm(q, 0u, 3, 2.0, 0.5, 0.0)",
    "curl(q).x",
)
LAYER = """// Layer {n} of the ground.
float layer{n}(vec2 p, float t) {{
    vec2 q = p * {n}.5 + vec2(t, -t);
    float sum = {noise};
    for (int k = 0; k < 3; k++) {{
        sum += 0.5 * sin(q.x * float(k)) * smoothstep(0.0, 1.0, q.y);
    }}
    return sum > 0.5 ? sum : mix(sum, t, 0.25);
}}

"""
TYPED = "total += gain * cubicNoise(i.uv * 3.0, 4u);"


def source(statement: str) -> str:
    layers = [LAYER.format(n=n, noise=NOISES[n % len(NOISES)]) for n in range(27)]
    calls = "".join(f"    total += layer{n}(i.uv, i.time);\n" for n in range(27))
    return (
        f"#include <shadergen/noise.glsl>\nuniform float gain = 0.5;\n\n{''.join(layers)}"
        f"vec4 effect(Inputs i) {{\n    float total = 0.0;\n{calls}    {statement}\n"
        "    return vec4(vec3(total), 1.0);\n}\n"
    )


def measure() -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"diagnostics": [], "completion": []}
    with tempfile.TemporaryDirectory() as folder:
        path, client = Path(folder, "ground.glsl").resolve(), Client()
        client.write(path, source(TYPED))
        assert client.diagnostics(path) == []
        line = source("").count("\n") - 3
        for what, seconds in times.items():
            for length in range(1, len(TYPED) + 1):
                time.sleep(0.15)  # a quick typist
                start = time.perf_counter()
                client.write(path, source(TYPED[:length]))
                if what == "completion":
                    client.at("completion", path, line, 4 + length)
                else:
                    client.diagnostics(path)
                seconds.append(time.perf_counter() - start)
        client.stop()
    return times


def language_server() -> None:
    for name, taken in measure().items():
        highest = duration(statistics.quantiles(taken, n=20)[-1])
        row(f"a keystroke to its {name}", "", 0, statistics.median(taken), f"95%: {highest}")


def probes() -> None:
    """Each command has to compile, since the driver's cache is off."""
    uncached = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("reaction-diffusion", "wood", "sky-clouds", "volumetric-clouds"):
            drawing = command("render", name, "-o", Path(folder, "a.png"), env=uncached)
            probing = command("probe", name, "--at", "100,50", env=uncached)
            row(f"`probe {name}`", "`render`", *medians(drawing, probing, runs=3))
