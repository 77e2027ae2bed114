"""Reading only part of the noise library has to give what reading all of it gives."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import shadergen
from scripts.noise_catalog import entries
from shadergen.compile.driver import compile_program, load_program
from shadergen.emit.dump import dump
from shadergen.front.deferring import library_tokens
from shadergen.front.library_names import homes
from shadergen.front.loader import Loader
from shadergen.front.program import Hints
from shadergen.lower.simplify.prune import prune
from shadergen.support import reads
from shadergen.support.paths import PACKAGE, TARGETS, TEMPLATES

NOISE = "#include <shadergen/noise.glsl>\n"
REMAP = "#include <shadergen/noise/remap.glsl>\n"


def effect(value):
    return f"vec4 effect(Inputs i) {{ return vec4({value}); }}\n"


PERLIN = effect("perlin(i.uv)")
SOURCES = {
    "plain": NOISE + PERLIN,
    "field": NOISE + "vec4 field(vec3 p) { return vec4(perlinFbm(p * 4.0, ivec3(4), 1u, 3, 2, 0.5), worley(p), 0, 1); }",
    "material": NOISE + "void material(Inputs i, inout Material m) { m.height = simplex(i.position) + cubicNoise(i.uv); }",
    "promised gradient": NOISE + "float f(vec2 p) { vec2 g; valueFbmGrad(p, 1u, 3, 2.0, 0.5, 0.0, g); return g.x; }",
    "macro": "#define floor(x) (ceil(x) - 1.0)\n" + NOISE + PERLIN,
    "macro that renames": "#define perlin mine\n" + NOISE + "#undef perlin\n" + effect("mine(i.uv)"),
    "macro after": NOISE + "#define floor ceil\n" + PERLIN,
    "built-in replaced before": "vec2 fract(vec2 x) { return x - floor(x); }\n" + NOISE + PERLIN,
    "built-in replaced after": NOISE + "vec2 fract(vec2 x) { return x; }\n" + PERLIN,
    "overload": NOISE + "float perlin(float x) { return perlin(vec2(x)); }\n" + effect("perlin(i.time)"),
    "prototype": "uint mixBits(uint bits);\nfloat perlin(vec2 p);\nfloat f() { return 1.0; }\n" + NOISE,
    "paragraph before": "uniform float a;\n// Noise\n#include <shadergen/noise/octaves.glsl>\n" + REMAP + PERLIN.replace("perlin", "length"),
    "paragraph and prototype": "uniform float a;\n\n// Noise\n\nfloat f();\n#include <shadergen/noise/hash.glsl>\n" + effect("a"),
    "comment after": REMAP + "\n// No header\n\n" + effect("1.0"),
    "channel": NOISE + effect("texture(iChannel0, vec3(perlin(i.uv)))"),
    "glslify": "#pragma glslify: noise = require(./module.glsl)\n" + effect("noise(i.uv)"),
    "exports all": "#include <shadergen/noise/hash.glsl>\n",
    "exports all but its own": REMAP + "// @internal\nfloat f() { return 1.0; }",
}  # fmt: skip
FAULTY = {
    "misspelt": (NOISE + effect("worly(i.uv)"), "did you mean 'worley'?"),
    "no overload": (NOISE + effect("perlin(true)"), "there is perlin(vec2), perlin(vec3)"),
    "redefined": (NOISE + "float worley(vec4 p);\nfloat worley(vec2 p) { return 0.0; }\n" + PERLIN, "'worley' is already defined"),
    "name taken before": ("float simplex;\n" + NOISE + PERLIN, "'simplex' is already declared"),
    "gradient's name taken": (NOISE + "float worleyFbmGrad;\n" + PERLIN, "already declared"),
    "macro breaks unused code": ("#define octaves 4\n" + NOISE + PERLIN, "fractal.jinja"),
    "included in a body": ("void main() {\n" + REMAP + "}", "remap.glsl"),
    "used before": (PERLIN + NOISE, "no function named 'perlin'"),
}  # fmt: skip


def outcome(path, *, keeps_unused, options=None, only=()):
    try:
        hints = Hints(keeps_unused=keeps_unused)
        program = load_program(path, options or {}, only=only, hints=hints)
    except shadergen.ShadergenError as error:
        return str(error)
    shader = compile_program(program, "wgsl")
    return shader.code, shader.reflection, program.options


@pytest.mark.parametrize("name", SOURCES)
def test_the_shader_is_the_same(write, name):
    write("module.glsl", NOISE + "#pragma glslify: export(perlin)\n")
    path = write("a.glsl", SOURCES[name])
    whole = outcome(path, keeps_unused=True)
    assert not isinstance(whole, str)
    assert outcome(path, keeps_unused=False) == whole


@pytest.mark.parametrize("name", FAULTY)
def test_the_errors_are_the_same(write, name):
    text, complaint = FAULTY[name]
    path = write("a.glsl", text)
    assert complaint in outcome(path, keeps_unused=False) == outcome(path, keeps_unused=True)


def test_every_function_is_the_same_when_it_is_picked(write):
    path = write("a.glsl", NOISE)
    whole = load_program(path, {}).module
    for name in {root.name for root in whole.roots} & {f.callee.name for f in whole.functions}:
        picked = load_program(path, {}, only=[name]).module
        roots = {(root.name, root.span) for root in picked.roots}
        same = tuple(root for root in whole.roots if (root.name, root.span) in roots)
        assert len(picked.functions) < len(whole.functions)
        assert dump(prune(picked)) == dump(prune(type(whole)(whole.declarations, same, True)))


def test_a_name_to_pick_gets_a_suggestion(write):
    with pytest.raises(shadergen.ShadergenError, match="did you mean 'worley'"):
        shadergen.generate(write("a.glsl", NOISE), "wgsl", only=["worly"])


@pytest.mark.draws
def test_an_unused_function_can_be_evaluated(write):
    path = write("a.glsl", NOISE + PERLIN)
    assert 0 <= shadergen.evaluate(path, "worley(vec2)", [0.3, 0.4]) <= 1


def test_few_functions_are_checked(write):
    text = "#define PI 3.14\n#define SCALE 2\n" + NOISE + PERLIN
    assert len(load_program(write("a.glsl", text), {}).module.functions) < 30


def test_every_function_of_the_library_can_be_deferred():
    for path in TEMPLATES.glob("noise/*.glsl*"):
        tokens = library_tokens(Loader(path, {}, (), None).load(path), defers=True)
        assert "return" not in {token.text for token in tokens}, path


def test_options_reach_a_cached_library(write):
    path = write("a.glsl", NOISE + effect("simplex(i.position)"))
    hashes = ("integer", "float", "integer", "float")
    codes = [outcome(path, keeps_unused=False, options={"hash": each})[0] for each in hashes]
    assert codes[:2] == codes[2:] and codes[0] != codes[1]
    assert "integer, float" in outcome(path, keeps_unused=False, options={"hash": "x"})


def test_a_cached_library_is_still_recorded_as_read(write):
    path = write("a.glsl", NOISE + PERLIN)
    for _ in range(2):
        with reads.recording() as stamps:
            load_program(path, {})
        for name in ("remap.glsl", "perlin.glsl.jinja", "lattice.jinja", "macros.jinja"):
            assert stamps[str(TEMPLATES / "noise" / name)]
        assert stamps[str(TEMPLATES / "noise/perlin.glsl")] == ()


EDITOR = """
import sys, shadergen
from pathlib import Path

def show():
    print(repr(shadergen.generate("a.glsl", "gles300").code))

show()
for name, old, new in zip(*[iter(sys.argv[1:])] * 3):
    Path(name).write_text(Path(name).read_text().replace(old, new))
    show()
"""


@pytest.fixture
def in_a_copy(write, folder):
    """Compile in a fresh process with a library of its own, and again after each edit."""
    for source in (PACKAGE, TEMPLATES, TARGETS):
        shutil.copytree(source, folder / source.name)
    (folder / "tmp").mkdir()
    write("mine.glsl", "float mine() { return 1.25; }")
    value = "mine() + perlinFbm(i.uv, 1u, 3, 2.0, 0.5, i.time)"
    write("a.glsl", '#include "mine.glsl"\n' + NOISE + effect(value))
    environment = os.environ | {"PYTHONPATH": str(folder), "TMPDIR": str(folder / "tmp")}

    def run(*edits):
        command = [sys.executable, "-c", EDITOR, *(word for edit in edits for word in edit)]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    return run


@pytest.mark.draws
def test_edits_are_noticed_in_a_warm_process_and_in_the_next(in_a_copy, folder):
    in_a_copy()
    edits = [
        ("mine.glsl", "1.25", "1.75"),
        ("templates/noise/octaves.glsl", "angle", "turnedBy"),
        ("templates/noise/hash.glsl.jinja", "0x85ebca6bu", "0x85ebca6du"),
        ("templates/noise/fractal.jinja", "total", "weightSum"),
    ]
    codes = in_a_copy(*edits)
    for (_, _, new), before, after in zip(edits, codes, codes[1:], strict=False):
        assert new in after and new not in before
    macros = folder / "templates/noise/fractal.jinja"
    macros.write_text(macros.read_text().replace("weightSum", "gross"))
    assert "gross" in in_a_copy()[0]


@pytest.mark.draws
def test_the_cache_is_private_json_and_may_be_damaged(in_a_copy, folder):
    code = in_a_copy()
    entries = list(folder.glob("tmp/*/*.json"))
    assert entries and entries[0].parent.stat().st_mode & 0o077 == 0
    damage = ["", "[1, 2]", "{}", "[{}, null]", '[{}, ["", [[1]], {}]]']
    for number, entry in enumerate(entries):
        assert json.loads(entry.read_text())
        entry.write_text(damage[number % len(damage)])
    assert in_a_copy() == code


@pytest.mark.parametrize(("use", "advice"), [
    ("perlin(p)", "no function named 'perlin'; add #include <shadergen/noise/perlin.glsl>"),
    ("worly(p)", "did you mean 'worley'? For that, add #include <shadergen/noise/worley.glsl>"),
    ("float(F2)", "no variable named 'F2'; add #include <shadergen/noise/cellular.glsl>"),
    ("airMass(p.y)", "add #include <shadergen/sky/air.glsl>"),
])  # fmt: skip
def test_a_name_of_the_library_suggests_its_include(write, use, advice):
    source = write("a.glsl", f"float f(vec2 p) {{ return {use}; }}")
    assert advice in outcome(source, keeps_unused=False)


def test_the_suggested_include_is_the_one_that_defines_each_public_function():
    assert {e.name: homes()[e.name].rpartition("/")[2] for e in entries()} == {
        e.name: e.file for e in entries()
    }
