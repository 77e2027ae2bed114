"""Texture functions on every target, against OpenGL's own."""

import numpy as np
import pytest
from PIL import Image

import shadergen
from tests.helpers.reference import render_untranslated
from tests.helpers.sources import shadertoy
from tests.helpers.targets import Trial, faults_by_name

RANDOM = np.random.default_rng(3)
# Smooth, since drivers filter with few bits of weight and choose mipmap levels loosely.
ARRAYS = {
    name: (0.5 + 0.4 * np.sin(np.tensordot(np.indices(shape), RANDOM.uniform(0.1, 0.7, (len(shape), 4)), (0, 0)))).astype("f4")
    for name, shape in (("flat2", (8, 16)), ("volume", (4, 8, 8)), ("cube", (6, 8, 8)))
}  # fmt: skip
TYPES = {"flat2": "sampler2D", "volume": "sampler3D", "cube": "samplerCube"}
SIZE = (24, 16)
LOOKUPS = {
    "flat2": """texture(T, q.xy); texture(T, q.xy, 1.0); textureLod(T, q.xy, 1.5); textureProj(T, q.xyw);
        textureProj(T, q); textureProjLod(T, q, 2.0); textureGrad(T, q.xy, vec2(0.25, 0), vec2(0, 0.25));
        textureProjGrad(T, q, vec2(0.25, 0), vec2(0, 0.25)); texelFetch(T, ivec2(p) / 4, 0);
        texelFetchOffset(T, ivec2(p) / 4, 0, ivec2(3, 2)); vec4(textureSize(T, 0), 0, 0) / 16.0""",
    "volume": """texture(T, q.xyz); textureLod(T, q.xyz, 1.0); textureProj(T, q);
        texelFetch(T, ivec3(p, p.x) / 8, 0); vec4(textureSize(T, 0), 0) / 16.0""",
    "cube": """textureLod(T, q.xyz - 0.4, 0.0); textureLod(T, 0.3 - q.zxy, 0.0);
        vec4(textureSize(T, 0), 0, 0) / 16.0""",
    "offsets": """textureOffset(T, q.xy, ivec2(1, -2)); textureLodOffset(T, q.xy, 0.0, ivec2(-8, 7));
        textureProjOffset(T, q, ivec2(2), 0.5); textureProjLodOffset(T, q, 0.0, ivec2(3));
        textureGradOffset(T, q.xy, vec2(0), vec2(0), ivec2(1));
        textureProjGradOffset(T, q, vec2(0), vec2(0), ivec2(-1))""",
}


def trial(name, lookups, filter_, wrap):
    """Each lookup gets its own rows of the picture."""
    calls = [call.strip() for call in lookups.split(";")]
    lines = ["int band = int(p.y) / 16; p.y = mod(p.y, 16.0);"]
    lines.append("vec4 q = vec4(p / vec2(13.7, 11.3) - 0.37, p.x / 31.9 - 0.1, 1.13);")
    lines += [f"vec4 c{n} = {call}; if (band == {n}) c = c{n};" for n, call in enumerate(calls)]
    before = f"uniform {TYPES[name]} image; // @filter({filter_}) @wrap({wrap})\n"
    before += f"vec4 look({TYPES[name]} T, vec2 p) {{ vec4 c;\n" + "\n".join(lines) + " return c; }"
    source, data = shadertoy("c = look(image, p);", before), ARRAYS[name]

    def prepare(gl, _program):
        create = {"flat2": gl.texture, "volume": gl.texture3d, "cube": gl.texture_cube}[name]
        texture = create(
            data.shape[-2::-1][: 3 if name == "volume" else 2], 4, data.tobytes(), dtype="f4"
        )
        texture.build_mipmaps()
        texture.use(0)
        smooth = gl.NEAREST if filter_ == "nearest" else gl.LINEAR
        filters = (gl.LINEAR_MIPMAP_LINEAR if filter_ == "mipmap" else smooth, smooth)
        gl.enable_direct(0x884F)  # seamless cubes, as in ES 3.00
        gl.sampler(*[wrap == "repeat"] * 3, filters).use(0)

    size = (SIZE[0], SIZE[1] * len(calls))
    return Trial(
        source, render_untranslated(source, size, prepare=prepare), size, parameters={"image": data}
    )


CASES = [
    *((name, name, "linear", "repeat") for name in ARRAYS),
    *((name, name, "nearest", "clamp") for name in ARRAYS),
    *((name, name, "mipmap", "repeat") for name in ARRAYS),
    ("flat2", "offsets", "linear", "repeat"),
    ("flat2", "offsets", "linear", "clamp"),
]
STRIPE = np.array([[[0, 0, 0, 255], [128, 64, 255, 128]]], np.uint8)
OTHERS = {
    "unset reads black": Trial(shadertoy("c = texture(iChannel2, p);"), (0, 0, 0, 1), (2, 2)),
    "one function, differently annotated samplers": Trial(
        shadertoy(
            "c = vec4(red(a), red(b), red(m), iChannelResolution[1].x / 4.0 + 0.0 * red(iChannel1));",
            """uniform sampler2D a; // @filter(nearest) @wrap(repeat)
            uniform sampler2D b; // @filter(nearest) @wrap(clamp) @srgb
            uniform sampler2D m; // @filter(linear) @wrap(mirror)
            float inner(sampler2D s) { return texture2D(s, vec2(1.375, 0.5)).r; }
            float red(sampler2D s) { return inner(s); }""",
        ),
        (0, 0.2158, 0.75 * 128 / 255, 0.5),
        (2, 2),
        parameters=dict.fromkeys(("a", "b", "m", "iChannel1"), STRIPE),
    ),
    "a colour texture passes through effect unchanged": Trial(
        "uniform sampler2D t; // @color\nvec4 effect(Inputs i) { return texelFetch(t, ivec2(1, 0), 0); }",
        STRIPE[0, 1] / 255,
        (2, 2),
        parameters={"t": STRIPE},
    ),
}


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(OTHERS | {c: trial(c[0], LOOKUPS[c[1]], *c[2:]) for c in CASES})


@pytest.mark.parametrize("name", [*CASES, *OTHERS], ids=str)
def test_samples_alike(faults, name):
    assert faults[name] == {}


def test_an_image_file_stands_upright(write, folder):
    pixels = RANDOM.integers(0, 256, (5, 7, 4), np.uint8)
    Image.fromarray(pixels).save(folder / "in put.png")
    source = write("copy.glsl", shadertoy("c = texture(iChannel0, p / iResolution.xy);"))
    drawn = shadergen.render(source, size=(7, 5), parameters={"iChannel0": "in put.png"})
    assert np.abs(drawn * 255 - pixels)[..., :3].max() < 1.01


@pytest.mark.parametrize("file", ["v.npy", "v.png", "v.exr"])
def test_a_baked_volume_feeds_a_sampler(write, file):
    ramp = write("ramp.glsl", "// @size 6\nvec4 field(vec3 p) { return vec4(p, 0.2); }")
    shadergen.bake_to_file(ramp, file)
    copy = write(
        "copy.glsl",
        "uniform sampler3D v;\nvec4 field(vec3 p) { return texelFetch(v, ivec3(p * 6.0 + 0.5), 0); }",
    )
    assert np.array_equal(
        shadergen.bake(copy, size=6, parameters={"v": file}), shadergen.bake(ramp)
    )


def test_what_godot_cannot_do_is_refused(write):
    before = "uniform sampler2D t; // @filter(mipmap)"
    source = write("s.glsl", shadertoy("c = textureOffset(t, p, ivec2(1));", before))
    with pytest.raises(shadergen.SourceError, match=r"s.glsl:3:5: .*without mipmaps"):
        shadergen.generate(source, "godot")


@pytest.mark.parametrize("content", [b"", b"not an image", None])
def test_an_unreadable_image_is_named(write, content):
    source = write("s.glsl", shadertoy("c = texture(iChannel0, p);"))
    if content is not None:
        write("broken.png", content)
    with pytest.raises(shadergen.UsageError, match=r"cannot read broken\.png"):
        shadergen.render(source, parameters={"iChannel0": "broken.png"})
