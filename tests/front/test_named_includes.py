"""Materials that are included under a name, and blended."""

import re

import numpy as np
import pytest

import shadergen
from shadergen.front.named_includes import MIXING
from shadergen.front.snippets import predeclared, symbols
from tests.helpers.diagnostics import said

MATERIAL = "void material(Inputs i, inout Material m)"
# It has one of everything that could collide with the source that includes it.
MOSS = f"""{{% set stripes = option("stripes", 2) %}}
#include <shadergen/noise/perlin.glsl>
#define LEVEL 0.25
struct Leaf {{ float size; }};
uniform Leaf leaf = Leaf(0.5);
uniform vec3 tint = vec3(0.2, 0.6, 0.1); // @color
uniform Wind {{ float speed; }} wind;
const float PI = 3.0;
float calls = 0.0;
float perlin(float x) {{ return perlin(vec2(x, LEVEL)); }}
float displacement(Inputs i) {{ return 0.1 * i.uv.x; }}
{MATERIAL} {{
    calls += 1.0;
    m.albedo = tint * leaf.size * calls + wind.speed;
    m.height = 0.1 * perlin(PI * {{{{ stripes }}}}.0 * i.uv.x) * i.uv.y;
}}
"""
TWICE = f"""#define PI 3.14
#include <shadergen/noise/perlin.glsl>
#include "moss.glsl" as near
#include "moss.glsl" as far
const float LEVEL = 0.5;
uniform vec3 far_tint = vec3(0.9, 0.1, 0.1);
float displacement(Inputs i) {{ return near_displacement(i); }}
{MATERIAL} {{ m = mix(near(i), far(i), step(LEVEL + 0.0 * perlin(i.uv), i.uv.y)); }}
"""


def bake(source, name, **settings):
    return shadergen.bake(source, map=name, size=8, format="rgba32f", **settings)[..., :3]


@pytest.mark.filterwarnings("ignore:.*speed")
def test_each_copy_is_the_material_alone_with_settings_of_its_own(write):
    write("moss.glsl.jinja", f"// @antialias off\n\n{MOSS}")
    write("twice.glsl", f"// @antialias off\n\n{TWICE}")
    own = {"tint": (0.9, 0.1, 0.1), "leaf.size": 0.8, "wind.speed": 0.1}
    settings = {
        "options": {"far_stripes": 3},
        "parameters": {"far_leaf.size": 0.8, "far_wind.speed": 0.1},
    }
    for name in ("albedo", "normal"):
        near = bake("moss.glsl.jinja", name)
        far = bake("moss.glsl.jinja", name, options={"stripes": 3}, parameters=own)
        assert np.abs(near - far).max() > 0.05
        wanted = np.vstack([near[:4], far[4:]])
        assert bake("twice.glsl", name, **settings) == pytest.approx(wanted, abs=1e-5)
    assert bake("twice.glsl", "displacement")[0, 2, 0] == pytest.approx(0.1 * 2.5 / 8)


def test_a_blend_has_the_slopes_of_heights_of_normals_and_of_the_step_between(write):
    write("ramp.glsl", f"{MATERIAL} {{ m.height = 0.4 * i.uv.x; }}")
    write("set.glsl", f"{MATERIAL} {{ m.height = i.uv.y; m.normal = vec3(0.0, 0.6, 2.0); }}")
    write(
        "inner.glsl",
        f"""#include "ramp.glsl" as ramp
        #include "set.glsl" as set
        {MATERIAL} {{ m = mix(ramp(i), set(i), i.uv.x); }}""",
    )
    write(
        "outer.glsl",
        f'#include "inner.glsl" as both\n{MATERIAL} {{ m = mix(both(i), blankMaterial(), 0.5); }}',
    )
    v, u = (np.mgrid[:8, :8] + 0.5) / 8
    tilt = 0.5 * np.stack([-(0.4 * (1 - u) + v - 0.4 * u), 0.3 * u], axis=-1)
    normal = bake("outer.glsl", "normal")
    assert normal[..., :2] / normal[..., 2:] == pytest.approx(tilt, abs=1e-4)


def test_a_blend_is_opaque_shares_the_library_and_has_groups_in_godot(write):
    write(
        "two.glsl",
        f"""#include "stone" as rock
        #include <shadergen/effects/wood.glsl> as color
        uniform float share = 0.5;
        {MATERIAL} {{ m = mix(rock(i), color(i), share); }}""",
    )
    (program,) = shadergen.describe(["two.glsl"])
    assert program.interface.surface.sets.isdisjoint({"alpha", "emission", "normal"})
    names = [(f.callee.name, f.callee.types) for f in program.module.functions]
    assert len(set(names)) == len(names)
    shader = shadergen.generate("two.glsl", "godot")
    sections = {each["parameter"]: each.get("section") for each in shader.reflection["uniforms"]}
    assert [sections[name] for name in ("rock_seed", "color_seed", "share")] == [
        *("rock", "color", None)
    ]
    order = re.findall(r"group_uniforms ?(\w*);|uniform \w+ (\w+_seed|share)\b", shader.code)
    groups = {name: order[n - 1][0] for n, (_, name) in enumerate(order) if name}
    assert groups == {"rock_seed": "Rock", "color_seed": "Color", "share": ""}


def test_every_field_is_mixed():
    fields = symbols(predeclared(()))["Material"].fields
    assert re.findall(r"mix\(a\.(\w+)", MIXING.read_text()) == [field.name for field in fields]


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (
            "#include <shadergen/effects/stone.glsl>\n#include <shadergen/effects/wood.glsl>",
            "2: this makes a second material(); write #include <shadergen/effects/wood.glsl> as N",
        ),
        ('#include "stone" as', "1: 'as' takes one name"),
        ('#include "stne" as rock', "1: cannot find 'stne'"),
        ('#include "stone" as a\n#include "wood" as a', "2: 'a' is taken"),
        ('#include "cloud-detail" as a', "1: this file has no void material("),
        ('#include "stone" as a\nuniform float a_seed;', "2: 'a_seed' is a uniform uint elsewhere"),
        ('float a_seed;\n#include "stone" as a', "2: 'a_seed' is already declared"),
    ],
)
def test_a_mistake_gets_one_error(lines, wanted):
    errors = [line for line in said(f"{lines}\n{MATERIAL} {{}}") if "declared here" not in line]
    assert [error[: len(wanted)] for error in errors] == [wanted]
