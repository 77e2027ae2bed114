import subprocess
import sys

import pytest

import shadergen

OPTIONS = """{% set octaves = option("octaves", 2) %}
{% set mode = option("mode", "soft", ["soft", "hard"]) %}
float f() { return {{ octaves + 1 }}.0 * {{ 10 if option("loud", false) else 20 }}.0; } // {{ mode }}
"""


def code(path, **settings):
    return shadergen.generate(path, "gles300", **settings).code


def error(path, **settings):
    with pytest.raises(shadergen.ShadergenError) as raised:
        code(path, **settings)
    return str(raised.value)


def test_options_have_defaults_and_types(write):
    source = write("a.glsl.jinja", OPTIONS)
    assert "3.0 * 20.0" in code(source)
    assert "8.0 * 10.0" in code(source, options={"octaves": "7", "loud": "true"})
    assert "did you mean 'octaves'" in error(source, options={"octave": "3"})
    assert "takes a whole number" in error(source, options={"octaves": "2.5"})
    assert "soft, hard" in error(source, options={"mode": "x"})


def test_filters_do_not_see_the_line_marks(write):
    text = "{% set n %}\n4\n{% endset %}\nfloat f() { return {{ n | int }}.0 + {{ n | trim }}.0; }"
    assert "4.0 + 4.0" in code(write("a.glsl.jinja", text))


def test_an_error_shows_the_templates_own_line(write):
    text = "{# a\ncomment #}\n{% for n in (2, 3) %}\nfloat f(vec{{ n }} p) {\n    return vec{{ n }}(p).x * oops;\n}\n{% endfor %}\n"
    assert error(write("a.glsl.jinja", text)).splitlines() == [
        "a.glsl.jinja:5:30: error: no variable named 'oops'",
        "    5 |     return vec{{ n }}(p).x * oops;",
        "      |                              ^^^^",
    ]


def test_also_through_macros_and_includes(write):
    write(
        "parts.jinja", "{% macro part() %}\n// fine\nfloat f() { return nope; }\n{% endmacro %}\n"
    )
    write("inner.glsl.jinja", '{% from "parts.jinja" import part %}\n\n{{ part() }}')
    assert error(write("a.glsl", '\n#include "inner.glsl"')).startswith("parts.jinja:3:20: error:")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("{{ missing }}", "'missing' is undefined"),
        ("{% if %}", "Expected an expression"),
        ("{{ 1 / 0 }}", "division by zero"),
        ('{% include "absent.jinja" %}', "cannot find 'absent.jinja'"),
        ('{% include "../secret.txt" %}', "not inside the project"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ option.__func__.__globals__ }}", "unsafe"),
        ("{{ cycler.__init__.__globals__.os }}", "unsafe"),
        ("{{ '{0.__class__}'.format(1) }}", "unsafe"),
    ],
)
def test_a_faulty_or_prying_template_is_refused_at_its_line(write, line, complaint):
    write("secret.txt", "secret")
    message = error(write("shaders/a.glsl.jinja", f"// one\n{line}\n"))
    assert message.startswith("shaders/a.glsl.jinja:2:1: error: ")
    assert complaint in message


def test_python_files_beside_a_template_are_not_imported(write):
    write("jinja2.py", "open('imported', 'w')")
    source = write("a.glsl.jinja", OPTIONS)
    script = f"import shadergen; shadergen.generate('{source.name}', 'wgsl')"
    subprocess.run([sys.executable, "-P", "-c", script], check=True)
    assert not (source.parent / "imported").exists()
