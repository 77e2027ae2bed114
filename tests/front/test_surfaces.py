"""The directives and inputs that only a material has, and the mistakes that can be made with them."""

import re

import pytest

import shadergen

SCREEN = "uniform sampler2D s; // @screen\n"
CUT = "// @double_sided\n// @alpha_test 0.3"


def material(before, body=""):
    return f"{before}\nvoid material(Inputs i, inout Material m) {{ {body} }}"


def effect(before, value="vec4(1.0)"):
    return f"{before}\nvec4 effect(Inputs i) {{ return {value}; }}"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (material("// @two_sided"), "1:4: error: unknown directive '@two_sided'; did you mean '@d"),
        (material("// @double-sided"), "did you mean '@double_sided'?"),
        (material("// @alpha test 0.5"), "did you mean '@alpha_test'?"),
        (material("// @unlit"), "did you mean '@unshaded'?"),
        (material("// @alpha_test 2"), "a number above 0 and up to 1"),
        (material("uniform float a; // @per_instance"), "did you mean '@instance'?"),
        (material("uniform mat3 a; // @instance"), "@instance does not apply to mat3"),
        (material("uniform float iTime; // @instance"), "the host supplies 'iTime'"),
        (material("struct A { float x; // @instance\n};\nuniform A a;"), "for a whole uniform"),
        (material("uniform vec3 a, b, c, d, e; // @instance"), "none has room for this one"),
        (material("uniform float a; // @screen"), "@screen needs a sampler2D, not float"),
        (material("uniform sampler2D s; // @depth @srgb"), "@srgb does not go with @depth"),
        (material("", "m.albedo = i.colour.rgb;"), "did you mean 'color'?"),
        (material("float displacement(Inputs i) { return i.depth; }"), "have no Inputs.depth"),
        (
            material(SCREEN + "float displacement(Inputs i) { return texture(s, i.uv).r; }"),
            "vertices, which have no screen",
        ),
        (effect("", "i.color"), "2:32: error: only a material has Inputs.color"),
        (effect("// @additive"), "1:4: error: only a material can be @additive"),
        (effect(SCREEN, "texture(s, i.uv)"), "only a material can read the screen"),
        (effect("uniform vec4 a; // @instance", "a"), "only a material can have a value for each"),
    ],
)
def test_a_mistake_is_named(write, source, message):
    with pytest.raises(shadergen.ShadergenError, match=re.escape(message)):
        shadergen.generate(write("a.glsl", source), "gles300")


def test_another_structs_field_of_the_same_name_is_no_input(write):
    other = "struct Hit { vec4 color; };\nvec4 paint() { Hit i = Hit(vec4(1.0)); return i.color; }"
    assert shadergen.render(write("a.glsl", effect(other, "paint()")), size=1).min() > 0.99


def test_an_included_material_keeps_its_directives_unless_it_is_one_part_of_another(write):
    write("cut.glsl", material(CUT, "m.alpha = i.uv.x;"))

    def alphas(source):
        return shadergen.render(write("a.glsl", source), size=(2, 1))[0, :, 3].round(2).tolist()

    part = '#include "cut.glsl" as cut'
    assert alphas('#include "cut.glsl"') == [0, 1]
    assert alphas(material(f"{CUT}\n{part}", "m = cut(i);")) == [0, 1]
    with pytest.warns(shadergen.ShaderWarning, match="@alpha_test does not reach a source that"):
        assert alphas(material(f"// @double_sided\n{part}", "m = cut(i);")) == pytest.approx(
            [0.25, 0.75]
        )
