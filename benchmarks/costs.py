"""What four real GPUs' compilers make of our shaders, and of their peers.

A noise is called once in a fragment shader, at a position that is a varying. A period is a uniform,
and every `for` loop is marked to be unrolled, on both sides.
"""

import re
from statistics import geometric_mean

import shadergen
from benchmarks.bakes import OWN_FIELD
from benchmarks.peers import install_packages, pasted
from benchmarks.pictures import TEXTBOOK_GLSL
from shadergen.run import gpus

VERTEX = """#version 450
out vec4 at;
void main() {
    at = sin(vec4(1, 2, 3, 4) * gl_VertexID);
    gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 1);
}"""
FRAGMENT = """#version 450
#extension GL_EXT_control_flow_attributes : require
in vec4 at;
out vec4 color;
uniform ivec4 laps;
{}
void main() {{ color = {}; }}
"""
# Our call; the peer's file and call.
PEERS = {
    "perlin(at.xy)": ("glsl-noise/classic/2d.glsl", "cnoise(at.xy)"),
    "perlin(at.xyz)": ("glsl-noise/classic/3d.glsl", "cnoise(at.xyz)"),
    "simplex(at.xy)": ("glsl-noise/simplex/2d.glsl", "snoise(at.xy)"),
    "simplex(at.xyz)": ("glsl-noise/simplex/3d.glsl", "snoise(at.xyz)"),
    "simplex(at)": ("glsl-noise/simplex/4d.glsl", "snoise(at)"),
    "perlin(at.xyz, laps.xyz, 0u)": ("glsl-noise/periodic/3d.glsl", "pnoise(at.xyz, vec3(laps))"),
    "simplex(at.xyz, laps.xyz, 0u)": (
        "lygia/generative/psrdnoise.glsl",
        "psrdnoise(at.xyz, vec3(laps))",
    ),
    "worley(at.xy)": ("lygia/generative/worley.glsl", "worley(at.xy)"),
    "worley(at.xyz)": ("lygia/generative/worley.glsl", "worley(at.xyz)"),
}
_OCTAVES = "0u, 4, 2.0, 0.5, 0.6"
# With `p` a vec2 and then a vec3, and `gradient` the same.
OTHERS = (
    "valueNoise(p)",
    "cubicNoise(p)",
    *(f"{stem}Grad(p, 0u, gradient)" for stem in ("value", "perlin", "simplex", "worley")),
    *(f"{stem}Fbm(p, {_OCTAVES})" for stem in ("value", "perlin", "simplex", "worley")),
    f"perlinFbmGrad(p, {_OCTAVES}, gradient)",
    "curl(p)",
    "domainWarp(p, 0u, 0.5, 2)",
)


def _header(*first, last=()):
    columns = (*first, *gpus.GPUS, *last)
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def _row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def _counts(code, vertex_shader=VERTEX):
    """Instructions on each GPU, and then AMD's estimate of cycles."""
    found = gpus.statistics(code, vertex_shader)
    instructions = [found[name][gpu.statistics[0]] for name, gpu in gpus.GPUS.items()]
    return [*instructions, found["AMD RDNA3"]["Inverse Throughput"]]


def _one_call(library, call):
    return _counts(FRAGMENT.format(re.sub(r"\bfor\b(?=\s*\()", "[[unroll]] for", library), call))


def _our_call(folder, body):
    (source := folder / "probe.glsl").write_text(
        f"#include <shadergen/noise.glsl>\nvec4 probe(vec4 at, ivec4 laps) {{ {body} }}"
    )
    return _one_call(shadergen.generate(source, "glsl450", only=["probe"]).code, "probe(at, laps)")


def _compare(label, theirs, ours):
    """Returns the mean ratio of instructions, and the ratio of cycles."""
    *ratios, cycles = (a / b for a, b in zip(theirs, ours, strict=True))
    cells = (f"{a:,} / {b:,}" for a, b in zip(theirs[:-1], ours, strict=False))
    _row(*label, *cells, f"{geometric_mean(ratios):.2f}", f"{cycles:.2f}")
    return geometric_mean(ratios), cycles


def noise_costs(folder):
    packages, ratios = install_packages(folder), []
    _header("Call", "Peer", last=("Ratio", "In AMD's cycles"))
    for call, (file, peer_call) in PEERS.items():
        theirs = _one_call(pasted(packages / file), f"vec4({peer_call})")
        ours = _our_call(folder, f"return vec4({call});")
        name, n = call.partition("(")[0], 2 if "xy)" in call else 3 if "xyz" in call else 4
        label = f"`{name}`, {n}D" + ", periodic" * ("laps" in call)
        peer = f"{file.partition('/')[0]} `{peer_call.partition('(')[0]}`"
        ratios.append(_compare((label, peer), theirs, ours))
    means = (f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    _row("geometric mean", *[""] * 5, *means)


def library_costs(folder):
    _header("Call")
    for call in OTHERS:
        for n in (2, 3):
            start = f"vec{n} p = vec{n}(at), gradient;"
            result = "vec4(gradient, vec{0}(r))" if "gradient" in call else "vec4(r)"
            if call.startswith(("curl", "domainWarp")):
                body = f"{start} return vec4({call}, vec{4 - n}(0));"
            else:
                body = f"{start} float r = {call}; return {result.format(4 - n)};"
            *counts, _ = _our_call(folder, body.replace("vec1(", "float("))
            _row(f"`{call.partition('(')[0]}`, {n}D", *(f"{count:,}" for count in counts))


def shader_costs(folder):
    (own := folder / "own.glsl").write_text(OWN_FIELD.format(cells=4, octaves=4))
    names = "cloud-noise cloud-noise-qt cloud-detail noise-3d sky-clouds volumetric-clouds".split()
    names += ["stone", "wood", "terrain"]
    _header("Instructions; spills; occupancy")

    def show(label, costs):
        _row(
            label,
            *(
                f"{c.instructions:,}; {c.spills}; {c.occupancy / c.full_occupancy:.0%}"
                for c in costs
            ),
        )

    for name in names:
        show(f"`{name}`", shadergen.cost(name))
    show("a user's Worley fBm", shadergen.cost(own))
    show("`cloud-noise -D block=4`", shadergen.cost("cloud-noise", options={"block": 4}))
    show(
        "the textbook sky",
        gpus.costs(
            TEXTBOOK_GLSL,
            VERTEX.replace("vec4 at", "vec2 uv").replace(
                "at = sin(vec4(1, 2, 3, 4)", "uv = sin(vec2(1, 2)"
            ),
        ),
    )
