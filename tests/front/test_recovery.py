"""Every independent error is reported, and nothing that only follows from another."""

import pickle
import re

import pytest

import shadergen
from tests.helpers.diagnostics import effect, said
from tests.helpers.sources import GRADIENT, ROOT

# Each `!` marks one error on its line, and is taken out before compiling.
BODIES = {
    "types": "float a = vec2(1.0); !\nvec3 b = true; !\nb.x = a;\na.z = 1.0; !",
    "operands": "float b = nope + other(zip); ! ! !\nb = nope;",
    "unknown type": "flaot a = 1.0; !\nfloat b = a * 2.0;\nint c = b; !",
    "semicolon": "float a = 1.0 !\nint b = a; !",
    "syntax": "float a, b = 1.0 +; !\nfloat c = a * b;\nint d = c; !",
    "parenthesis": "vec2 v = vec2(1.0)); !\nv.x = (1.0 + 2.0; !\nv.y = 1.0;",
    "semicolon for comma": "vec2 v = vec2(1.0; 2.0); !\nv.z; \nint d = 1.5; !",
    "loop header": "for (int n = 0; n < ; n++) { !\nfloat q = float(n);\nq.z = 1.0; !\nbreak;\n}",
    "condition": "if (i.uv.x >) { !\nint d = 1.5; !\n} else {\nint e = 2.5; !\n}\nbreak; !",
    "typed condition": "while (1) { !\nint d = 1.5; !\n}",
    "constant": "const int N = 1.5; !\nfloat a[N];\na[0] = 1.0;",
    "switch": "switch (1.0) { !\ncase x: break; !\ncase 1: case 1: break; !\n}",
    "characters": 'float z = 1.0 $ 2.0; !\nfloat y = z;\ny = "a"; !',
    "shadowing": "{ float i = ; !\ni += 1.0; }\ni.uv.z; !",
}
DECLARATIONS = {
    "field": ("struct S { flaot a; }; !\nS f(S s) { return s; }", "f(S(1.0)).a;"),
    "parameter": ("float f(flaot x) { !\nreturn x + y; } !", "f(1.0);"),
    "header": ("float f(float x,) { return x; } !\nfloat g() { return true; } !", "f(1.0); g();"),
    "include": ('#include "nowhere.glsl" !', "fromThere();\nint d = 1.5; !"),
    "macros": ("#define F(a, a) 1 !\n#define G(a) a", "F(1, 2);\nG(1, 2); !\nint d = 1.5; !"),
    "macro syntax": ("#define F(a) (a 1)", "F(1); !\nF(2);"),
    "conditional": ("#if 1 + !\nfloat k;\n#endif", "k = 1.0;\nint d = 1.5; !"),
    "definitions": ("int f() { return 1; }\nint f() { return 2; } !\nint g();", "f();\ng(); !"),
    "all phases": ("! // @sise 3\n#define !\nfloat a = ; !\nuniform int n; ! // @color", "n++; !"),
    "lost brace": ("float f() { return true; } !\nfloat g() { if (true) { return 1.0; }", ""),
}
SOURCES = {name: effect(body) for name, body in BODIES.items()}
SOURCES |= {name: effect(body, before) for name, (before, body) in DECLARATIONS.items()}
SOURCES["lost brace"] = SOURCES["lost brace"].replace("i) {", "i) { !")


@pytest.mark.parametrize("name", SOURCES)
def test_the_marked_lines_and_no_others(name):
    lines = SOURCES[name].splitlines()
    marked = [number for number, line in enumerate(lines, 1) for _ in range(line.count("!"))]
    errors = said(SOURCES[name].replace("!", ""))
    assert [int(error.partition(":")[0]) for error in errors] == marked, errors


@pytest.mark.parametrize("name", ["real_raymarcher", "struct_nested", "switch_scopes_and_jumps"])
def test_one_lost_symbol_is_at_most_one_error(name):
    text = (ROOT / f"tests/conformance/valid/{name}.glsl").read_text("utf-8")
    text = re.sub("//.*", "", text)
    # A macro that has lost a parenthesis is wrong only where it is used.
    for match in re.compile(r"[;,)=}]").finditer(text, text.find("\n", text.rfind("#") + 1)):
        errors = said(text[: match.start()] + " " + text[match.end() :])
        assert len(errors) <= 1, errors


def test_a_build_reports_every_source(command, write):
    sources = [write(f"{name}.glsl", effect("int n = 0.5;\nnope;")).name for name in "ab"]
    result = command("build", sources[0], write("good.glsl", GRADIENT), sources[1])
    assert re.findall(r"(\w)\.glsl:(\d):\d: error", result.stderr) == [
        *zip("aabb", "3434", strict=True)
    ]


def test_a_flood_is_cut_off():
    errors = said(effect("int(true, 1);\n" * 5000))
    assert (len(errors), errors[-1]) == (101, "0: stopped after 100 errors")


def test_errors_are_records_that_survive_pickling(write):
    with pytest.raises(shadergen.SourceError) as raised:
        shadergen.generate(path := write("a.glsl", effect("  BAD;", "#define BAD nope")), "wgsl")
    (error,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert error[:3] == ("error", "no variable named 'nope'", (path, 3, 3, 3, "  BAD;"))
    assert [(note.severity, note.place.line) for note in error.notes] == [("note", 1)]
