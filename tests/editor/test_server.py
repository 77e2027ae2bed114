"""`shadergen lsp`, asked as an editor asks. No file here is on disk unless the test writes it."""

import json
import subprocess
import sys

import pytest

from scripts.language_client import Client
from tests.helpers.sources import ROOT

NOISE = "#include <shadergen/noise.glsl>\n"
LIGHTS = """struct Light { vec3 colour; float reach; };
uniform Light lights[2]; // @color
#define TWICE(x) (2.0 * (x))
// How bright it is.
float glow(Light light, out float rest);
"""


def effect(body, before=""):
    return f"{before}vec4 effect(Inputs i) {{\n{body}\n}}\n"


def spans(found):
    ranges = (each.get("range") or each for each in found)
    return [(r["start"]["line"], r["start"]["character"], r["end"]["character"]) for r in ranges]


def applied(text, edits):
    lines = text.split("\n")
    for (line, start, end), each in sorted(
        zip(spans(edits), edits, strict=True), key=lambda pair: pair[0], reverse=True
    ):
        lines[line] = lines[line][:start] + each["newText"] + lines[line][end:]
    return "\n".join(lines)


def test_errors_and_warnings_follow_the_unsaved_text_in_the_editors_columns(client, edit, write):
    write("a.glsl", effect("return vec4(1.0);"))
    path, *_ = edit(
        effect("/* é😀\f */ float x = glow;\n// @range(0, 1)\nreturn 1;").replace("\n", "\r\n")
    )
    found = client.diagnostics(path)
    assert spans(found) == [(1, 21, 25), (3, 7, 8), (2, 3, 15)]
    assert [each["severity"] for each in found] == [1, 1, 2]
    assert found[0]["message"] == "no variable named 'glow'"
    edit("\ufeffvec4 effect(Inputs i) { return no; }")
    assert spans(client.diagnostics(path)) == [(0, 32, 34)]
    edit(effect("return vec4(1.0);"))
    assert client.diagnostics(path) == []


def test_a_fault_of_one_of_the_projects_targets_names_it(client, edit, write):
    vertex = "#version 450\nin vec3 position;\nnoperspective out float v;\nvoid main() { v = 1.0; gl_Position = vec4(position, 1); }"
    write("p.vert", vertex)
    write(
        "p.frag", "#version 450\nnoperspective in float v; out vec4 c; void main() { c = vec4(v); }"
    )
    write("shadergen.toml", 'sources = ["p.vert"]\ntargets = ["wgsl", "godot"]')
    (found,) = client.diagnostics(edit(vertex, "p.vert")[0], until=bool)
    assert found["message"].endswith("no 'noperspective' varyings (godot)") and spans([found]) == [
        (2, 24, 25)
    ]


def test_an_include_is_checked_through_its_source_and_its_errors_reach_that(client, edit, write):
    main = effect("return vec4(shade());", 'uniform float gain = 1.0;\n#include "parts/mid.glsl"\n')
    write("shadergen.toml", 'sources = ["main.glsl"]'), write("main.glsl", main)
    write("parts/mid.glsl", '#include "my shade é.glsl"'), write("parts/my shade é.glsl", "")
    part, *_ = edit("float shade() { return gain; }", "parts/my shade é.glsl")
    assert client.diagnostics(part) == []
    source, *_ = edit(main, "main.glsl")
    assert client.diagnostics(source) == []
    edit("float shade() {\n return gian; }", "parts/my shade é.glsl")
    assert spans(client.diagnostics(part)) == [(1, 8, 12)]
    assert client.diagnostics(source, until=bool)[0]["message"].startswith(
        "in my shade é.glsl:2: no variable"
    )


def test_a_closed_include_gets_its_errors_and_loses_them(client, edit, write):
    part = write("part.glsl", "float f() { return x; }")
    path, *_ = edit(effect("return vec4(f());", '\n#include "part.glsl"\n'))
    assert spans(client.diagnostics(path))[0][0] == 1
    assert spans(client.diagnostics(part)) == [(0, 19, 20)]
    edit(effect("return vec4(1);"))
    assert client.diagnostics(part, until=lambda found: not found) == []


def test_a_template_is_rendered_from_unsaved_texts_and_blamed_where_it_was_written(client, edit):
    macros = (
        "{% macro wave(n) %}\nfloat wave{{ n }}(float x) { return sin(x) + oops; }\n{% endmacro %}"
    )
    text = '{% from "macros.jinja" import wave %}\n{{ wave(1) }}\n' + effect(
        "return vec4(wave1(i.t¦ime));"
    )
    part, *_ = edit(macros, "macros.jinja")
    place = edit(text, "a.glsl.jinja")
    assert spans(client.diagnostics(part, until=bool)) == [(1, 45, 49)]
    assert "float time" in client.at("hover", *place)["contents"]["value"]
    edit("\n{% if %}", "a.glsl.jinja")
    assert spans(client.diagnostics(place[0]))[0][0] == 1


@pytest.mark.parametrize(("text", "mended"), [
    (effect("return vec4(perlin(i.uv));"), "#include <shadergen/noise/perlin.glsl>\n\nvec4"),
    (effect("return vec4(worly(i.uv));", "// About.\n\n// Its own.\n"), "// About.\n\n#include <shadergen/noise/worley.glsl>\n\n// Its own."),
    (effect("Cell2 cell; return vec4(1);", "/* A\n\nB */\n#include <shadergen/noise/hash.glsl>\n\n"), "hash.glsl>\n#include <shadergen/noise/cellular.glsl>\n\nvec4"),
    (effect("return vec4(valeNoise(i.uv));", NOISE), "valueNoise("),
])  # fmt: skip
def test_a_quick_fix_adds_the_include_or_mends_the_name(client, edit, text, mended):
    path, *_ = edit(text)
    (found,) = client.diagnostics(path)
    asked = {
        "textDocument": {"uri": path.as_uri()},
        "range": found["range"],
        "context": {"diagnostics": []},
    }
    (action,) = client.ask("textDocument/codeAction", **asked)
    edit(text := applied(text, action["edit"]["changes"][path.as_uri()]))
    assert mended in text and client.diagnostics(path) == []


@pytest.mark.parametrize(("text", "offered", "not_offered"), [
    (effect("float mine = 1.0;\nreturn vec4(¦", NOISE), "mine i perlinFbm simplexGrad smoothstep vec3 iTime", "perlinOctaves uv"),
    ("vec4 effect(Inputs i) { if (true) { return vec4(i.¦", "uv time worldPosition", "perlin"),
    (effect("{ float gone; } for (int n = 0;;) {}\nfloat a, b; ¦\nfloat later;", "float f(float other) { return 1.0; }\n"), "a b f", "gone n later other"),
    (effect("vec2 broken = (;\nbroken.¦"), "x y xy r g", "z"),
    (effect("lights[int(i.uv.x)].¦", LIGHTS), "colour reach", "x"),
    (effect("lights[0].colour.zy.¦", LIGHTS), "x y", "z"),
    (effect("nearestCell(i.uv).o¦", NOISE), "offset id", "uv"),
    (effect("normalize(i.normal).¦"), "x z", "uv"),
    ("void material(Inputs i, inout Material m) { m.rou¦ }", "roughness albedo", "uv"),
    (effect("TW¦", LIGHTS), "TWICE", ""),
    ("uniform float x; // @r¦", "range", "return"),
    ("uniform sampler2D x; // @filter(¦", "nearest mipmap", "range"),
    ("uniform sampler3D x; // @bake(¦", "cloud-noise near.glsl", ""),
    ("// a comment ¦", "", "perlin"),
    ("#inc¦", "include", "int"),
    ("#include <shadergen/noise/w¦", "shadergen/noise/worley.glsl", ""),
    ('#include "¦"', "near.glsl parts/ shadergen/noise.glsl", "a.glsl"),
    ('#include "parts/¦', "parts/deep.glsl", "near.glsl"),
    ("/* never closed\n" + effect("¦"), "", "perlin"),
    ("#if 1\n" + effect("vec3 p; p.¦"), "xyz", ""),
])  # fmt: skip
def test_completion_works_in_text_that_does_not_parse(
    client, edit, write, text, offered, not_offered
):
    write("near.glsl", ""), write("parts/deep.glsl.jinja", "")
    labels = {item["label"] for item in client.at("completion", *edit(text))["items"]}
    assert labels >= set(offered.split()) and labels.isdisjoint(not_offered.split())


def test_completing_a_name_of_the_library_brings_its_include_once(client, edit):
    def edits(before):
        items = client.at("completion", *edit(effect("wor¦", before)))["items"]
        return next(item for item in items if item["label"] == "worley").get("additionalTextEdits")

    assert edits("")[0]["newText"].startswith("#include <shadergen/noise/worley.glsl>\n")
    assert not edits(NOISE)


@pytest.mark.parametrize(("text", "said"), [
    (effect("return vec4(per¦lin(i.uv));", NOISE), ["float perlin(vec2 p)\n", "Perlin noise", "Range: [-1, 1]", "Cost: "]),
    (effect("vec3 g; return vec4(simplexG¦rad(i.normal, g));", NOISE), ["out vec3 gradient", "Range: "]),
    (effect("return vec4(perlinF¦bm(;"), ["perlinFbm(vec2 p", "#include <shadergen/noise/fractal.glsl>"]),
    (effect("return vec4(ga¦in);", "// Loud.\nuniform float gain; // <b> @range(0, 2)\n"), ["uniform float gain", "Loud.", "\\<b> @range(0, 2)"]),
    (effect("return vec4(TW¦ICE(1.0));", LIGHTS), ["#define TWICE(x) (2.0 * (x))"]),
    (effect("return vec4(i.u¦v, 0, 1);"), ["vec2 uv", "from the bottom left"]),
    (effect("return vec4(i.view.z¦x, 0, 1);"), ["vec2 zx"]),
    ("layout(local_size_x = 1) in; buffer B { int n; uint ids[]; }; void main() { i¦ds[0] = 1u; }", ["uint ids[]"]),
    (effect("return vec4(cro¦ss(i.view, i.view), 1);"), ["vec3 cross(vec3, vec3)"]),
    ("// @gra¦dient\nfloat f(float x) { return x; }", ["NAMEGrad", "above a function"]),
])  # fmt: skip
def test_a_hover_has_the_signature_and_the_comment(client, edit, text, said):
    shown = client.at("hover", *edit(text))["contents"]["value"]
    assert [each for each in said if each not in shown] == []


@pytest.mark.parametrize(("call", "signature", "parameter"), [
    ("perlin(i.normal, ¦", "float perlin(vec3 p, uint seed)", "uint seed"),
    ("vec4(glow(lights[max(0, 1)], ¦))", "float glow(Light, out float)", "out float"),
    ("Light(vec3(1, 2, 3), ¦", "struct Light { vec3 colour; float reach; }", "float reach"),
    ("TWICE((1.0 + ¦", "#define TWICE(x) (2.0 * (x))", "x"),
])  # fmt: skip
def test_signature_help_marks_the_argument_of_the_likeliest_overload(
    client, edit, call, signature, parameter
):
    found = client.at("signatureHelp", *edit(effect(call, NOISE + LIGHTS)))
    chosen = found["signatures"][found["activeSignature"]]
    start, end = chosen["parameters"][found["activeParameter"]]["label"]
    assert (chosen["label"], chosen["label"][start:end]) == (signature, parameter)


def test_definitions_are_found_past_prototypes_shadows_and_includes(client, edit, write):
    part = write("part.glsl", "\nfloat far(float x) { return x; }")
    text = (
        f'{NOISE}#include "part.glsl"\nfloat f(); float x;\n'
        + effect("float x = 1.0;\nreturn vec4(f(), x, far(x), perlin(i.uv));")
        + "float f() { return x; }"
    )
    path, *_ = edit(text)

    def defined(line, column):
        (found,) = client.at("definition", path, line, column)
        return found["uri"], *spans([found])[0]

    assert defined(5, 12) == (path.as_uri(), 7, 6, 7)
    assert defined(5, 17) == (path.as_uri(), 4, 6, 7) and defined(7, 19) == (
        path.as_uri(),
        2,
        17,
        18,
    )
    assert defined(5, 21) == (part.as_uri(), 1, 6, 9) and defined(1, 12) == (part.as_uri(), 0, 0, 0)
    assert defined(5, 30)[0].startswith((ROOT / "templates/noise").as_uri())


def test_references_reach_the_projects_closed_sources(client, edit, write):
    text = "float sh¦ade(float x) { return x; }\nfloat shade(int n) { return 0.0; }"
    write("part.glsl", text.replace("¦", "")), write("shadergen.toml", 'sources = ["s/*.glsl"]')
    for name in "bc":
        write(
            f"s/{name}.glsl",
            effect(
                "return vec4(shade(1.0), shade(1), S, 1);",
                '#include "../part.glsl"\n#define S shade(2.0)\n',
            ),
        )
    found = client.at("references", *edit(text, "part.glsl"), context={"includeDeclaration": False})
    assert [each["uri"][-6:] for each in found] == ["b.glsl"] * 2 + ["c.glsl"] * 2
    assert spans(found[:2]) == [(1, 10, 15), (3, 12, 17)]


def test_the_outline_has_the_files_own_globals_also_around_an_error(client, edit):
    path, *_ = edit(
        NOISE
        + LIGHTS
        + "// @gradient\nfloat f(float x) {\n float y = ;\n return x;\n}\n"
        + effect("return vec4(1);")
    )
    found = client.ask("textDocument/documentSymbol", textDocument={"uri": path.as_uri()})
    assert [each["name"] for each in found] == ["Light", "lights", "TWICE", "glow", "f", "effect"]
    assert [each["name"] for each in found[0]["children"]] == ["colour", "reach"]
    assert (found[4]["range"]["start"]["line"], found[4]["range"]["end"]["line"]) == (7, 10)


def test_no_file_ends_the_server(client, edit, write):
    texts = [
        "",
        "\0\ud800\udfff\x7f",
        "(" * 50_000,
        "x" * 5_000_000,
        '#include "a.glsl"',
        "#define A A A\nA",
        "{" * 300 + "é.",
    ]
    for text in texts:
        path, *_ = edit("¦" + text)
        client.diagnostics(path)
        for method in ("completion", "hover", "signatureHelp", "definition"):
            client.at(method, path, 9, 99_999)
    write("bad/shadergen.toml", "sources = [")
    (found,) = client.diagnostics(edit(effect("return vec4(1);"), "bad/b.glsl")[0])
    assert "shadergen.toml" in found["message"]
    client.write("untitled:Untitled-1", "float f() { return g; }")
    assert spans(client.diagnostics("untitled:Untitled-1")) == [(0, 19, 20)]


def test_a_check_that_is_killed_costs_only_itself(client, edit):
    path, *_ = edit(effect("return vec4(1);"))
    assert client.at("hover", path, 0, 6)
    subprocess.run(["pkill", "-KILL", "-P", str(client.process.pid)], check=True)
    edit(effect("return vec4(2);"))
    assert "cannot handle this file" in client.diagnostics(path, until=bool)[0]["message"]
    edit(effect("return no;"))
    assert client.diagnostics(path)[0]["message"] == "no variable named 'no'"


SESSION = """
local id = vim.lsp.start_client({ cmd = { arg_python, "-m", "shadergen", "lsp" }, flags = { debounce_text_changes = 0 } })
vim.lsp.buf_attach_client(0, id)
local function wait_for(count) vim.wait(60000, function() return #vim.diagnostic.get(0) == count end) end
local function ask(method, params) return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)[id].result end

vim.api.nvim_buf_set_lines(0, 1, 2, true, { "/* é😀 */ return vec4(perlin(i.uv));" })
wait_for(1)
local error = vim.diagnostic.get(0)[1]
local marked = vim.fn.getline(error.lnum + 1):sub(error.col + 1, error.end_col)
vim.api.nvim_win_set_cursor(0, { error.lnum + 1, error.col })
local params = vim.lsp.util.make_range_params()
params.context = { diagnostics = {} }
vim.lsp.util.apply_workspace_edit(ask("codeAction", params)[1].edit, "utf-16")
wait_for(0)
vim.fn.search("perlin(")
local hover = ask("hover", vim.lsp.util.make_position_params()).contents.value
local seen = { marked = marked, left = #vim.diagnostic.get(0), first = vim.fn.getline(1), hover = hover }
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
"""


def test_neovim_shows_an_error_in_its_place_and_applies_the_fix(write, folder):
    source = write("my shader é.glsl", effect("return vec4(1.0);"))
    write("session.lua", SESSION.replace("arg_python", f"[[{sys.executable}]]"))
    command = ["nvim", "--headless", "--clean", "-n", source, "+luafile session.lua", "+qall!"]
    subprocess.run(command, check=True, timeout=200, stdin=subprocess.DEVNULL)
    seen = json.loads((folder / "seen.json").read_text("utf-8"))
    assert "float perlin(vec2 p)" in seen.pop("hover")
    assert seen == {
        "marked": "perlin",
        "left": 0,
        "first": "#include <shadergen/noise/perlin.glsl>",
    }


def test_an_include_that_was_opened_first_is_judged_anew_once_a_source_has_it(client, edit):
    part, *_ = edit("float shade() { return gain; }", "part.glsl")
    assert client.diagnostics(part)
    edit(effect("return vec4(shade());", 'uniform float gain = 1.0;\n#include "part.glsl"\n'))
    assert client.diagnostics(part, until=lambda found: not found) == []
    edit(effect("return vec4(1);"))
    assert client.diagnostics(part, until=bool)[0]["message"] == "no variable named 'gain'"


def test_the_server_exits_in_the_middle_of_a_check(folder):
    client = Client()
    client.write(path := folder / "a.glsl.jinja", "")
    client.diagnostics(path)
    client.write(
        path, "{% for n in range(99999) %}{% for m in range(99999) %}{% endfor %}{% endfor %}"
    )
    assert client.stop() == 0
