"""Small sources that many tests need."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRADIENT = """uniform float gain = 0.5; // @range(0, 1) Gain
vec4 effect(Inputs i) { return vec4(i.uv * gain, fract(i.time), 1.0); }
"""
RAMP = "vec4 field(vec3 uvw) { return vec4(uvw, 1.0); }\n"


def shadertoy(body, before=""):
    return f"{before}\nvoid mainImage(out vec4 c, in vec2 p) {{\n{body}\n}}\n"
