"""Small sources that many tests need."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRADIENT = """uniform float gain = 0.5; // @range(0, 1) Gain
vec4 effect(Inputs i) { return vec4(i.uv * gain, fract(i.time), 1.0); }
"""
RAMP = "vec4 field(vec3 uvw) { return vec4(uvw, 1.0); }\n"
LIBRARY = """
uniform float gain = 2.0;
float grow(float x) { return gain * x; }
vec3 grow(vec3 v) { return gain * v.zyx; }
uint scramble(uvec2 v, uint seed) { return v.x * 2654435761u ^ v.y + seed; }
bool split(float x, out int whole, inout vec2 sum) { whole = int(floor(x)); sum += x; return x < 0.0; }
mat2x3 turn(mat3x2 m, float k[2]) { return transpose(m) * k[1]; }
float same(float x) { return x; }
float half_() { return 0.5; }
"""


def shadertoy(body, before=""):
    return f"{before}\nvoid mainImage(out vec4 c, in vec2 p) {{\n{body}\n}}\n"


def examples(page, language):
    """The blocks of code in a Markdown file."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
