"""What is read of a .gdshader without Godot: its files, its uniforms and its faulty directives."""

import pytest

import shadergen
from shadergen.support import reads

CANVAS = "shader_type canvas_item;\n"
PROJECT = """config_version=5

[rendering]

renderer/rendering_method="mobile"
renderer/rendering_method.web="gl_compatibility"

[shader_globals]

wind={
"type": "vec3",
"value": Vector3(1, -2.5, 3e-05)
}
turn={
"type": "mat3",
"value": Basis(1, 2, 3, 4, 5, 6, 7, 8, 9)
}
flags={
"type": "bvec3",
"value": 5
}
noise={
"type": "sampler2D",
"value": "res://noise.tres"
}
"""


def parameters(path, **settings):
    (program,) = shadergen.describe([path], **settings)
    return program.parameters


def test_uniforms_are_parameters_with_their_hints_and_defaults(write):
    text = """shader_type spatial;
    const float HALF = 0.5;
    #define TWICE(x) (2.0 * x)
    group_uniforms look;
    /** How much
     * light. */
    uniform highp float gain : hint_range(-1, TAU, 0.1) = TWICE(HALF);
    uniform vec4 tint : source_color; // The tint
    struct Lamp { float power; };
    float shade(float x) { if (x > 0.0) { return 1.0; } return x; }
    instance uniform int filter : hint_enum("Off", "On") = 1;
    uniform mat2 turn;
    uniform vec2[2] points;
    uniform sampler2D layers[2] : filter_nearest;
    uniform sampler2D screen : hint_screen_texture;
    // uniform float commented;
    uniform bvec2 axes = bvec2(true, false);"""
    found = parameters(write("a.gdshader", text))
    assert {name: each.default for name, each in found.items()} == {
        "gain": (1.0,),
        "tint": (0, 0, 0, 1),
        "filter": (1,),
        "turn": (1, 0, 0, 1),
        "points": (0, 0, 0, 0),
        "layers[0]": (),
        "layers[1]": (),
        "axes": (True, False),
        "sun": (-0.45, 0.55, 0.7),
        "sunLight": (1, 1, 1),
        "SCREEN": (),
    }
    assert found["gain"].range == (-1, 6.283185, 0.1)
    assert [found[n].label for n in ("gain", "tint", "filter")] == [
        "How much light.",
        "The tint",
        "Off, On",
    ]
    assert found["tint"].color


@pytest.mark.parametrize(
    ("condition", "options", "names"),
    [
        ("CURRENT_RENDERER == RENDERER_COMPATIBILITY", {}, "a"),
        ("CURRENT_RENDERER == RENDERER_COMPATIBILITY", {"renderer": "mobile"}, "b"),
        ("defined(ON) and ON && not defined OFF", {}, "a"),
        # Only Godot evaluates floats, so either uniform may exist.
        ("LEVEL > 0.25", {}, "ab"),
    ],
)
def test_conditions_choose_the_uniforms(write, condition, options, names):
    branches = "#define X 1\nuniform int a;\n#else\n#define X 2\nuniform int b;\n#endif"
    text = f"{CANVAS}#define ON true\n#define LEVEL 0.5\n#if {condition}\n{branches}"
    assert list(parameters(write("a.gdshader", text), options=options))[:-2] == list(names)


def test_the_project_gives_the_renderer_the_globals_and_the_includes(write):
    files = [
        write("my game/project.godot", PROJECT.replace("\n", "\r\n")),
        write("my game/lib/wind.gdshaderinc", '#include "turn.gdshaderinc"\nglobal uniform vec3 wind;'),
        write("my game/lib/turn.gdshaderinc", "\ufeffglobal uniform mat3 turn;\r\n"),
        write("my game/flags.gdshaderinc", "global uniform bvec3 flags;"),
        write("my game/flags.gdshaderinc.uid", "uid://b1\n"),
    ]  # fmt: skip
    includes = ("res://lib/wind.gdshaderinc", "../lib/turn.gdshaderinc", "uid://b1")
    source = write("my game/é/a.gdshader", CANVAS + "".join(f'#include "{n}"\n' for n in includes))
    with reads.recording() as read:
        (program,) = shadergen.describe([source])
    assert program.options["renderer"].default == "mobile"
    assert program.parameters["wind"].default == pytest.approx((1, -2.5, 3e-5))
    assert program.parameters["turn"].default == (1, 4, 7, 2, 5, 8, 3, 6, 9)
    assert program.parameters["flags"].default == (True, False, True)
    assert set(map(str, files)) <= read.keys()


def test_a_global_that_the_project_cannot_give_is_reported(write):
    write("project.godot", PROJECT)
    write("noise.tres", "")
    source = write(
        "a.gdshader", f"{CANVAS}global uniform float rain;\nglobal uniform sampler2D noise;"
    )
    with (
        pytest.warns(shadergen.ShaderWarning, match="2:22: warning: .* shader global 'rain'"),
        pytest.raises(shadergen.SourceError, match=r"3:26: .* res://noise.tres.*--set noise=FILE"),
    ):
        shadergen.render(source)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: error: a Godot shader starts with its type"),
        ("shader_type spacial;", "1:13: error: .*did you mean 'spatial'"),
        ("shader_type particles;", "1:13: error: .* has no picture"),
        ("shader_type fog;", "1:13: error: .* has no picture"),
        (CANVAS + '#include "no.gdshaderinc"', "2:10: error: cannot find 'game/no.gdshaderinc'"),
        (CANVAS + '#include "res://../out.gdshaderinc"', "2:10: .* not inside the Godot project"),
        (
            CANVAS + '#if 0\n#include "/out.gdshaderinc"\n#endif',
            "3:10: .* has to be a relative path",
        ),
        (CANVAS + '#include "project.godot"', "2:10: error: Godot includes only .gdshaderinc"),
        (CANVAS + '#include "loop.gdshaderinc"', "loop.gdshaderinc:1:10: .* including itself"),
        (CANVAS + '#include "uid://none"', "2:10: error: no file .* has the id uid://none"),
        (CANVAS + "#define A\n#define A", "3:9: error: 'A' is already defined"),
        (CANVAS + "#if QUALITY > 1\n#endif", "2:5: error: 'QUALITY' is not defined"),
        (CANVAS + "#ifdef A", "2:2: error: this #ifdef is never closed"),
        (CANVAS + "#error not here", "2:2: error: error not here"),
        (CANVAS + "#version 450", "2:2: error: Godot has no directive '#version'"),
    ],
)
def test_faults_are_located(write, text, message):
    write("game/project.godot", "")
    write("out.gdshaderinc", "")
    write("game/loop.gdshaderinc", '#include "loop.gdshaderinc"')
    with pytest.raises(shadergen.SourceError, match=message):
        parameters(write("game/a.gdshader", text))


def test_without_a_project_includes_stay_where_any_source_may_read(write, folder):
    write("lib/b.gdshaderinc", "uniform int b;")
    source = write("shaders/a.gdshader", CANVAS + '#include "../lib/b.gdshaderinc"')
    with pytest.raises(shadergen.SourceError, match="not inside the project"):
        parameters(source)
    assert "b" in parameters(source, include=[folder / "lib"])
    with pytest.raises(shadergen.SourceError, match="no folder above has a project"):
        parameters(write("shaders/a.gdshader", CANVAS + '#include "res://b.gdshaderinc"'))
