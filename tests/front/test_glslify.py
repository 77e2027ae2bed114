"""glslify's modules: our own, and npm's."""

import re
import shutil

import numpy as np
import pytest

import shadergen
from tests.helpers.sources import ROOT
from tests.helpers.targets import Trial, faults_by_name

pytestmark = pytest.mark.draws
PACKAGES = ROOT / "tests/node_modules"


def module(value, name="f", before=""):
    return f"{before}\nfloat helper() {{ return {value}; }}\nfloat {name}() {{ return helper(); }}\n#pragma glslify: export({name})\n"


def test_each_module_keeps_its_names_and_macros(write):
    write("one.glsl", module("SIZE + K", before="#define SIZE 1.0\nconst float K = 0.0;"))
    write(
        "node_modules/two/index.glsl",
        module("SIZE * K", before="#define SIZE 2.0\nconst float K = 10.0;"),
    )
    write("node_modules/@a/three/package.json", '{"main": "index.js", "glslify": "lib/main.glsl"}')
    write(
        "node_modules/@a/three/lib/main.glsl",
        module("15.0 * other()", "main", "#pragma glslify: other = require('two')"),
    )
    source = write(
        "shaders/a.glsl",
        """#define SIZE 4000.0
        #pragma glslify: first = require(../one)
        #pragma glslify: second = require("two");
        #pragma glslify: f = require(@a/three) // a comment
        float helper() { return SIZE; }
        float K() { return first() + second() + f() + helper(); }""",
    )
    write("shadergen.toml", "")
    for target in ("gles300", "wgsl", "godot"):
        assert shadergen.evaluate(source, "K", target=target) == 4321


def test_bindings_structs_and_uniforms(write):
    write("ray.glsl", "struct Ray { float length; };\n#pragma glslify: export(Ray)")
    write(
        "march.glsl",
        """#pragma glslify: Beam = require(./ray.glsl)
        #pragma glslify: export(march)
        uniform float gain = 1.0;
        float march(Beam b) { return gain * scene(b.length) * float(steps); }""",
    )
    source = write(
        "a.glsl",
        """uniform float gain = 1.0;
        float near(float x);
        float far(float x) { return 100.0 * x; }
        #pragma glslify: Ray = require(./ray)
        #pragma glslify: toNear = require(./march, scene = near, steps = max(1, 3))
        #pragma glslify: toFar = require(./march, scene = far, steps = 2)
        float near(float x) { return x; }
        float both() { return toNear(Ray(1.0)) + toFar(Ray(1.0)); }""",
    )
    assert shadergen.evaluate(source, "both", parameters={"gain": 2}) == 406


def pasted(path, seen):
    """With every module's text in its place, which works while no names clash."""
    if path in seen:
        return ""
    seen.add(path)

    def replace(match):
        required = re.search(r"require\(([^)]*)\)", match[0])
        return (
            pasted(
                (path.parent / required[1].removesuffix(".glsl")).with_suffix(".glsl").resolve(),
                seen,
            )
            if required
            else ""
        )

    return re.sub(r"#pragma glslify.*", replace, path.read_text())


def test_npms_packages_draw_what_their_text_draws(folder):
    """The noises all have helpers of the same names."""
    calls = {
        "glsl-noise/simplex/2d": "0.5 + 0.5 * vec3({}(4.0 * uv))",
        "glsl-noise/simplex/3d": "0.5 + 0.5 * vec3({}(4.1 * uv.xyx + 0.13))",
        "glsl-noise/classic/3d": "0.5 + 0.5 * vec3({}(4.0 * uv.xyx))",
        "glsl-noise/periodic/2d": "0.5 + 0.5 * vec3({}(4.0 * uv, vec2(2)))",
        "glsl-easings/bounce-in-out": "vec3({}(uv.x))",
        "glsl-easings/elastic-out": "0.5 * vec3({}(uv.x))",
        "glsl-blend/hard-mix": "{}(uv.xyx, vec3(0.31), 0.5)",
        "glsl-blend/vivid-light": "{}(uv.xyx, vec3(0.3, 0.6, 0.7))",
    }
    for package in ("glsl-noise", "glsl-easings", "glsl-blend"):
        shutil.copytree(PACKAGES / package, folder / "node_modules" / package)
    picture = "void mainImage(out vec4 c, vec2 p) {{ vec2 uv = mod(p, 16.0) / 16.0; int n = int(p.x) / 16; {} }}"
    wanted, lines, rows = [], [], ""
    for n, (name, call) in enumerate(calls.items()):
        path = PACKAGES / f"{name}.glsl"
        exported = re.search(r"export\((\w+)\)", path.read_text())[1]
        (folder / "own.glsl").write_text(
            pasted(path, set()) + picture.format(f"c.rgb = {call.format(exported)};")
        )
        wanted.append(shadergen.render("own.glsl", size=16))
        lines.append(f"#pragma glslify: f{n} = require({name})\n")
        rows += f"if (n == {n}) c.rgb = clamp({call.format(f'f{n}')}, 0.0, 1.0);"
    (source := folder / "all.glsl").write_text("".join(lines) + picture.format(rows))
    assert faults_by_name(
        {"all": Trial(source, np.hstack(wanted), size=(16 * len(calls), 16))}
    ) == {"all": {}}
    every = [
        p.relative_to(folder / "node_modules")
        for p in folder.glob("node_modules/**/*.glsl")
        if "export(" in p.read_text()
    ]
    source.write_text(
        "".join(f"#pragma glslify: f{n} = require({p})\n" for n, p in enumerate(every))
        + picture.format("")
    )
    assert len(every) > 60 and shadergen.generate(source, "wgsl").code


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        ("f = require(./missing)", "", "a.glsl:1:9: error: cannot find the module './missing'"),
        ("f = require(left-pad)", "", "install it there with npm"),
        ("f = require(../secret)", "", "add its folder with -I"),
        (
            "f = require(./m)",
            "float f() { return 1.0; }",
            "this module has no '#pragma glslify: export(NAME)'",
        ),
        (
            "f = require(./m)",
            "#pragma glslify: export(g)",
            "m.glsl:1:9: error: there is nothing named 'g'",
        ),
        (
            "f = require(./m)",
            module("1.0", before="#pragma glslify: g = require(./m)"),
            "ends up requiring itself",
        ),
        ("f = require(./m)", module("oops"), "m.glsl:2:25: error: no variable named 'oops'"),
        ("g = require(./m)", module("1.0"), "no function named 'f'"),
        ("f = require(./m, x)", "", "takes NAME = VALUE"),
        ("f = requires(./m)", "", "write '#pragma glslify: NAME = require(PATH)'"),
    ],
)
def test_a_mistake_is_located(write, line, text, message):
    write("secret.glsl", module("1.0"))
    write("own/m.glsl", text)
    source = write(
        "own/a.glsl", f"#pragma glslify: {line}\nvoid main() {{ gl_FragColor = vec4(f()); }}"
    )
    with pytest.raises(shadergen.SourceError, match=re.escape(message)):
        shadergen.generate(source, "wgsl")
