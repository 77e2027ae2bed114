import pytest

import shadergen
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.preprocessor import preprocess
from tests.helpers.sources import GRADIENT


@pytest.fixture
def expand(write):
    def expand(text):
        path = write("shaders/main.glsl", text)
        loader = Loader(path, {}, (), None)
        with (log := Log()).raising():
            tokens = preprocess([loader.load(path)], loader, log)
        return " ".join(t.text for t in tokens if t.kind not in ("comment", "blank", "end"))

    return expand


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A A + B\n#define B A\nA", "A + A"),
        ("#define f(x) x * g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g"),
        ("#define f(x) [x]\nf (f(1)) f", "[ [ 1 ] ] f"),
        ("#define f (x) x\nf", "( x ) x"),
        ("#define f\\\n(x) x\nf(1)", "1"),
        ("#define f() 1\n#define g(a, b) b a\nf() g(, (2, 3))", "1 ( 2 , 3 )"),
        ("#define f(x) x\nf(/* ) */ 1 // )\n)", "1"),
        ("#define f(a, b) a b\nf(1,\n#if 1\n2\n#else\n3\n#endif\n)", "1 2"),
        (
            "#define cat(a, b) a ## b\n#define N 2\ncat(vec, 3) cat(, x) cat(x, ) cat(N, N) cat(+, =)",
            "vec3 x x NN +=",
        ),
        ("#define A 1 /* one\n more */ + 2\nA", "1 + 2"),
        ("/* before */ #define A 1\n#\nA", "1"),
        ("flo\\\nat x; // goes on \\\ngone\ny", "float x ; y"),
        ("#if 0\n#if 1/0\n#bogus '\n#else\nno\n#endif\n#elif 1\nyes\n#elif 1/0\n#endif", "yes"),
        (
            "#if -7 / 2 == -3 && 0x10 >> 2 == 010 - 4 && (0 && 1 / 0) == ~-1 && !NOPE\nyes\n#endif",
            "yes",
        ),
        ("\n__LINE__\n#line 40\n__LINE__ __VERSION__ GL_ES", "2 40 300 1"),
        ("#version 450 core\n#ifndef GL_ES\n__VERSION__\n#endif", "450"),
        ("#pragma optimize(on)\n#extension all : warn\nx", "x"),
    ],
)
def test_expands(expand, text, expected):
    assert expand(text) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("#if 1\nx", r":1:2: .*never closed"),
        ("#endif", "without #if"),
        ("#if 1\n#else\n#elif 1\n#endif", r":3:2: .*after #else"),
        ("#if 1.5\n#endif", "only integers"),
        ("#if 1 2\n#endif", "end of #if before '2'"),
        ("#defne A", "did you mean 'define'"),
        ("#define f(a, a) a", "distinct names"),
        ("#define f(a) a\nf(1, 2)", r":2:1: .*takes 1 argument"),
        ("#define f(a) a\nf(1", "never closed"),
        ("#define cat(a, b) a ## b\ncat(+, x)", "not one token"),
        ("#error too old", "#error too old"),
        ("#include <shadergen/noise/worly.glsl>", "did you mean 'shadergen/noise/worley.glsl'"),
    ],
)
def test_refuses(expand, text, complaint):
    with pytest.raises(shadergen.SourceError, match=complaint):
        expand(text)


def test_includes_are_relative_to_their_includer(expand, write):
    write("shaders/my lib/é.glsl", '#pragma once\n#include "inner.glsl"\nouter')
    write("shaders/my lib/inner.glsl", "inner")
    assert expand('#include "my lib/é.glsl"\n#include "my lib\\é.glsl"\nend') == "inner outer end"


@pytest.mark.parametrize(
    "name", ["../secret.glsl", "link.glsl", "shadergen/../../README.md", "ABSOLUTE"]
)
def test_includes_stay_inside(expand, write, folder, name):
    secret = write("secret.glsl", "secret")
    (folder / "shaders").mkdir()
    (folder / "shaders/link.glsl").symlink_to(secret)
    with pytest.raises(shadergen.SourceError, match="not inside the project"):
        expand(f'#include "{name.replace("ABSOLUTE", str(secret))}"')


def test_a_project_or_an_include_path_widens_that(write):
    write("common/gradient.glsl", GRADIENT)
    source = write("shaders/a.glsl", '#include "../common/gradient.glsl"')
    angled = write("shaders/b.glsl", "#include <gradient.glsl>")
    assert "gain" in shadergen.generate(angled, "wgsl", include=["common"]).code
    write("shadergen.toml", "")
    assert "gain" in shadergen.generate(source, "wgsl").code


@pytest.mark.parametrize("suffix", [".glsl", ".glsl.jinja", ".GLSL.JINJA"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("float gain", "float\u00a0gain").encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it(write, suffix, save):
    text = "#version 300 es\n#define TWO \\\n  2.0\n// Dégradé\n" + GRADIENT
    clean = shadergen.generate(write(f"clean/a{suffix}", text), "wgsl")
    assert shadergen.generate(write(f"mes shaders é/a{suffix}", save(text)), "wgsl") == clean


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("__FILE__\n#line 70 4\n__LINE__ __FILE__\n\n__LINE__", "0 70 4 72"),
        ("#define BASE 10\n#line BASE + 1\n__LINE__\n#line 5\n__LINE__ __FILE__", "11 5 0"),
        ("#define F(a, b) __LINE__ a b\nF(__LINE__,\n__LINE__\n) __LINE__", "4 2 3 4"),
    ],
)
def test_lines_and_files_are_numbered_as_in_glslang(expand, text, expected):
    assert expand(text) == expected


@pytest.mark.parametrize(
    ("encoding", "word"), [("shift_jis", "\u8868"), ("latin-1", "Gr\xf6\xdfe")]
)
def test_another_encoding_is_an_error_that_names_utf8(write, encoding, word):
    write("a.glsl", f"float x;\n// {word}\n{GRADIENT}".encode(encoding))
    with pytest.raises(shadergen.SourceError, match=r"a.glsl:2:\d+: error: .*UTF-8"):
        shadergen.describe(["a.glsl"])
