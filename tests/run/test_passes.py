"""Pictures of several passes, on every target."""

import json
import re

import numpy as np
import pytest

import shadergen
from tests.helpers.targets import TARGETS
from tests.helpers.toys import life, write_toys

RUNNING = (*TARGETS, "hlsl", "spirv")


@pytest.fixture(autouse=True)
def toys(folder):
    write_toys(folder)


@pytest.mark.parametrize("target", RUNNING)
def test_life_after_600_frames(target):
    pixels = shadergen.render(
        "show.glsl", target=target, size=(47, 37), time=10, parameters={"start": "start.npy"}
    )
    assert (np.rint(pixels[..., 0]) == life((47, 37), 600)).all()


@pytest.mark.parametrize("target", TARGETS)
def test_a_picture_that_reads_itself_and_its_parameters(target):
    given = {"start": "start.npy", "born": 2}
    pixels = shadergen.render(
        "life.glsl", target=target, size=(20, 12), time=0.11, parameters=given
    )
    assert (pixels[..., 0] == life((20, 12), 7, born=2)).all()


@pytest.mark.parametrize("target", TARGETS)
def test_state_is_exact(target):
    pixels = shadergen.render(
        "ledger.glsl", target=target, size=(7, 5), time=2.05, parameters={"gain": 5}
    )
    assert pixels.min(axis=(0, 1)).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("target", TARGETS)
def test_a_chain_runs_within_one_frame(write, target):
    write("scene.glsl", "vec4 effect(Inputs i) { return vec4(i.uv, 4.0, 0.0); }")
    for name, source in (("first", "scene"), ("second", "first"), ("a", "second")):
        write(
            f"{name}.glsl",
            f"uniform sampler2D t; // @pass({source}.glsl)\nvoid mainImage(out vec4 c, vec2 p) {{ c = texture(t, p / iResolution.xy) * vec4(1, 1, 0.5, 1); }}",
        )
    pixels = shadergen.render("a.glsl", target=target, size=2)
    np.testing.assert_allclose(pixels[0], [[0.25, 0.75, 0.5, 1], [0.75, 0.75, 0.5, 1]], atol=1e-3)


@pytest.mark.parametrize("target", RUNNING)
@pytest.mark.parametrize("source", ["levels.glsl", "panorama.glsl"])
def test_a_pass_can_have_mipmaps_or_be_a_cube(source, target):
    pixels = shadergen.render(source, target=target, size=(32, 16), time=0.1)
    assert pixels.min(axis=(0, 1)).tolist() == [1, 1, 1, 1]


def test_the_reflection_data_tells_a_host_all(folder):
    shadergen.build(["ledger.glsl"], ["wgsl"])
    data = json.loads((folder / "generated/wgsl/ledger.json").read_text())
    assert [
        (each["name"], each["file"], each["format"], each["first_row"]) for each in data["passes"]
    ] == [
        ("sums", "ledger.pass-sums.wgsl", "rgba32f", "bottom"),
        ("halves", "ledger.pass-halves.wgsl", "rgba16f", "bottom"),
    ]
    reads = [
        [(t["pass"], t["frame"], t["filter"]) for t in each["textures"]]
        for each in (*data["passes"], data)
    ]
    assert reads == [
        [("sums", "previous", "nearest"), ("halves", "previous", "linear")],
        [("sums", "current", "linear")],
        [("sums", "current", "linear"), ("halves", "current", "linear")],
    ]
    assert all((folder / "generated/wgsl" / each["file"]).exists() for each in data["passes"])


def test_a_project_tests_builds_and_removes_its_passes(write, folder):
    write(
        "shadergen.toml",
        'targets = ["gles300", "spirv"]\n[[case]]\nsource = "ledger.glsl"\nsize = 8',
    )
    assert shadergen.run_tests(update=True).passed
    for _ in range(2):  # the second comes from the cache
        shadergen.build()
        assert not any(each.difference for each in shadergen.build(check=True))
    (path := folder / "halves.glsl").write_text(path.read_text().replace("-2.5", "1.0"))
    assert not shadergen.run_tests().passed
    assert all("pass-halves" in each.difference for each in shadergen.build(check=True))
    write("ledger.glsl", "void main() { gl_FragColor = vec4(1.0); }")
    with pytest.warns(shadergen.ShaderWarning, match="removed"):
        shadergen.build()
    assert sorted(path.name for path in folder.glob("generated/*/*")) == [
        "ledger.frag",
        "ledger.json",
        "ledger.json",
        "ledger.spv",
    ]


def test_a_loop_that_the_driver_cuts_short_in_a_cube_is_noticed(write, folder):
    endless = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c.x += sin(p.x + c.x);"
    entry = "void mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 way)"
    write(
        "globe.glsl",
        f"// @size 2\nuniform int n = 300;\n{entry} {{ c = vec4(0.0); if (way.z < -0.7) {endless} }}",
    )
    with pytest.raises(shadergen.RunError, match="iterations"):
        shadergen.render("panorama.glsl", size=2)
    assert shadergen.render("panorama.glsl", size=2, parameters={"n": 3}).shape == (2, 2, 4)


def test_a_loop_that_the_driver_cuts_short_in_a_pass_is_noticed(write):
    write(
        "long.glsl",
        "uniform int n = 300;\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(0.0); if (iFrame == 0) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c.x += sin(p.x + c.x); }",
    )
    source = write(
        "a.glsl",
        "uniform sampler2D t; // @pass(long.glsl)\nvoid main() { gl_FragColor = texture(t, vec2(0.5)); }",
    )
    with pytest.raises(shadergen.RunError, match="iterations"):
        shadergen.render(source, size=2, time=0.1)


READER = (
    "uniform sampler2D t; // @pass({})\nvoid main() {{ gl_FragColor = texture(t, vec2(0.5)); }}"
)


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"a": READER.format("lfe.glsl")}, {}, "a.glsl:1:25: error: cannot find 'lfe.glsl'"),
        ({"a": READER.format("../x.glsl")}, {}, "not inside the project"),
        (
            {"a": READER.format("cloud-noise")},
            {},
            "a.glsl:1:25: error: only pictures can be passes",
        ),
        ({"a": READER.format("b.glsl"), "b": "\nvoid main() { oops; }"}, {}, "b.glsl:2:15: error"),
        ({"a": READER.format("a.glsl").replace("2D", "3D")}, {}, "@pass needs a sampler2D"),
        (
            {"a": "// @format r8\n" + READER.format("a.glsl")},
            {},
            "stored as rgba32f or rgba16f, not r8",
        ),
        (
            {"a": READER.format("life.glsl") + "uniform float born;"},
            {},
            "life.glsl:3:13: error: 'born' is float in another pass",
        ),
        (
            {"a": READER.format("a.glsl")},
            {"time": 601},
            "a.glsl:1:25: error: at 601 s the passes would have to run 36,060 frames",
        ),
        ({"a": READER.format("a.glsl")}, {"parameters": {"t": "start.npy"}}, "parameter 't'"),
        (
            {"a" + "a" * n: READER.format("aa" + "a" * n + ".glsl") for n in range(20)},
            {},
            "16 passes at most",
        ),
        (
            {"a": READER.format("globe.glsl")},
            {},
            "a.glsl:1:25: error: this pass needs a samplerCube",
        ),
    ],
)
def test_a_mistake_is_located(write, files, settings, message):
    for name, text in files.items():
        write(f"{name}.glsl", text)
    with pytest.raises(shadergen.ShadergenError, match=re.escape(message)):
        shadergen.render("a.glsl", size=2, **settings)


@pytest.mark.parametrize("engine", ["qt", "unity", "unreal"])
def test_a_drop_that_cannot_run_transforms_says_so(engine):
    with pytest.raises(shadergen.SourceError, match="cannot run passes"):
        shadergen.drop(engine, ["ledger.glsl"], "out")
