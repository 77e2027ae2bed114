"""`@gradient` against forward differences, in the instructions that `shadergen cost` counts.

Each picture shows a function's value and gradient at a position that follows the pixel. Its
parameters are constants, so a compiler may unroll its loops, on both sides.
"""

from statistics import geometric_mean

import shadergen
from shadergen.run import gpus

SOURCE = """#include <shadergen/noise.glsl>
float hash(vec2 c) {{ return random1(ivec2(c), 0u); }}
float box(vec3 p, vec3 b) {{
    vec3 q = abs(p) - b;
    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}}
// @gradient
float f(vec{n} p) {{ {body} }}
void mainImage(out vec4 color, vec2 pixel) {{
    vec{n} p = vec{n}(vec3(pixel, iTime) / iResolution.y), slope;
    {use}
    color = vec4(value + vec3(slope{pad}), 1.0);
}}"""
EXACT = "float value = fGrad(p, slope);"
FUNCTIONS = {
    "`perlinFbm`, 4 octaves": ((2, 3), "return perlinFbm(p, 0u, 4, 2.0, 0.5, 0.6);"),
    "`simplexRidged`, 4 octaves": ((2, 3), "return simplexRidged(p, 0u, 4, 2.0, 0.5, 0.6);"),
    "`worleyBillow`, 2 octaves": ((2, 3), "return worleyBillow(p, 0u, 2, 2.0, 0.5, 0.6);"),
    "`perlin` of `domainWarp`": ((2, 3), "return perlin(domainWarp(p, 0u, 0.5, 2));"),
    "a user's value noise": (
        (2,),
        """vec2 c = floor(p), t = fract(p);
        t = t * t * (3.0 - 2.0 * t);
        float low = mix(hash(c), hash(c + vec2(1, 0)), t.x);
        return mix(low, mix(hash(c + vec2(0, 1)), hash(c + 1.0), t.x), t.y);""",
    ),
    "six sharp waves": (
        (2,),
        """float sum = 0.0, k = 1.0;
        for (int n = 0; n < 6; n++) {
            vec2 way = vec2(sin(float(n)), cos(float(n)));
            sum += exp(sin(dot(way, p) * k + iTime) - 1.0) / k;
            k *= 1.4;
        }
        return sum;""",
    ),
    "a box melting into a ball": (
        (3,),
        """float a = box(p, vec3(0.3)), b = length(p - 0.4) - 0.2;
        float h = clamp(0.5 + 5.0 * (b - a), 0.0, 1.0);
        return mix(b, a, h) - 0.1 * h * (1.0 - h);""",
    ),
}


def _differences(n):
    steps = (", ".join("0.001" if k == axis else "0.0" for k in range(n)) for axis in range(n))
    ahead = ", ".join(f"f(p + vec{n}({step}))" for step in steps)
    return f"float value = f(p); slope = (vec{n}({ahead}) - value) * 1000.0;"


def gradient_costs(folder):
    print(f"\n| Differences / gradient | {' | '.join(gpus.GPUS)} | Least ratio |\n{'|---' * 6}|")
    ratios = []
    for label, (sizes, body) in FUNCTIONS.items():
        for n in sizes:
            counts = []
            for use in (_differences(n), EXACT):
                text = SOURCE.format(n=n, body=body, use=use, pad=", 0.0" * (3 - n))
                (source := folder / "slope.glsl").write_text(text)
                counts.append([cost.instructions for cost in shadergen.cost(source)])
            pairs = list(zip(*counts, strict=True))
            ratios += (a / b for a, b in pairs)
            cells = " | ".join(f"{a:,} / {b:,}" for a, b in pairs)
            print(f"| {label}, {n}D | {cells} | {min(ratios[-4:]):.2f} |", flush=True)
    print(f"\nGeometric mean: {geometric_mean(ratios):.2f}")
