"""Shadertoy's JSON as a source."""

import json
import re
import warnings

import numpy as np
import pytest
from PIL import Image

import shadergen
from tests.helpers.sources import shadertoy
from tests.helpers.targets import TARGETS
from tests.helpers.toys import as_the_api_has_it, channel, toy

pytestmark = pytest.mark.draws
NOISE = "/media/a/f735bee5b64ef98879dc618b016ecf7939a5756040c2cde21ccb15e69a6e1cfb.png"
FETCH = "texelFetch(iChannel0, ivec2(p), 0)"
# B stands first in the file, but runs after A, which so reads B's frame before.
COUNTING = toy(
    image=(
        shadertoy(
            f"c = vec4(twice({FETCH}.x), texture(iChannel1, p).xy, 1) / 64.0;",
            "// MIT licence, © Ada\n",
        ),
        channel(0, "buffer", "A"),
        channel(1, "buffer", "B"),
    ),
    B=(
        shadertoy(f"c = vec4({FETCH}.x + 1.0, iTimeDelta * iChannelResolution[0].x * 60.0, 0, 0);"),
        channel(0, "buffer", "A"),
    ),
    common="/* Helpers, by Grace. */\n#define TWO 2.0\nfloat twice(float x) { return TWO * x; }",
    A=(shadertoy(f"c = {FETCH} + 2.0;"), channel(0, "buffer", "B")),
)


@pytest.fixture
def saved(write):
    return lambda document: write("toy.json", json.dumps(document, indent=1))


@pytest.mark.parametrize(
    ("document", "target"),
    [
        *((COUNTING, target) for target in TARGETS),
        *(
            (each, None)
            for each in ([COUNTING], as_the_api_has_it(COUNTING), {"shaders": [COUNTING]})
        ),
    ],
)
def test_the_tabs_run_in_the_sites_order(saved, document, target):
    pixels = shadergen.render(saved(document), target=target, size=(8, 4), time=0.05)
    np.testing.assert_allclose(pixels[0, 0] * 64, [22, 12, 8, 64], atol=0.02)


def test_title_author_and_licence_reach_every_file(saved):
    info = {"name": "Wa\\\nves */ \ud800", "username": "ada"}
    shader = shadergen.generate(saved(COUNTING | {"info": info}), "wgsl")
    assert list(shader.files) == ["toy.wgsl", "toy.pass-bufferA.wgsl", "toy.pass-bufferB.wgsl"]
    for text in shader.files.values():
        assert text.startswith("// Wa\\ ves */ ?, by ada\n")
        assert [text.count(each) for each in ("MIT licence, © Ada", "by Grace", "CC BY")] == [
            1,
            1,
            0,
        ]
    assert "CC BY-NC-SA" in shadergen.generate(saved(toy(image=shadertoy(""))), "godot").code


def test_one_of_a_list_is_chosen(saved):
    path = saved([toy({"id": f"id{n}"}, image=shadertoy(f"c.r = 0.{n};")) for n in (2, 4)])
    with pytest.warns(shadergen.ShaderWarning, match="-D shader=ID"):
        assert shadergen.render(path, size=1)[0, 0, 0] == pytest.approx(0.2)
    assert shadergen.render(path, size=1, options={"shader": "id4"})[0, 0, 0] == pytest.approx(0.4)


@pytest.mark.parametrize("target", TARGETS)
def test_a_channels_filter_wrap_and_flip(saved, folder, target):
    Image.fromarray(np.array([[255, 255], [0, 0]], "u1")).save(folder / "top.png")
    samplers = [{}, {"vflip": "false"}, {"wrap": "repeat", "filter": "nearest"}, {"srgb": "true"}]
    code = """c = vec4(texture(iChannel0, vec2(0.5, 0.625)).r, texture(iChannel1, vec2(0.5, 0.625)).r, texture(iChannel2, vec2(0.5, 1.4)).r, 1);
        if (p.x > 1.0) c.rgb = vec3(texelFetch(iChannel1, ivec2(0), 0).r, texture(iChannel3, vec2(0.5)).r, iChannelResolution[3].y / 4.0);"""
    path = saved(
        toy(
            image=(
                shadertoy(code),
                *(channel(n, "texture", "/media/a/x.jpg", **s) for n, s in enumerate(samplers)),
            )
        )
    )
    pixels = shadergen.render(
        path, target=target, size=(2, 1), parameters={f"iChannel{n}": "top.png" for n in range(4)}
    )
    np.testing.assert_allclose(pixels[0, :, :3], [[0.75, 0.25, 0], [1, 0.214, 0.5]], atol=0.005)


@pytest.mark.parametrize(("vflip", "way"), [("false", "37, 17"), ("true", "37, 239")])
def test_the_noise_stand_in_has_the_layout_that_shaders_rely_on(saved, vflip, way):
    code = f"vec4 a = texture(iChannel0, p / 256.0), b = texture(iChannel0, (p + vec2({way})) / 256.0); c.rgb = vec3(a.r, a.rb - b.ga + 0.5);"
    path = saved(
        toy(image=(shadertoy(code), channel(0, "texture", NOISE, wrap="repeat", vflip=vflip)))
    )
    with pytest.warns(shadergen.ShaderWarning, match="iChannel0 of Image is a stand-in"):
        pixels = shadergen.render(path, size=256)
    assert pixels[..., 0].std() == pytest.approx(12**-0.5, rel=0.02)
    assert np.abs(pixels[..., 1:3] - 0.5).max() < 1e-5


def test_the_other_stand_ins_and_the_keyboard_have_the_sites_sizes(saved):
    inputs = [
        ("texture", "/presets/tex10.png"),
        ("volume", "/media/a/aea6b99da1d53055.bin"),
        ("keyboard", ""),
        ("texture", "/presets/tex15.png"),
    ]
    code = """c.rgb = iChannelResolution[int(p.x)] / 256.0;
        if (p.y > 1.0) c.rgb = vec3(texture(iChannel0, p).g + texture(iChannel2, p).r, texture(iChannel1, p.xyx).g, textureLod(iChannel3, p, 9.0).r);"""
    path = saved(
        toy(
            image=(
                shadertoy(code),
                *(channel(n, *each, filter="mipmap") for n, each in enumerate(inputs)),
            )
        )
    )
    with pytest.warns(shadergen.ShaderWarning, match="stand-in"):
        values, sizes = shadergen.render(path, size=(4, 2))[..., :3]
    assert (sizes * 256).tolist() == [[64, 64, 1], [32, 32, 32], [256, 3, 1], [8, 8, 1]]
    assert values[0] == pytest.approx([0, 0.5, 0.5], abs=0.01)


def test_the_blue_noise_stand_in(saved):
    code = "c.rgb = vec3(texelFetch(iChannel0, ivec2(p), 0).rg, iChannelResolution[0].x / 2048.0);"
    path = saved(
        toy(image=(shadertoy(code), channel(0, "texture", "/media/a/cb49c003b454385a.png")))
    )
    with pytest.warns(shadergen.ShaderWarning, match="stand-in"):
        pixels = shadergen.render(path, size=64)[::-1]
    assert (
        np.array_equal(pixels[..., :2], shadergen.bake("blue-noise")[..., :2])
        and (pixels[..., 2] == 0.5).all()
    )


def test_other_media_name_the_setting_that_fills_them(saved):
    photo = channel(0, "texture", "/media/a/x.jpg")
    tabs = {
        "image": (
            shadertoy(f"c = {FETCH} + texture(iChannel1, p);"),
            photo,
            channel(1, "buffer", "A"),
        ),
        "A": (shadertoy(f"c = {FETCH};"), photo, channel(2, "cubemap", "/media/a/unread.png")),
    }
    with pytest.raises(shadergen.SourceError) as caught:
        shadergen.render(path := saved(toy(**tabs)), size=1)
    assert re.findall(r"(iChannel\d of [\w ]+) is .* --set (\S+)=FILE", str(caught.value)) == [
        ("iChannel0 of Image", "iChannel0"),
        ("iChannel0 of Buffer A", "bufferA.iChannel0"),
    ]
    given = {"iChannel0": np.full((1, 1), 0.25), "bufferA.iChannel0": np.full((1, 1), 0.5)}
    assert shadergen.render(path, size=1, parameters=given)[0, 0, 0] == 0.75
    with pytest.warns(shadergen.ShaderWarning, match="not ours to ship"):
        shadergen.generate(path, "wgsl")


BLANK, READER = shadertoy(""), shadertoy(f"c = {FETCH} + 0.25;")


def test_what_the_code_never_reads_is_ignored(saved):
    unread = channel(0, "buffer", "C"), channel(1, "video", "x"), channel(2, "buffer", "A")
    path = saved(toy(image=(shadertoy("c.r = 0.5;"), *unread), A="broken"))
    with warnings.catch_warnings(action="error"):
        assert shadergen.render(path, size=1)[0, 0, 0] == 0.5


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (toy(image=(READER, channel(0, "buffer", "C"))), "Buffer C is read but has been deleted"),
        (toy(image=shadertoy("c = vec4(0.25);"), sound="vec2 mainSound"), "Sound"),
    ],
)
def test_a_deleted_buffer_is_zero_and_the_sound_is_left_out(saved, document, message):
    with pytest.warns(shadergen.ShaderWarning, match=message):
        assert shadergen.render(saved(document), size=1)[0, 0, 0] == 0.25


@pytest.mark.parametrize("kind", ["video", "webcam", "music", "musicstream", "mic"])
def test_a_live_channel_is_a_texture_to_set(saved, kind):
    path = saved(toy(image=(READER, channel(0, kind, "x"))))
    with pytest.raises(shadergen.SourceError, match="--set iChannel0=FILE"):
        shadergen.render(path, size=1)
    given = {"iChannel0": np.full((1, 1), 0.5)}
    assert shadergen.render(path, size=1, parameters=given)[0, 0, 0] == 0.75


def test_main_image_may_be_a_macro(saved):
    path = saved(toy(image="#define mainImage(c, p) c = vec4(p / iResolution.xy, 0, 1)\n"))
    assert shadergen.render(path, size=(2, 1))[0, :, 0].tolist() == [0.25, 0.75]


def test_cube_a_is_drawn_after_the_buffers(saved):
    cube = f"void mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 way) {{ c = way.xyzz * {FETCH.replace('(p)', '(0)')}; }}"
    own = channel(0, "cubemap", "/media/previz/cubemap00.png")
    document = toy(
        image=(shadertoy("c = texture(iChannel0, vec3(2, 3, 6));"), own),
        cubemap=(cube, channel(0, "buffer", "A")),
        A=shadertoy("c = vec4(0.7);"),
    )
    pixels = shadergen.render(saved(document), size=1)
    assert pixels[0, 0, :3] == pytest.approx([0.2, 0.3, 0.6], abs=0.002)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (
            toy(image=(READER, channel(0, "buffer", "A")), common="\n", A=shadertoy("\n oops;")),
            "toy.json (Buffer A):4:2: error: no variable named 'oops'",
        ),
        (toy(image=BLANK, common="\r\n\r\nint x = ;"), "toy.json (Common):3:9: error"),
        (
            toy(image="void mainVR(out vec4 c, vec2 p, vec3 a, vec3 b) {}"),
            "(Image):1:6: error: mainVR() is not supported",
        ),
        (toy(image="float f() { return 1.0; }"), "Image defines no mainImage()"),
        (toy(common=""), "has no Image tab"),
        (toy(image=(BLANK, channel(7, "texture", "x"))), "needs a 'channel' from 0 to 3"),
        ({"renderpass": [{"code": 3}]}, "toy.json:4:4: error: 'code' has to be a string"),
        ({"renderpass": [3]}, "each of 'renderpass' has to be an object"),
        ({"Error": "Shader not found"}, "this is no Shadertoy export"),
        ([], "this is no Shadertoy export"),
    ],
)
def test_a_fault_is_located(saved, document, message):
    with pytest.raises(shadergen.SourceError, match=re.escape(message)):
        shadergen.generate(saved(document), "wgsl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n "a": [1,, 2]}', r"toy.json:2:10: error: broken JSON"),
        ("[" * 200_000, "nests too deeply"),
    ],
)
def test_broken_json_is_located(write, text, message):
    with pytest.raises(shadergen.SourceError, match=message):
        shadergen.generate(write("toy.json", text), "wgsl")
