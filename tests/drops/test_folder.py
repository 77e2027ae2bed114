"""Dropping again."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import shadergen
from shadergen.project.model import ENGINE_NAMES, EXTRAS
from tests.helpers.sources import GRADIENT, RAMP


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("engine", ENGINE_NAMES)
def test_the_same_sources_give_the_same_bytes_anywhere_and_in_any_order(
    command, write, folder, engine
):
    texts = {"glow": GRADIENT, "ramp": RAMP, "twice": "float twice(float x) { return 2.0 * x; }"}
    sources = [write(f"one/{name}.glsl", text) for name, text in texts.items()]
    assert command("drop", engine, *sources, "--size", "4", "-o", "one/out").returncode == 0
    for name, text in reversed(texts.items()):
        source = write(f"ß two/{name}.glsl", text.replace("\n", "\r\n"))
        shadergen.drop(engine, [source], "ß two/out", size=4 if name == "ramp" else None)
    files = snapshot(folder / "one/out")
    assert files == snapshot(folder / "ß two/out")
    assert not any(
        name.endswith(".py") or str(folder).encode() in data for name, data in files.items()
    )
    overviews = {"README.md", ".shadergen-drop.json", "shadergen-example.js", "Example.qml"}
    readme = files["README.md"].decode()
    assert [name for name in files.keys() - overviews if f"`{name}`" not in readme] == []
    # Each language of snippets has a test that runs them.
    assert set(re.findall(r"```(\w+)", readme)) <= {"js", "hlsl", "qml"}


def test_the_readme_and_the_example_have_what_is_in_the_folder(write, folder):
    def drop(name, text):
        shadergen.drop("webgl", [write(f"{name}.glsl", text)], "out", size=2)
        readme, page = ((folder / "out" / each).read_text() for each in ("README.md", "index.html"))
        return re.findall(r"## `(.*)\.js`", readme), re.findall('<canvas id="(.*?)"', page)

    assert drop("b", RAMP) == (["b"], ["b-viewer"])
    assert drop("a", GRADIENT) == (["a", "b"], ["a", "b-viewer"])
    assert drop("b", GRADIENT) == (["a", "b"], ["a", "b"])
    (folder / "out/a.js").unlink()
    assert drop("c", GRADIENT) == (["b", "c"], ["b", "c"])
    # An earlier release recorded no entries, so only the files of its sources can be named.
    record = json.loads((folder / "out/.shadergen-drop.json").read_text())
    del record["entries"]
    write("out/.shadergen-drop.json", json.dumps(record))
    assert drop("d", GRADIENT) == (["d"], ["d"])
    assert "`c.js`" in (folder / "out/README.md").read_text()


def test_generated_files_are_updated_and_edited_ones_are_not(command, write, folder):
    def drop(*arguments):
        return command("drop", "godot", "glow.glsl", "--also", "include", "-o", "out", *arguments)

    write("glow.glsl", GRADIENT)
    drop()
    shader, scene, include = (
        folder / f"out/glow{end}" for end in (".gdshader", "_demo.tscn", ".gdshaderinc")
    )
    scene.write_text("mine")
    shader.write_bytes(shader.read_bytes().replace(b"\n", b"\r\n"))  # git's doing, and no edit
    result = drop("--set", "gain=0.75")
    assert (result.returncode, scene.read_text()) == (0, "mine")
    assert "kept out/glow_demo.tscn" in result.stderr and "= 0.75" in shader.read_text()

    include.write_text("mine too")
    for _ in range(2):
        result = drop()
        assert (result.returncode, include.read_text()) == (1, "mine too")
        assert (
            "did not update out/glow.gdshaderinc" in result.stderr and "= 0.5" in shader.read_text()
        )
    assert drop("--force").returncode == 0
    assert "colorAt" in include.read_text() and "gd_scene" in scene.read_text()


@pytest.mark.parametrize("manifest", [None, "[]", "<<<<<<< a merge conflict"])
def test_a_file_of_the_users_is_never_taken_over(write, manifest):
    page = write("out/index.html", "mine")
    if manifest:
        write("out/.shadergen-drop.json", manifest)
    for _ in range(2):
        files = shadergen.drop("webgl", [write("glow.glsl", GRADIENT)], "out")
        assert [file.path.name for file in files if file.status == "blocked"] == ["index.html"]
    assert page.read_text() == "mine"


def test_a_faulty_source_changes_nothing(command, write, folder):
    shadergen.drop("webgl", [write("glow.glsl", GRADIENT)], "out")
    before = snapshot(folder / "out")
    result = command(
        "drop", "webgl", "glow.glsl", write("bad.glsl", "void f( {"), "--set", "gain=1", "-o", "out"
    )
    assert (result.returncode, snapshot(folder / "out")) == (1, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("godto sky-clouds -o out", "did you mean 'godot'"),
        ("godot sky-clouds", "Missing option '-o'"),
        ("godot sky-clouds --set scael=2 -o out", "did you mean 'scale'"),
        ("qt a_b.glsl a-b.glsl -o out", "would both be called"),
        ("qt a_b.glsl -o a-b.glsl", "cannot write"),
        ("qt item.glsl -o out", "Item is already a type in QML"),
        ("", "lists a [[drop]]"),
    ],
)
def test_wrong_use(command, write, folder, arguments, message):
    for name in ("a_b", "a-b", "item"):
        write(f"{name}.glsl", GRADIENT)
    result = command("drop", *arguments.split())
    assert (result.returncode, message in result.stderr, (folder / "out").exists()) == (
        2,
        True,
        False,
    )


def test_the_project_lists_drops(command, write, folder, monkeypatch):
    write("shaders/glow.glsl", GRADIENT)
    write(
        "shadergen.toml",
        'sources = ["shaders/*.glsl"]\n[[drop]]\nengine = "three"\noutput = "web"\nparameters = { gain = 0.125 }',
    )
    monkeypatch.chdir("shaders")
    assert command("drop").returncode == 0
    assert '"default": [0.125]' in (folder / "web/glow.js").read_text()


def test_names_in_another_script_stay_apart(write, folder):
    for name, value in (("雲", "0.123"), ("空", "0.456")):
        source = write(f"{name}.glsl", f"vec4 effect(Inputs i) {{ return vec4({value}); }}")
        shadergen.drop("webgl", [source], "out")
    texts = "".join(path.read_text("utf-8") for path in folder.glob("out/*.js"))
    assert "0.123" in texts and "0.456" in texts


def test_a_source_does_not_replace_the_files_of_another(write):
    library = "float f(float x) { return x; }"
    shadergen.drop("webgl", [write("café.glsl", library)], "out")
    with pytest.raises(shadergen.UsageError, match="would replace the files of 'café'"):
        shadergen.drop("webgl", [write("cafe.glsl", library)], "out")


def test_drops_at_once_keep_each_others_records(write, folder, command):
    sources = [write(f"own{n}.glsl", "float f(float x) { return x; }") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda source: command("drop", "webgl", source, "-o", "out"), sources))
    recorded = json.loads((folder / "out/.shadergen-drop.json").read_text())["files"]
    assert {f"own{n}.js" for n in range(4)} <= recorded.keys()
    assert (folder / "out/README.md").read_text().count("## `own") == 4


def test_godot_gets_what_a_picture_needs_what_is_asked_for_and_what_it_had(write, folder):
    def drop(name, **settings):
        files = shadergen.drop("godot", [f"{name}.glsl"], name, **settings)
        own = {file.path.name.removeprefix(name) for file in files if name in file.path.name}
        listed = (folder / name / "README.md").read_text()
        assert all((name + end in listed) == (end in own) for end in EXTRAS.values())
        return own - {".gdshader", ".tres", "_demo.tscn"}

    write("glow.glsl", GRADIENT)
    write("rim.glsl", "vec4 effect(Inputs i) { return vec4(i.normal, 1.0); }")
    assert drop("glow") == set()
    assert drop("rim") == {"_spatial.gdshader", "_spatial.tres"}
    assert drop("glow", also=["sky"]) == drop("glow") == {"_sky.gdshader", "_sky.tres"}
    with pytest.raises(shadergen.UsageError, match="did you mean 'mesh'"):
        drop("glow", also=["mash"])
