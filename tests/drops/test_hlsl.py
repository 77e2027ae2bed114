"""The Unity and Unreal includes, compiled by glslang and run on wgpu. The editors are not run."""

import re

import numpy as np
import pytest

import shadergen
from shadergen.run import runtimes
from shadergen.run.draws import Draw, Texture
from shadergen.textures.readers import read_file
from shadergen.textures.texels import to_floats
from tests.helpers import drops
from tests.helpers.drops import PICTURES, gap
from tests.helpers.materials import PATTERN
from tests.helpers.sources import examples
from tests.helpers.twins import run
from tests.helpers.vkd3d import require_vkd3d_accepts

# What the engines have defined by the time they include a node's file.
FRAGMENT = {"stage": "fragment", "entry_points": {"fragment": "main"}, "uniforms": []}
PRELUDE = """
#define PI 3.14159265
#define GOLDEN_ANGLE 2.4
#define SOME_NEW_MACRO 1
struct Light { int clash; };
static int Material;
struct Inputs { int clash; };
float4 effect(float a) { return a; }
struct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };
struct UnityTexture3D { Texture3D tex; SamplerState samplerstate; };
struct UnityTextureCube { TextureCube tex; SamplerState samplerstate; };
"""


def import_as_unity(path):
    """[layer, y, x, rgba], with y = 0 at v = 0: the bottom of a sheet's cell, the top of a face."""
    meta = dict(re.findall(r"(\w+): (\d+)\n", path.with_name(f"{path.name}.meta").read_text()))
    assert (meta["sRGBTexture"], meta["textureCompression"], meta["alphaIsTransparency"]) == (
        "0",
        "0",
        "0",
    )
    sheet = to_floats(read_file(path).stored)
    cells = [
        cell
        for row in np.vsplit(sheet, int(meta["flipbookRows"]))
        for cell in np.hsplit(row, int(meta["flipbookColumns"]))
    ]
    layers = np.stack(cells if meta["textureShape"] == "2" else [cell[::-1] for cell in cells])
    return (
        {"1": "2D", "2": "Cube", "8": "3D"}[meta["textureShape"]],
        layers,
        meta["enableMipMap"] == "1",
    )


def import_as_unreal(path):
    words = np.fromfile(path, "<u4", 37)
    height, width, _, depth, levels = words[3:8]
    kind = "3D" if words[33] == 4 else "Cube" if words[34] == 4 else "2D"
    shape = ({"3D": depth, "Cube": 6, "2D": 1}[kind], height, width, 4)
    texels = np.fromfile(path, {28: "u1", 10: "<f2"}[words[32]], np.prod(shape), offset=148)
    return kind, to_floats(texels.reshape(shape)), levels > 1


def run_node(engine, folder, picture, tuned, defines=""):
    """Wires the node up as the drop's README says."""
    readme = (folder / "README.md").read_text()
    table = dict(re.findall(r"^\| `(\w+)` \| (.*) \|$", readme, re.MULTILINE))
    name, pins = re.findall(r"^(?:return )?(\w+)\((.*)\);$", readme, re.MULTILINE)[tuned]
    (width, height), flip = picture.size, "1.0 - " * (engine == "unity")
    values = {"UV": f"float2(at.x / {width}, {flip}at.y / {height})", "Time": str(picture.time)}
    values |= {
        "Resolution": f"float2({width}, {height})",
        "Position": "0",
        "Normal": "0",
        "View": "0",
    }
    declarations, setup, entries, textures = "", "", [], {}
    for pin in (text.split()[-1] for text in pins.split(", ")):
        if file := re.fullmatch(r"`(.*)`, (\w+), (\w+)", table.get(pin, "")):
            kind, layers, mipmaps = (import_as_unity if engine == "unity" else import_as_unreal)(
                folder / file[1]
            )
            levels = (
                [layers, layers.reshape(2, 2, 2, 2, 4, 2, 4).mean(axis=(1, 3, 5))]
                if mipmaps
                else [layers]
            )
            textures[pin] = Texture(layers.shape[2::-1], tuple(level.tobytes() for level in levels))
            n = 2 * len(textures)
            entries.append(
                {
                    "name": pin,
                    "type": f"sampler{kind}",
                    "filter": file[2],
                    "wrap": file[3],
                    "binding": n,
                    "sampler_binding": n + 1,
                }
            )
            declarations += (
                f"Texture{kind} t{n} : register(t{n}); SamplerState s{n} : register(s{n + 1});\n"
            )
            setup += f"UnityTexture{kind} u{n}; u{n}.tex = t{n}; u{n}.samplerstate = s{n};\n"
            values |= {pin: f"u{n}" if engine == "unity" else f"t{n}", f"{pin}Sampler": f"s{n}"}
        elif pin not in values:
            numbers = [float(n) for n in re.findall(r"-?\d[\d.]*", table[pin].replace("true", "1"))]
            if isinstance(given := picture.parameters.get(pin), str):
                numbers = [byte / 255 for byte in bytes.fromhex(given[1:])]
            if "sRGB" in table[pin] and not defines:
                numbers[:3] = [((n + 0.055) / 1.055) ** 2.4 for n in numbers[:3]]
            numbers = [given] if isinstance(given, float) else numbers
            values[pin] = f"float{len(numbers)}({', '.join(map(repr, numbers))})".replace(
                "float1", "float"
            )
    arguments = ", ".join(values[text.split()[-1]] for text in pins.split(", "))
    call = (
        f"{name}_float({arguments}, color)" if engine == "unity" else f"color = {name}({arguments})"
    )
    include = (
        (folder / picture.name)
        .with_suffix({"unity": ".hlsl", "unreal": ".ush"}[engine])
        .read_text()
    )
    main = f"float4 main(float4 at : SV_Position) : SV_Target {{ float4 color; {setup} {call}; return color; }}"
    code = "\n".join([defines, PRELUDE, include, include, declarations, main])
    reflection = FRAGMENT | {"textures": entries}
    (output := folder / "pixels").touch()
    assert runtimes.runtime("hlsl").run(
        [Draw(code, reflection, {}, textures, picture.size, output, timeout=120)]
    ) == [None]
    return np.fromfile(output, "<f4").reshape(height, width, 4)


@pytest.fixture(scope="module", params=["unity", "unreal"])
def dropped(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    drops.drop_pictures(request.param, folder)
    return request.param, folder


# A float pin cannot carry the overlay's clock of a year.
@pytest.mark.parametrize("key", [key for key in PICTURES if key != "overlay"])
def test_the_tuned_node_draws_the_golden(dropped, key):
    engine, folder = dropped
    pixels = run_node(engine, folder / key, PICTURES[key], tuned=True)
    assert gap(drops.to_srgb(pixels), drops.expected(key, folder)) <= 2


@pytest.mark.parametrize("key", ["sky", "samplers"])
def test_the_plain_node_has_the_defaults(dropped, key):
    engine, folder = dropped
    pixels = run_node(engine, folder / key, PICTURES[key], tuned=False)
    assert gap(drops.to_srgb(pixels), drops.expected(key, folder)) <= 2


def test_unitys_gamma_space(folder):
    drops.drop_pictures("unity", folder, ["dusk"])
    pixels = run_node(
        "unity", folder / "dusk", PICTURES["dusk"], True, "#define UNITY_COLORSPACE_GAMMA"
    )
    assert gap(pixels, drops.expected("dusk", folder)) <= 2


def test_a_library_keeps_its_names(write, folder):
    shadergen.drop("unreal", [write("mine.glsl", "#include <shadergen/noise/perlin.glsl>")], "out")
    text = (folder / "out/mine.ush").read_text()
    assert "float perlin(float3 p, int3 period, uint seed)" in text and "main" not in text


@pytest.mark.parametrize("engine", ["unity", "unreal"])
def test_a_materials_nodes_give_its_maps(write, folder, engine):
    source = write("rock.glsl", PATTERN + "float displacement(Inputs i) { return 0.25; }")
    shadergen.drop(engine, [source], "out")
    is_unity = engine == "unity"
    outputs = "alpha, normal, roughness, metallic, emission, occlusion, height"
    # The tuned node's square is turned a quarter about z.
    pins = """float2(8, 8), float3(up - 0.5, 0), float3(0, 0, 1), float3(0, 0, 1), (float3)0, float3(0, 1, 0),
        float3(-1, 0, 0), float3(0, 0, 1), float3(0.787, 0.214, 0.073), 0.5"""
    if not is_unity:  # where z is up, and the square stands in the plane of x and z
        pins = """float2(8, 8), float3(up.x - 0.5, 0, up.y - 0.5), float3(0, 1, 0), float3(0, 1, 0), (float3)0,
            float3(0, 0, 1), float3(0, 1, 0), float3(-1, 0, 0), float3(0.787, 0.214, 0.073), 0.5"""
    turned = "normal.y, -normal.x, normal.z" if is_unity else "normal.z, -normal.x, normal.y"

    def call(name, further, result, others=""):
        if is_unity:
            return f"{name}_float(uv, 0.0{further}, {result}{others});"
        return f"{result} = {name}(uv, 0.0{further}{others});"

    def run(calls, color):
        main = f"""float4 main(float4 at : SV_Position) : SV_Target {{
            float2 up = at.xy / 8.0, uv = float2(up.x, {"up.y" if is_unity else "1.0 - up.y"});
            float3 albedo, normal, emission; float alpha, roughness, metallic, occlusion, height, lift;
            {calls} return {color}; }}"""
        code = PRELUDE + next(folder.glob("out/rock.*")).read_text() + main
        reflection = FRAGMENT | {"textures": []}
        (output := folder / "pixels").touch()
        assert runtimes.runtime("hlsl").run([Draw(code, reflection, {}, {}, (8, 8), output)]) == [
            None
        ]
        return np.fromfile(output, "<f4").reshape(8, 8, 4)

    albedo, normal, orm = (
        shadergen.bake(source, map=m, size=8) for m in ("albedo", "normal", "orm")
    )
    plain, tuned = (
        call(*each, "albedo", f", {outputs}") for each in (("Rock", ""), ("RockTuned", f", {pins}"))
    )
    assert gap(run(plain, "float4(normal, 1)"), normal * (1, 1 if is_unity else -1, 1, 1)) < 0.1
    assert gap(run(tuned, f"float4({turned}, 1)"), normal) < 0.1
    assert gap(run(tuned, "float4(albedo, alpha)"), albedo) < 0.5
    lifted = plain + call("RockDisplacement", "", "lift")
    assert gap(run(lifted, "float4(occlusion, roughness, metallic, 4.0 * lift)"), orm) < 0.1


CLASHING = """struct Light { float SOME_NEW_MACRO; };
uniform float GOLDEN_ANGLE = 0.25;
float Hash(Light light) { const float SOME_NEW_MACRO = 2.0; return SOME_NEW_MACRO * light.SOME_NEW_MACRO * GOLDEN_ANGLE; }
"""


def drawn(folder, code, color):
    main = f"float4 main() : SV_Target {{ float4 color; {color}; return color; }}"
    (output := folder / "pixels").touch()
    draw = Draw(PRELUDE + code + main, FRAGMENT | {"textures": []}, {}, {}, (1, 1), output)
    assert runtimes.runtime("hlsl").run([draw]) == [None]
    return np.fromfile(output, "<f4")


@pytest.mark.parametrize("engine", ["unity", "unreal"])
def test_names_keep_clear_of_the_engines_own(write, folder, engine):
    effect = "vec4 effect(Inputs i) { return vec4(Hash(Light(1.0))); }"
    library = CLASHING.replace("light.SOME_NEW_MACRO", "light.power").replace(
        "SOME_NEW_MACRO; }", "power; }"
    )
    shadergen.drop(
        engine, [write("material.glsl", CLASHING + effect), write("own.glsl", library)], "out"
    )
    code = "".join(
        path.read_text() for path in folder.glob("out/*") if path.suffix in (".hlsl", ".ush")
    )
    call = "Material_float(0, 0, color)" if engine == "unity" else "color = MaterialNode(0, 0)"
    assert drawn(folder, code, call)[3] == 0.5
    assert "`Hash_`" in (folder / "out/README.md").read_text()


def test_unreals_pins_have_z_up(write, folder):
    source = "vec4 effect(Inputs i) { return vec4(0.0, 0.0, 0.0, (i.position.y + i.normal.y + i.view.y + i.worldPosition.y + i.sun.y) / 16.0); }"
    shadergen.drop("unreal", [write("up.glsl", source)], "out")
    ups = ", ".join(f"float3(0, 0, {z})" for z in (2, 1, 1, 4, 1))
    code = (folder / "out/up.ush").read_text()
    sun_light = ", 1" * ("sunLight" in (folder / "out/README.md").read_text())
    assert drawn(folder, code, f"color = UpTuned(0, 0, 1, {ups}{sun_light})")[3] == 9 / 16


def test_a_unity_material_needs_no_more_than_shader_model_4(write, folder):
    shadergen.drop("unity", [write("rock.glsl", PATTERN)], "out")
    main = """float4 main(float2 uv : TEXCOORD0) : SV_Target { float3 albedo, normal, emission; float a, r, m, o, h;
        Rock_float(uv, 0, albedo, a, normal, r, m, emission, o, h); return float4(normal, 1); }"""
    code = "#define SHADER_TARGET 20\n" + (folder / "out/rock.hlsl").read_text() + main
    require_vkd3d_accepts(code, "fragment", model="4_0")
    assert "_fine" not in run("g++", "-E", "-P", "-xc++", "-", input=code)


def test_unity_imports_a_texture_as_each_sampler_reads_it(write, folder):
    write("tiles.glsl", "// @size 8\nvec4 field(vec2 p) { return p.xyxy; }")
    source = """uniform sampler2D sharp; // @bake(tiles.glsl) @filter(nearest) @wrap(clamp)
        uniform sampler2D soft; // @bake(tiles.glsl) @filter(mipmap)
        vec4 effect(Inputs i) { return texture(sharp, i.uv) + texture(soft, i.uv); }"""
    shadergen.drop("unity", [write("floor.glsl", source)], "out")
    files = dict(re.findall(r"\| `(\w+)` \| `(.*?)`", (folder / "out/README.md").read_text()))
    metas = {name: (folder / f"out/{file}.meta").read_text() for name, file in files.items()}
    found = {name: re.findall(r"(?:filterMode|wrap.): (\d)", text) for name, text in metas.items()}
    assert found == {"sharp": list("0111"), "soft": list("2000")}


def test_the_csharp_twin_hides_no_class_of_the_engines(write, folder):
    shadergen.drop("unity", [write("terrain.glsl", "float height(float x) { return x; }")], "out")
    script = """using UnityEngine; namespace UnityEngine { class Terrain { public static int activeTerrain; } }
        class Game { float f() => Terrain.activeTerrain + Shadergen.Terrain.height(1f); }"""
    run("mcs", "-t:library", write("game.cs", script), "out/terrain.cs")


@pytest.mark.parametrize("engine", ["unity", "unreal"])
def test_a_materials_node_has_pins_for_the_mesh_and_moves_by_a_vector(write, folder, engine):
    source = """// @double_sided
        vec3 displacement(Inputs i) { return vec3(i.color.g, i.uv2.y, 0.5); }
        void material(Inputs i, inout Material m) {}"""
    shadergen.drop(engine, [write("flag.glsl", source)], "out")
    axes = "float3(1, 0, 0), float3(0, 1, 0), float3(0, 0, 1)"
    pins = f"0, 0, 1, 0, float3(0, 0, 1), 1, 0, {axes}, float4(1, 2, 3, 4), float2(0, 0.25), 1"
    call = f"color.xyz = FlagTunedDisplacement({pins})"
    if engine == "unity":
        call = f"FlagTunedDisplacement_float({pins}, color.xyz)"
    moved = drawn(folder, next(folder.glob("out/flag.*")).read_text(), f"color = 0; {call}")
    assert moved[:3].tolist() == ([2, 0.25, 0.5] if engine == "unity" else [2, 0.5, 0.75])


@pytest.mark.parametrize("engine", ["unity", "unreal"])
def test_each_line_of_the_readme_makes_a_node_as_the_editor_would(write, folder, engine):
    """The tests above run such nodes. This one has sources that come one at a time."""
    sources = {
        "glow": "uniform sampler3D fog; // @bake(fog.glsl)\nvec4 effect(Inputs i) { return texture(fog, i.worldPosition); }",
        "material": """// @double_sided
            uniform float Height = 0.5;
            void material(Inputs i, inout Material m) { m.albedo = Height * i.color.rgb; }""",
    }
    write("fog.glsl", "// @size 2\nvec4 field(vec3 p) { return p.xyzz; }")
    for name, text in sources.items():
        shadergen.drop(engine, [write(f"{name}.glsl", text)], "out")
    code = "".join(p.read_text() for p in folder.glob("out/*") if p.suffix in (".hlsl", ".ush"))
    lines = "".join(examples(folder / "out/README.md", "hlsl")).splitlines()
    for n, line in enumerate(lines):
        name, pins = re.fullmatch(r"(?:return )?(\w+)\((.*)\);", line).groups()
        if engine == "unreal":
            result, pins = re.search(rf"(\w+) {name}\((.*?)\)", code, re.DOTALL).groups()
            code += f"{result} node{n}({pins}) {{ {line} }}\n"
        else:
            pins += ", out float4 Color" * ("out " not in pins)
            arguments = ", ".join(pin.split()[-1] for pin in pins.split(","))
            code += f"void node{n}({pins}) {{ {name}_float({arguments}); }}\n"
    assert len(lines) == 4 and drawn(folder, code, "color = 1").all()
