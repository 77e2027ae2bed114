"""Absurd input is refused, under a memory cap; large input is compiled."""

import resource

import pytest

import shadergen
from tests.helpers.sources import shadertoy
from tests.helpers.targets import TARGETS, Trial, faults_by_name

pytestmark = pytest.mark.draws

DOUBLING = "#define A0 x\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60)) + "A60"
ABSURD = {
    "size": ("a.glsl", " " * 5_000_000, "larger than 4 MiB"),
    "tokens": ("a.glsl", ";" * 2_000_000, "more than 1,000,000 tokens"),
    "include cycle": ("a.glsl", '#include "a.glsl"', "includes nest more than"),
    "macro doubling": ("a.glsl", DOUBLING, "macros expand to more than"),
    "macro nesting": ("a.glsl", "#define f(x) x\n" + "f(" * 5000 + ")" * 5000, "macros"),
    "token doubling": ("a.glsl", "#define d(x) x##x\n#define e(x) d(x)\n" + "e(" * 40 + "x" + ")" * 40, "'##' makes"),
    "parentheses": ("a.glsl", "float x = " + "(" * 50_000, "nests more than"),
    "blocks": ("a.glsl", "void f() " + "{" * 50_000, "nests more than"),
    "signs": ("a.glsl", "float x = " + "- " * 50_000, "nests more than"),
    "array": ("a.glsl", "float a[1000000000];", "at most"),
    "template time": ("a.glsl.jinja", "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "within 5 s"),
    "template output": ("a.glsl.jinja", "{% for a in range(99999) %}{{ 'x' * 9999 }}{% endfor %}", "writes more than"),
    "template memory": ("a.glsl.jinja", "{% set s = 'x' * 2**33 %}{{ s }}", "needs more than 512 MiB"),
    "template recursion": ("a.glsl.jinja", "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nests too deeply"),
}  # fmt: skip


@pytest.mark.parametrize("name", ABSURD)
def test_is_refused(write, command, name):
    file, text, complaint = ABSURD[name]
    write(file, text)
    result = command(
        "build", file, "-t", "gles300",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )  # fmt: skip
    assert result.returncode == 1
    assert result.stderr.startswith(f"{file}:")
    assert complaint in result.stderr
    assert len(result.stderr) < 1500


def test_includes_that_multiply_are_refused(write):
    for n in range(40):
        write(f"{n}.glsl", f'#include "{n + 1}.glsl"\n' * 2 * (n < 39))
    with pytest.raises(shadergen.SourceError, match="10,000 files"):
        shadergen.generate("0.glsl", "wgsl")


def test_long_and_deep_code_runs_everywhere():
    chain = " ".join(f"if (int(p.x) == {n}) c.r = {n}.0 / 300.0; else" for n in range(300))
    steps = [[(n / 300, 0, 0, 0) if n < 300 else (0, 1, 0, 0) for n in range(304)]]
    trials = {
        "sum": Trial(
            shadertoy(f"c = vec4({' + '.join(['iResolution.z'] * 2000)}) / 4000.0;"), 0.5, (2, 2)
        ),
        "constant sum": Trial(
            shadertoy("c = vec4(S) / 4000.0;", f"const float S = {' + '.join(['1.0'] * 2000)};"),
            0.5,
            (2, 2),
        ),
        "calls": Trial(shadertoy(f"c = vec4({'abs(' * 150}iResolution.z{')' * 150});"), 1, (2, 2)),
        "else if": Trial(
            shadertoy(f"c = vec4(0.0); {chain} c.g = 1.0;"), steps, (304, 1), as_users_run=True
        ),
    }
    assert faults_by_name(trials) == {name: {} for name in trials}


def test_long_tables_are_right_although_llvmpipe_cannot_nest_that_deep():
    value = "sqrt({n}.0 / 200.0 * iResolution.z)"
    forms = {
        "returns": ("", f"if (n == {{n}}) return {value};", "return 1.0;"),
        "switch": ("switch (n) {", f"case {{n}}: return {value};", "} return 1.0;"),
        "stretches": (
            "for (int k = 0; k < 2; k++) {",
            f"float v{{n}} = {value}; if (n + k == {{n}} + 1000 * k) return v{{n}};",
            "} return 1.0;",
        ),
        "conditionals": ("return", f"n == {{n}} ? {value} :", "1.0;"),
    }
    expected = [[[(n / 200) ** 0.5 if n < 150 else 1] for n in range(152)]]
    trials = {}
    for name, (start, row, end) in forms.items():
        table = "\n".join([start, *(row.format(n=n) for n in range(150)), end])
        source = shadertoy("c = vec4(f(int(p.x)));", f"float f(int n) {{ {table} }}")
        trials[name] = Trial(source, expected, (152, 1), as_users_run=True)
    assert faults_by_name(trials) == {name: {} for name in trials}


def test_twenty_thousand_lines_compile(write):
    chain = "".join(
        f"float f{n + 1}(float x) {{\n    x *= 0.5;\n    return f{n}(x) + 1.0;\n}}\n"
        for n in range(5000)
    )
    source = write(
        "long.glsl", shadertoy("c.x = f5000(p.x);", "float f0(float x) { return x; }\n" + chain)
    )
    for target in TARGETS[2:]:
        assert shadergen.generate(source, target).code.count("x *= 0.5;") == 5000
