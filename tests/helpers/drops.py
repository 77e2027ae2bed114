"""Sources to drop into every engine, and what each must look like there."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from PIL import Image

import shadergen
from tests.helpers.sources import ROOT

# Every type of uniform, names and constructs that engines stumble over, dark colours, and
# text that must stay text.
KNOBS = """// A `header` with ${braces}, a back\\slash, </script> and "quotes".
uniform bool on = true; // Isn't */ it "on"?
uniform uint Seed = 4000000000u;
uniform ivec2 cell = ivec2(3, -2);
uniform float weights[3] = float[3](0.1, 0.2, 0.4);
uniform mat2 turn = mat2(0.8, 0.6, -0.6, 0.8);
uniform mat3x2 warp = mat3x2(0.1, 0.2, 0.3, 0.4, 0.0, 0.1);
uniform vec4 tint = vec4(0.8, 0.4, 0.2, 0.6); // @color
uniform float width = 0.25;
struct Lamp { vec2 at; float power; };
uniform Lamp lamp = Lamp(vec2(0.3, 0.7), 0.5);
float POSITION = 0.1, saturate = 0.2;

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    POSITION += saturate;
    float slope = dFdy(uv.y) * iResolution.y;
    color.r = 0.1 + 0.5 * (turn * uv).y + float(Seed % 7u) / 40.0 + 0.01 * float(cell.x - cell.y);
    color.g = weights[int(uv.x * 3.0)] + 0.2 * (warp * vec3(uv, 1.0)).y + 0.1 * slope + 0.1 * fract(iTime);
    color.b = on ? tint.g * tint.a + width * lamp.power * distance(uv, lamp.at) + POSITION : 0.0;
    do { color.rgb *= uv.x * unpackUnorm2x16(packUnorm2x16(uv)).x; } while (false);
    color.a = 0.5;
}
"""
SAMPLERS = """uniform sampler2D photo; // @color @wrap(clamp)
uniform sampler3D fog; // @bake(ramp.glsl) @filter(mipmap)
uniform sampler2D unset;
vec4 effect(Inputs i) {
    vec3 color = 0.5 * texture(photo, 1.2 * i.uv).rgb + texture(unset, i.uv).rgb;
    color += 0.2 * textureLod(fog, vec3(i.uv, 0.3), 0.0).rgb + 0.2 * textureLod(fog, vec3(i.uv, 0.6), 1.0).bgr;
    return vec4(0.05 + color, 1.0);
}
"""
RAMP = "// @size 8x4x4\n// @format rgba16f\nvec4 field(vec3 p) { return vec4(p, 0.0); }\n"
CUBE = """uniform samplerCube room;
vec4 effect(Inputs i) {
    vec2 angles = i.uv * vec2(6.28, 3.14);
    return 0.1 + 0.8 * texture(room, vec3(sin(angles.y) * vec2(cos(angles.x), sin(angles.x)), cos(angles.y))) + vec4(0, 0, 0, 1);
}
"""


@dataclass
class Picture:
    source: str
    name: str  # in the drop
    size: tuple
    time: float = 1.5
    golden: str = ""
    # Given to the drop, and set in the engine.
    dropped: dict = field(default_factory=dict)
    parameters: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)


DUSK = {"scale": 5.5, "coverage": 0.62, "softness": 0.05, "warp": 3.0, "zenith": "#2b2d6e"}
DUSK |= {"horizon": "#f2a65a", "cloudLit": "#ffd9c0", "cloudShade": "#5d4a6b"}
PICTURES = {
    "sky": Picture("sky-clouds", "sky-clouds", (320, 180), golden="sky-clouds"),
    "dusk": Picture("sky-clouds", "sky-clouds", (201, 151), 90, "sky-clouds-dusk", parameters=DUSK),
    "overlay": Picture(
        "sky-clouds",
        "sky-clouds",
        (160, 90),
        31536000.25,
        "sky-clouds-overlay-after-a-year",
        options={"transparent": True, "aspect": True, "warp_octaves": 3},
    ),
    "volumetric": Picture(
        "volumetric-clouds", "volumetric-clouds", (192, 108), golden="volumetric-clouds"
    ),
    "knobs": Picture("my knöbs.glsl", "my-knobs", (48, 32), dropped={"width": 0.5}),
    "samplers": Picture("samplers.glsl", "samplers", (48, 32), dropped={"photo": "photo.png"}),
    "cube": Picture("cube.glsl", "cube", (48, 32), dropped={"room": "room.npy"}),
}


def write_sources(folder):
    for name, text in {"my knöbs": KNOBS, "samplers": SAMPLERS, "ramp": RAMP, "cube": CUBE}.items():
        (folder / f"{name}.glsl").write_text(text, encoding="utf-8")
    y, x = np.mgrid[:7, :5]
    Image.fromarray(np.dstack([x * 50, y * 30, 200 - x * y * 5, 0 * x]).astype("u1")).save(
        folder / "photo.png"
    )
    face, v, u = np.mgrid[:6, :32, :32]
    np.save(
        folder / "room.npy", np.stack([face * 9 + 90, u * 2 + 90, v * 2 + 90], axis=-1).astype("u1")
    )


def _arguments(picture, folder):
    source = folder / picture.source if picture.source.endswith(".glsl") else picture.source
    given = {k: folder / v if isinstance(v, str) else v for k, v in picture.dropped.items()}
    return source, given


def drop_pictures(engine, folder, keys=PICTURES):
    """Each into a folder of its own, which is named by its key."""
    write_sources(folder)
    for key in keys:
        source, given = _arguments(PICTURES[key], folder)
        settings = {"options": PICTURES[key].options, "also": ["all"] * (engine == "godot")}
        shadergen.drop(engine, [source], folder / key, parameters=given, **settings)


@cache
def expected(key, folder):
    """As on a black screen: premultiplied, with a Shadertoy's alpha ignored."""
    picture = PICTURES[key]
    if picture.golden:
        pixels = np.asarray(Image.open(ROOT / f"golden/{picture.golden}.png")) / 255
    else:
        source, given = _arguments(picture, folder)
        pixels = shadergen.render(source, size=picture.size, time=picture.time, parameters=given)
    if key == "knobs":
        pixels[..., 3] = 1
    return premultiplied(pixels)


def premultiplied(pixels):
    return np.concatenate([pixels[..., :3] * pixels[..., 3:], pixels[..., 3:]], axis=-1)


def gap(actual, wanted):
    """In 255ths."""
    assert actual.shape == wanted.shape
    return round(float(np.abs(actual - wanted).max()) * 255, 2)


def to_srgb(pixels):
    rgb = pixels[..., :3].clip(0, 1)
    encoded = np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return np.concatenate([encoded, pixels[..., 3:]], axis=-1)


# A field with values that no two texels share, colour under zero alpha, and negative numbers.
GRAIN = """#include <shadergen/noise/hash.glsl>
vec4 field(vec{n} p) {{
    vec4 noise = random4(ivec{n}(p * 1000.0 + 0.5), 1u);
    return vec4(clamp(noise.rgb * 1.5 - 0.25, 0.0, 1.0), noise.a < 0.3 ? 0.0 : noise.a);
}}
"""
SIZES = {2: (7, 6), 3: (7, 6, 5)}
FORMATS = ("r8", "rg8", "rgba8", "r16f", "rg16f", "rgba16f", "r32f", "rgba32f")


def grain(folder, dimensions):
    path = folder / f"grain{dimensions}.glsl"
    path.write_text(GRAIN.format(n=dimensions))
    return path
