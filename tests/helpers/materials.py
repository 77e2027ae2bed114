"""Materials whose look can be worked out, for every engine that lights them."""

import numpy as np

# Every map differs along both axes, and the relief is steep enough to show a flipped normal.
PATTERN = """uniform vec3 tint = vec3(0.9, 0.5, 0.3); // @color
uniform float roughness = 0.5;
float PI = 3.0;
void material(Inputs i, inout Material m) {
    PI *= 2.0;
    m.albedo = mix(tint, vec3(0.05, 0.2, 0.6), i.uv.y * i.uv.y) * (0.5 + 0.5 * i.uv.x);
    m.roughness = roughness + 0.4 * i.uv.x;
    m.metallic = 0.6 * i.uv.y;
    m.occlusion = 1.0 - 0.7 * i.uv.x * i.uv.y;
    m.emission = vec3(0.0, 0.1 * i.uv.x * (1.0 - i.uv.y), 0.0);
    m.height = 0.05 * sin(PI * i.uv.x) + 0.04 * cos(9.0 * i.position.y + 0.5);
}
"""
# A ball of radius 0.5 becomes one of radius 0.7 around (0.15, 0.1, 0).
SHIFTED = """float displacement(Inputs i) {
    const vec3 centre = vec3(0.15, 0.1, 0.0);
    float along = dot(normalize(i.position), centre);
    return along + sqrt(0.49 - dot(centre, centre) + along * along) - 0.5;
}
void material(Inputs i, inout Material m) { m.albedo = vec3(0.6); }
"""
# A solid relief that tilts every normal of a plane by 0.5 along x, and needs no UVs.
TILTED = "void material(Inputs i, inout Material m) { m.albedo = vec3(0.6); m.height = -0.5 * i.position.x; }"
PLAIN = "void material(Inputs i, inout Material m) { m.albedo = vec3(0.6); }"
# The same tilt, half from that height and half from a normal that is set.
BLENDED = """#include "tilted.glsl" as ramp
#include "plain.glsl" as level
void material(Inputs i, inout Material m) {
    level_material(i, m);
    m.normal = vec3(0.5, 0.0, 1.0);
    m = mix(m, ramp(i), 0.5);
}"""
SUNLIT = "vec4 effect(Inputs i) { return vec4(i.uv.x < 0.5 ? 0.5 + 0.5 * i.sun : 0.25 * i.sunLight, 1.0); }"
SOURCES = {
    "pattern": PATTERN,
    "shifted": SHIFTED,
    "tilted": TILTED,
    "plain": PLAIN,
    "blended": BLENDED,
    "sunlit": SUNLIT,
}
SUN = np.array([0.48, 0.6, 0.64])


def write_materials(folder):
    for name, text in SOURCES.items():
        (folder / f"{name}.glsl").write_text(text)
    return [folder / f"{name}.glsl" for name in SOURCES]


def differences(actual, wanted):
    """The mean and the 98th percentile, in 255ths. A few pixels lie on edges."""
    error = np.abs(actual - wanted)[..., :3].max(axis=-1) * 255
    return float(error.mean()), float(np.percentile(error, 98))
