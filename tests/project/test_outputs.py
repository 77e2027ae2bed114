"""What shadergen may write, remove and read."""

import shutil
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import shadergen
from tests.helpers.sources import GRADIENT, LIBRARY, RAMP

PROJECT = 'sources = ["*.glsl"]\ntargets = ["gles300"]\n'
PICTURE, FIELD = f"// @size 4\n{GRADIENT}", f"// @size 4\n{RAMP}"
SAMPLING = "// @size 4\nuniform sampler2D t;\nvec4 field(vec2 p) { return texture(t, p); }"


@pytest.fixture
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def differences(*arguments):
    return [each.path.name for each in shadergen.build(*arguments, check=True) if each.difference]


def test_outputs_whose_source_is_gone_fail_the_check_and_are_removed(write, folder):
    write("shadergen.toml", PROJECT.replace('"gles300"', '"gles300", "spirv"'))
    for name in "abc":
        write(f"{name}.glsl", PICTURE)
    shadergen.build()
    shadergen.build([write("more/named.glsl", PICTURE), "noise-2d"], ["gles300"])
    shutil.copy("generated/gles300/b.frag", "generated/gles300/b-tuned.frag")
    write("generated/gles300/c.frag", "// By hand.")
    write("generated/gles300/notes.json", "[1]")
    for name in "bc":
        (folder / f"{name}.glsl").unlink()
    assert differences(["a.glsl"]) == []
    assert differences([], ["gles300"]) == ["b.frag", "b.json", "c.json"]
    with pytest.warns(shadergen.ShaderWarning, match="removed generated"):
        shadergen.build()
    assert differences() == []
    assert names("generated/spirv") == ["a.json", "a.spv"]
    assert [name for name in names("generated/gles300") if name.endswith(".frag")] == [
        *("a.frag", "b-tuned.frag", "c.frag", "named.frag", "noise-2d.frag")
    ]
    (folder / "more/named.glsl").unlink()
    assert differences() == ["named.frag", "named.json"]


@pytest.mark.filterwarnings("ignore:.*removed")
def test_an_output_of_another_stage_is_removed(write):
    write("shadergen.toml", PROJECT)
    for text in (PICTURE, LIBRARY):
        write("a.glsl", text)
        shadergen.build()
    assert names("generated/gles300") == ["a.glsl", "a.json"]


@pytest.mark.parametrize("name", ["gles300/a.frag", "gles300/a.json", "spirv/a.spv"])
@pytest.mark.parametrize("built_before", [False, True])
def test_build_keeps_a_hand_written_file_and_then_writes_nothing(write, name, built_before):
    def build(**settings):
        return shadergen.build(["a.glsl"], ["glsl450", "gles300", "spirv"], **settings)

    write("a.glsl", PICTURE)
    first = build()[0].path.read_text() if built_before else ""
    write("a.glsl", PICTURE.replace("0.5", "0.25"))
    mine = write(f"generated/{name}", '{"mine": 1}')
    with pytest.raises(shadergen.UsageError, match="did not write"):
        build()
    assert mine.read_text() == '{"mine": 1}'
    assert "".join(path.read_text() for path in Path("generated").glob("*/a.comp")) == first
    build(force=True)
    assert not any(each.difference for each in build(check=True))


def test_the_output_of_a_wrapper_without_our_header_is_still_ours(write):
    write("a.glsl", PICTURE)
    write("bare.jinja", "{{ default | replace(header, '') }}")
    for frames in ('[frames]\ngles300 = "bare.jinja"', ""):
        write("shadergen.toml", PROJECT + frames)
        assert ("shadergen" in shadergen.build()[0].path.read_text()) == (not frames)


def test_the_check_allows_other_versions_of_the_tools_but_no_edit(write, monkeypatch):
    def differing():
        return differences(["a.glsl"], ["hlsl", "msl", "spirv"])

    write("a.glsl", PICTURE)
    with monkeypatch.context() as patch:
        real = shutil.which("glslangValidator")
        write("other/glslangValidator", f'#!/bin/sh\nexec {real} -g0 "$@"').chmod(0o755)
        patch.setenv("PATH", str(Path("other").absolute()), prepend=":")
        theirs = shadergen.build(["a.glsl"], ["hlsl", "msl", "spirv"])
    assert theirs[2].shader.binary != shadergen.generate("a.glsl", "spirv").binary
    assert differing() == []
    theirs[0].path.write_text(theirs[0].shader.code + "// More.")
    assert differing() == ["a.hlsl"]
    write("a.glsl", PICTURE.replace("fract", "sin"))
    assert differing() == ["a.hlsl", "a.metal", "a.spv"]


@pytest.mark.parametrize("suffix", ["png", "exr", "npy", "ktx2", "dds", "raw"])
def test_bake_replaces_its_own_files_but_no_text(write, suffix):
    for size in (2, 3):
        shadergen.bake_to_file(write("a.glsl", FIELD), f"a.{suffix}", size=size)
    mine = write(f"a.{suffix}", "Notes, written by hand.\n")
    with pytest.raises(shadergen.UsageError, match="did not write"):
        shadergen.bake_to_file("a.glsl", mine)
    assert mine.read_text() == "Notes, written by hand.\n"
    shadergen.bake_to_file("a.glsl", mine, force=True)


@pytest.mark.parametrize("suffix", ["png", "exr", "npy"])
def test_render_replaces_its_own_pictures_but_not_those_of_others(write, suffix):
    Image.new("RGBA", (4, 4)).save("art.png")
    OpenEXR.File({}, {"R": np.zeros((2, 2), "f4")}).write("art.exr")
    np.save("art.npy", np.arange(4))
    for _ in range(2):
        shadergen.render_to_file(write("a.glsl", PICTURE), f"a.{suffix}")
    with pytest.raises(shadergen.UsageError, match="did not write"):
        shadergen.render_to_file("a.glsl", f"art.{suffix}")


@pytest.mark.parametrize("target", ["a.glsl", "inc.glsl", "t.png"])
def test_no_input_is_replaced_even_by_force(write, folder, target):
    write("inc.glsl", "float unused;")
    write("a.glsl", f'#include "inc.glsl"\n{SAMPLING}')
    shadergen.render_to_file(write("p.glsl", PICTURE), "t.png")
    (folder / "link.png").symlink_to(target)
    with pytest.raises(shadergen.UsageError, match="source or another input"):
        shadergen.bake_to_file("a.glsl", "link.png", parameters={"t": "t.png"}, force=True)


WRITERS = {
    "generated": shadergen.build,
    "generated/gles300": shadergen.build,
    "passes": lambda: shadergen.build(dump="passes"),
    "pictures": lambda: shadergen.render_to_file("a.glsl", "pictures/a.png"),
    "textures": lambda: shadergen.bake_to_file("noise-2d", "textures/a.png"),
    "addons": lambda: shadergen.drop("godot", [], "addons/a"),
    "golden": lambda: shadergen.run_tests(update=True),
    "shadergen-report": shadergen.run_tests,
    "results": lambda: shadergen.run_tests(junit="results/a.xml"),
}


@pytest.mark.parametrize("link", WRITERS)
def test_nothing_is_written_outside_through_a_link(write, folder, outside, link):
    write("shadergen.toml", PROJECT)
    write("a.glsl", PICTURE)
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to(outside)
    with pytest.raises(shadergen.UsageError, match=r"out(side| of) the project"):
        WRITERS[link]()
    assert names(outside) == []
    assert shadergen.build(output=outside)


def test_init_follows_no_link(folder, outside):
    (folder / "shaders").symlink_to(outside)
    with pytest.raises(shadergen.UsageError, match="out of the project"):
        shadergen.init()
    assert (names(outside), names(folder)) == ([], ["shaders"])


READERS = {
    "a source": 'sources = ["../common/a.glsl"]',
    "a pattern": 'sources = ["../common/a*.glsl"]',
    "a link": 'sources = ["linked.glsl"]',
    "an include path": 'sources = ["including.glsl"]\ninclude = ["../common"]',
    "an image": '[[case]]\nsource = "sampling.glsl"\nparameters = { t = "../common/t.png" }',
    "a field": '[[case]]\nsource = "sampling.glsl"\nparameters = { t = "../common/f.glsl" }',
    "a wrapper": 'sources = ["sampling.glsl"]\n[frames]\ngles300 = "../common/w.jinja"',
}


@pytest.mark.filterwarnings("ignore:.*not set")
@pytest.mark.parametrize("what", READERS)
def test_a_project_reads_only_in_its_repository_unless_granted_more(
    write, folder, monkeypatch, what
):
    write("common/a.glsl", PICTURE)
    write("common/f.glsl", "vec4 field(vec2 p) { return p.xyxy; }")
    write("common/w.jinja", "{{ default }}")
    Image.new("RGB", (2, 2)).save("common/t.png")
    write("game/sampling.glsl", SAMPLING)
    write("game/including.glsl", '#include "a.glsl"\n// @size 4')
    write("game/shadergen.toml", READERS[what])
    (folder / "game/linked.glsl").symlink_to("../common/a.glsl")
    monkeypatch.chdir("game")
    with pytest.raises(shadergen.UsageError, match="outside the project and its git repository"):
        shadergen.run_tests([], ["gles300"], update=True)
    assert shadergen.run_tests([], ["gles300"], update=True, include=["../common"]).passed
    write(".git", "gitdir: elsewhere")
    assert shadergen.run_tests([], ["gles300"]).passed


@pytest.mark.parametrize("linked", ["k.glsl", "include", "w.jinja", "a.glsl"])
def test_the_cache_notices_a_repointed_link(write, folder, linked):
    files = {
        "a.glsl": "#include <k.glsl>\nvec4 effect(Inputs i) { return vec4(K, K, K, VALUE); }\n",
        "k.glsl": "const float K = VALUE;",
        "w.jinja": "{{ default }}\n// VALUE",
    }
    write("shadergen.toml", 'include = ["include"]\n[frames]\ngles300 = "w.jinja"')
    for name, text in files.items():
        write(f"v1/{name}", text.replace("VALUE", "0.125"))
        write(f"v2/{name}", text.replace("VALUE", "0.875"))
        if name != "k.glsl" or linked == name:
            (folder / name).symlink_to(f"v1/{name}")
    (folder / "include").symlink_to("v1")
    assert "0.875" not in shadergen.build(["a.glsl"], ["gles300"])[0].shader.code
    (folder / linked).unlink()
    (folder / linked).symlink_to("v2" if linked == "include" else f"v2/{linked}")
    assert "0.875" in shadergen.build(["a.glsl"], ["gles300"])[0].shader.code


def test_a_bake_samples_what_an_earlier_one_has_just_written(write):
    write("b.glsl", SAMPLING)
    first = '[[bake]]\nsource = "a.glsl"\noutput = "a.npy"\n'
    second = '[[bake]]\nsource = "b.glsl"\noutput = "b.npy"\nparameters = { t = "a.npy" }'
    for value, settings in ((0, first), (1, first + second)):
        write("a.glsl", f"vec4 field(vec2 p) {{ return vec4({value}); }}")
        write("shadergen.toml", settings)
        shadergen.bake_project()
    assert np.load("b.npy").min() == 1
