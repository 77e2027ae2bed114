"""Generated fragment shaders against hand-written ones."""

import statistics
from pathlib import Path

import numpy as np

import shadergen
from benchmarks.hosts import Picture, context, gap, picture
from benchmarks.timing import medians, row

FULL_HD = (1920, 1080)
TEXTBOOK_SKY = Path(__file__).with_name("textbook_sky.glsl").read_text()
ES_HEADER = "#version 300 es\nprecision highp float; precision highp int;\n"
TEXTBOOK_GLSL = (
    f"{ES_HEADER}{TEXTBOOK_SKY}in vec2 uv; out vec4 color; void main() {{ color = paint(uv); }}"
)
_COLORS = {
    "above": (0.22, 0.45, 0.82),
    "below": (0.68, 0.82, 0.95),
    "bright": (1, 1, 1),
    "dark": (0.6, 0.65, 0.74),
}
TEXTBOOK_UNIFORMS = {
    name: [((c + 0.055) / 1.055) ** 2.4 for c in rgb] for name, rgb in _COLORS.items()
}
TEXTBOOK_UNIFORMS |= {"clock": [0.0], "shape": [3, 0.5, 0.15, 1.5]}
_SHADERTOY = """uniform vec3 iResolution; uniform float iTime; out vec4 untranslatedColor;
void mainImage(out vec4, in vec2);
void main() { mainImage(untranslatedColor, gl_FragCoord.xy); }
"""


def sky(_folder):
    theirs = Picture(TEXTBOOK_GLSL, FULL_HD, TEXTBOOK_UNIFORMS)
    ours = picture(shadergen.generate("sky-clouds", "gles300", size=FULL_HD))
    row(
        "`sky-clouds`, 1080p", "textbook shader", *medians(theirs, ours, runs=11), gap(theirs, ours)
    )


def volumetric(_folder):
    size, textures = (640, 360), []
    for name in ("cloud-noise", "cloud-detail", "cloud-weather"):
        texels = np.rint(255 * shadergen.bake(name)).astype(np.uint8)
        create = context().texture3d if texels.ndim == 4 else context().texture
        textures.append(create(texels.shape[:-1], 4, texels.tobytes()))
    units = {"shapeVolume": [0], "detailVolume": [1], "weatherMap": [2]}
    shader = shadergen.generate("volumetric-clouds", "gles300", size=size)
    for coverage in (0.47, 0.3, 0.7):
        ours = picture(shader, coverage=[coverage], **units)
        for unit, texture in enumerate(textures):
            texture.use(unit)
        row(f"`volumetric-clouds`, 640x360, coverage {coverage}", "", 0, *medians(ours, runs=3))


def conformance(_folder):
    size, times = (1024, 1024), {}
    uniforms = {"iResolution": (*size, 1), "iTime": [1.5]}
    for path in sorted(Path(__file__).parents[1].glob("tests/conformance/valid/*.glsl")):
        theirs = Picture(ES_HEADER + _SHADERTOY + path.read_text("utf-8"), size, uniforms)
        ours = picture(shadergen.generate(path, "gles300", size=size), **uniforms)
        times[path.stem] = medians(theirs, ours, runs=15)
    means = (statistics.geometric_mean(column) for column in zip(*times.values(), strict=True))
    row(f"{len(times)} conformance programs, 1024², geometric mean", "untranslated", *means)
    worst = min(times, key=lambda name: times[name][0] / times[name][1])
    row(f"the worst of them, `{worst}`", "untranslated", *times[worst])
