"""The packed npm package, in a Vite project outside the checkout. One file, so that it is packed once."""

import json
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from importlib import metadata

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

import shadergen
from tests.helpers import npm, web
from tests.helpers.browser import centre, open_page, screenshot, serving
from tests.helpers.npm import PAGE, importing, showing
from tests.helpers.sources import GRADIENT, RAMP, ROOT, examples
from tests.helpers.watching import running

TINTED = """#include "lib/tint.glsl"
uniform float green = 0.0;
void mainImage(out vec4 c, vec2 p) { c = vec4(RED, green, iTime / 10.0, 1.0); }
"""
RENDERERS = [
    ("webgl", ""),
    ("webgpu", ""),
    ("three", "WebGLRenderer"),
    ("three", "WebGPURenderer"),
]
TOY = {
    "type": "image",
    "name": "Image",
    "inputs": [],
    "outputs": [],
    "code": "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, 0, 1); }",
}
WEDGE = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n"
OVERLAY = "vite-error-overlay"


def tint(red):
    return {"lib/tint.glsl": f"#define RED {red}\n"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return npm.install(tmp_path_factory.mktemp("npm"))


@pytest.fixture(scope="module")
def server(project):
    with project.serving() as address:
        yield address


@pytest.fixture
def inside(request):
    """The folder of the project that is this test's."""
    return re.sub(r"\W+", "-", request.node.name)[5:]


@pytest.fixture
def save(project, inside):
    return lambda files: project.write(files, inside)


@pytest.fixture
def visit(browser, server, inside):
    @contextmanager
    def visit(*, reloads=False):
        with open_page(browser, f"{server}{inside}/", viewport={"width": 64, "height": 64}) as page:
            if not reloads:
                page.wait_for_function("window.ready")
                page.evaluate("window.isTheFirst = true")
            yield page
            assert reloads or page.evaluate("window.isTheFirst")

    return visit


def wait_for_colour(page, *wanted):
    deadline = time.monotonic() + 60
    while np.abs(np.subtract(found := centre(page.locator("canvas")), wanted)).max() > 1:
        assert time.monotonic() < deadline, found


def test_imports_have_the_bytes_that_python_writes(project, inside, save, visit, folder):
    sources = {
        "wolke ü.glsl": b"\xef\xbb\xbf" + GRADIENT.replace("\n", " // é\r\n").encode(),
        "rings.glsl.jinja": """#include "shadergen/noise.glsl"
            float height(vec2 p) { return {% for n in [1, 2] %}perlin({{ n }}.0 * p) + {% endfor %}0.5; }""",
        "toy.json": json.dumps({"Shader": {"info": {"name": "toy"}, "renderpass": [TOY]}}),
    }
    texts = [
        (name, target) for name in ("wolke ü.glsl", "toy.json") for target in ("wgsl", "gles300")
    ]
    lines = [f'import t{n} from "./{name}?{target}";' for n, (name, target) in enumerate(texts)]
    lines += [f'import "./wolke ü.glsl?{engine}";' for engine in ("webgl", "webgpu", "three")]
    lines += ['import "shadergen/wood?three";']
    lines += ["window.got = [[t0, t1, t2, t3], source.height([0.3, 0.4])];"]
    save(sources | importing("./rings.glsl.jinja?js", "\n".join(lines)))
    with visit() as page:
        got, height = page.evaluate("got")
    here = project.root / inside
    assert got == [shadergen.generate(here / name, target).code for name, target in texts]
    rings = here / "rings.glsl.jinja"
    assert project.cached("rings.js") == [shadergen.generate(rings, "js").code.encode()]
    assert height == pytest.approx(shadergen.evaluate(rings, "height", [0.3, 0.4], target="js"))
    for engine in ("webgl", "webgpu", "three"):
        shadergen.drop(engine, [here / "wolke ü.glsl"], engine)
        assert (folder / engine / "wolke-u.js").read_bytes() in project.cached("wolke-u.js")
    shadergen.drop("three", ["wood"], "three")
    assert project.cached("wood.js") == [(folder / "three/wood.js").read_bytes()]


@pytest.mark.parametrize(("form", "renderer"), RENDERERS)
def test_a_save_changes_the_picture_and_keeps_its_state(save, visit, form, renderer):
    script = showing(form, "{ paused: true }", renderer=renderer)
    save({"a.glsl": TINTED, **tint(0.2), **importing(f"./a.glsl?{form}", script)})
    with visit() as page:
        page.evaluate("thing.set({ green: 0.6 }), thing.time = 4")
        wait_for_colour(page, 51, 153, 102)
        save(tint(0.8))
        wait_for_colour(page, 204, 153, 102)
        save(
            {"a.glsl": "uniform float more = 1.0;\n" + TINTED.replace("RED,", "RED * more / 2.0,")}
        )
        wait_for_colour(page, 102, 153, 102)
        page.evaluate("thing.set({ more: 0.5 })")
        wait_for_colour(page, 51, 153, 102)


@pytest.mark.parametrize(("form", "renderer"), RENDERERS[:3])
def test_a_simulation_goes_on_with_the_new_rule(save, visit, form, renderer):
    count = """uniform sampler2D before; // @pass(count.glsl)
        void mainImage(out vec4 c, vec2 p) { c = texelFetch(before, ivec2(p), 0) + vec4(STEP, 0, 1); }"""
    show = count.replace("+ vec4(STEP, 0, 1)", "/ 255.0")
    script = showing(form, "{ paused: true, time: 1 }", renderer=renderer)
    save({"count.glsl": count.replace("STEP", "1, 0"), "a.glsl": show})
    save(importing(f"./a.glsl?{form}", script))
    with visit() as page:
        wait_for_colour(page, 61, 0, 0)
        save({"count.glsl": count.replace("STEP", "0, 4")})
        wait_for_colour(page, 60, 4, 0)
        page.evaluate("thing.time = 1.5")
        wait_for_colour(page, 60, 124, 0)


def test_a_lit_material_and_a_program_keep_what_the_page_gave_them(save, visit):
    clay = """uniform float glow = 0.0; // @instance
        void material(Inputs i, inout Material m) { m.albedo = vec3(0); m.emission = vec3(glow * LIGHT); }"""
    flat = "uniform float blue; void main() { gl_FragColor = vec4(RED, 0, blue, 1); }"
    script = (
        showing("three")
        + """
        import { createMaterial } from "./flat.vert?three";
        thing.set({ glow: 1 }, mesh);
        thing.side = THREE.DoubleSide;
        const program = await createMaterial();
        program.uniforms.blue.value = 0.4;
        window.swap = () => (mesh.material = program);"""
    )
    save(
        {"clay.glsl": clay.replace("LIGHT", "vec3(1, 0, 0)"), "flat.frag": flat.replace("RED", "0")}
    )
    save({"flat.vert": "void main() { gl_Position = vec4(position, 1.0); }"})
    save(importing("./clay.glsl?three", script))
    with visit() as page:
        wait_for_colour(page, 255, 0, 0)
        save({"clay.glsl": clay.replace("LIGHT", "vec3(0, 1, 0)")})
        wait_for_colour(page, 0, 255, 0)
        assert page.evaluate("swap(), thing.side") == 2
        wait_for_colour(page, 0, 0, 102)
        save({"flat.frag": flat.replace("RED", "1")})
        wait_for_colour(page, 255, 0, 102)


def test_a_kernel_keeps_its_buffers(save, visit):
    (kernel,) = examples("docs/kernels.md", "glsl")
    script = """const sum = await source.create({ buffers: { Values: [3, 4, 5] } });
        window.add = async () => (sum.dispatch(1), (await sum.read("Total"))[0]);
        import.meta.hot.accept("./sum.comp?webgpu", () => (window.isUpdated = true));"""
    save({"sum.comp": kernel, **importing("./sum.comp?webgpu", script)})
    with visit() as page:
        assert page.evaluate("add()") == 12
        save({"sum.comp": kernel.replace("total, values", "total, 100u * values")})
        page.wait_for_function("window.isUpdated")
        assert page.evaluate("add()") == 1212


def test_a_text_goes_to_the_page_that_accepts_it_and_a_twin_reloads_one_that_does_not(save, visit):
    script = """import { twice } from "./b.glsl?js";
        [window.code, window.value] = [source.default, twice(2)];
        import.meta.hot.accept("./a.glsl?wgsl", (next) => (window.code = next.default));"""
    twice = "float twice(float x) { return 2.0 * x; }"
    save({"a.glsl": TINTED, "b.glsl": twice, **tint(0.125), **importing("./a.glsl?wgsl", script)})
    with visit() as page:
        save(tint(0.375))
        page.wait_for_function("code.includes('0.375')")
    with visit(reloads=True) as page:
        page.wait_for_function("window.value === 4")
        save({"b.glsl": twice.replace("2.0", "3.0")})
        page.wait_for_function("window.value === 6")


def test_errors_are_in_the_overlay_of_each_page_until_they_are_mended(project, inside, save, visit):
    script = showing("webgl", "{ paused: true }")
    save({"a.glsl": TINTED, **tint(0.2), **importing("./a.glsl?webgl", script)})
    with visit() as page, visit() as other:
        save({"lib/tint.glsl": "#define RED 0.2\nfloat f() { return sinn(1.0); } // <b>"})
        for each in (page, other):
            message = "lib/tint.glsl:2:20: error: no function named 'sinn'"
            expect(each.locator(f"{OVERLAY} .message")).to_contain_text(message)
        expect(page.locator(f"{OVERLAY} .frame")).to_contain_text("sinn(1.0); } // <b>")
        save(tint(0.2))
        expect(page.locator(OVERLAY)).to_have_count(0)
        (project.root / inside / "lib/tint.glsl").unlink()
        expect(page.locator(OVERLAY)).to_contain_text("cannot find 'lib/tint.glsl'")
        save({"lib/tint.glsl.jinja": "#define RED {{ 2 / 5 }}\n"})
        for each in (page, other):
            expect(each.locator(OVERLAY)).to_have_count(0)
            wait_for_colour(each, 102, 0, 0)


def test_a_page_that_an_error_stopped_starts_once_it_is_mended(save, visit):
    save({"a.glsl": TINTED, **importing("./a.glsl?webgl", showing("webgl", "{ paused: true }"))})
    with visit(reloads=True) as page:
        expect(page.locator(OVERLAY)).to_contain_text("cannot find 'lib/tint.glsl'")
        save(tint(0.4))
        page.wait_for_function("window.ready")
        wait_for_colour(page, 102, 0, 0)


@pytest.mark.parametrize(("form", "renderer"), RENDERERS[:3])
def test_the_page_computes_what_a_drop_bakes(project, inside, save, visit, form, renderer):
    """One field reads another, one needs more than 8 bits, and one has mipmaps of one channel."""
    files = {
        "ramp.glsl": "// @size 16\n" + RAMP,
        "wide.glsl": """uniform sampler3D ramp; // @bake(ramp.glsl)
            vec4 field(vec2 p) { return 40.0 * textureLod(ramp, vec3(p, 0.5), 0.0) - 20.0; }""",
        "dots.glsl": "// @format r8\n// @size 64\nvec4 field(vec2 p) { return vec4(step(0.7, fract(16.0 * p.x))); }",
        "a.glsl": """uniform sampler2D wide; // @bake(wide.glsl)
            uniform sampler2D dots; // @bake(dots.glsl) @filter(mipmap)
            void mainImage(out vec4 c, vec2 p) {
                vec2 uv = p / iResolution.xy;
                c = vec4(0.5 + texture(wide, uv).xy / 50.0, textureLod(dots, uv, 4.0 * uv.y).r, 1.0);
            }""",
    }
    save(files | importing(f"./a.glsl?{form}", showing(form, renderer=renderer)))
    with pytest.warns(shadergen.ShaderWarning, match="baked as rgba32f"):
        wanted = shadergen.render(project.root / inside / "a.glsl", size=32)
    with visit() as page:
        assert np.abs(screenshot(page.locator("canvas")) - wanted).max() < 2 / 255
    assert wanted[..., :3].std(axis=(0, 1)).min() > 0.1


def test_the_images_and_the_mesh_of_a_drop_have_its_bytes(
    project, inside, save, visit, monkeypatch
):
    save({"ramp.glsl": RAMP, "a.vert": "void main() { gl_Position = vec4(position, 1.0); }"})
    monkeypatch.chdir(here := project.root / inside)
    noise = np.random.default_rng(1).integers(0, 256, (24, 40, 4), np.uint8)
    (turned := Image.Exif())[ExifTags.Base.Orientation] = 6
    Image.fromarray(noise).save("clear.png")
    Image.fromarray(noise[..., 0].astype(np.uint16) * 251).save("deep.png")
    Image.fromarray(noise[..., :3]).quantize(4).save("few.png")
    Image.fromarray(noise[..., :3]).save("photo.jpg", exif=turned)
    shadergen.bake_to_file("ramp.glsl", "volume.png", size=4)
    flat = {"clear": "png", "deep": "png", "few": "png", "photo": "jpg"}
    reads = " + ".join(f"texture({name}, vec2(0.5))" for name in flat)
    fragment = f"""uniform sampler2D {", ".join(flat)}; uniform sampler3D volume;
        void main() {{ gl_FragColor = {reads} + texture(volume, vec3(0.5)); }}"""
    given = ", ".join(
        f'{name} = "{name}.{end}"' for name, end in (flat | {"volume": "png"}).items()
    )
    settings = f"""[[drop]]\nengine = "webgl"\noutput = "out"\nsources = ["a.vert"]
        mesh = "wedge.obj"\nparameters = {{ {given} }}"""
    save({"a.frag": fragment, "shadergen.toml": settings, "wedge.obj": WEDGE})
    save(importing("./a.vert?webgl", showing("webgl")))
    shadergen.drop_project()
    with visit():
        files = [*here.glob("out/*.ktx2"), here / "out/a.mesh", here / "out/a.js"]
        assert len(files) == 7
        assert [
            path.name for path in files if path.read_bytes() not in project.cached(path.name)
        ] == []


def test_templates_keep_their_sandbox_and_limits_and_nothing_outside_is_read(
    project, inside, save, server
):
    def fetch(path):
        request = urllib.request.Request(server + path, headers={"Sec-Fetch-Dest": "script"})
        try:
            return urllib.request.urlopen(request).read().decode()
        except urllib.error.HTTPError as error:
            return error.read().decode()

    (secret := project.root.parent / "secret.glsl").write_text("float hidden() { return 1.0; }")
    save({"key.pem": "hidden"})
    refusals = {
        "{{ ''.__class__.__mro__ }}": "unsafe",
        "{{ ('x' * 2 ** 30) | length }}": "needs more than 512 MiB",
        "{{ 9 ** (9 ** 9) }}": "did not finish within 5 s",
        "{% include '../../secret.glsl' %}": "not inside the project",
        '#include "link.glsl"': "not inside the project",
        "float f() { return " + "(" * 5000: "nest",
        "float f() { return " + "-(" * 90 + "{{ 1 / 8 }}" + ")" * 90 + "; }": "0.125",
    }
    save({f"{n}.glsl.jinja": text for n, text in enumerate(refusals)})
    (project.root / inside / "link.glsl").symlink_to(secret)
    for n, message in enumerate(refusals.values()):
        assert message in fetch(f"{inside}/{n}.glsl.jinja?import&wgsl")
    for path in (f"@fs{secret}", f"{inside}/link.glsl", f"{inside}/key.pem"):
        assert "hidden" not in fetch(f"{path}?import&wgsl")


def test_a_build_has_nothing_of_the_compiler_and_an_unchanged_one_starts_no_python(
    project, inside, save, browser
):
    settings = """[[drop]]\nengine = "webgl"\noutput = "unused"\nsources = ["src/a.glsl"]
        parameters = { green = 0.6 }"""
    script = (
        showing("webgl", "{ paused: true }")
        + """
        import { loadGeometry } from "./blob.vert?webgl";
        window.vertices = (await loadGeometry()).vertices;
        const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
        window.twice = await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));"""
    )
    blob = dict(zip(("blob.vert", "blob.frag"), examples("docs/programs.md", "glsl"), strict=True))
    sources = {"a.glsl": TINTED, **tint(0.2), **blob, **importing("./a.glsl?webgl", script)}
    sources["b.glsl"] = "float twice(float x) { return 2.0 * x; }"
    sources["worker.js"] = 'import { twice } from "./b.glsl?js"; postMessage(twice(4));'
    save({f"src/{name}": text for name, text in sources.items()})
    config = npm.CONFIG.replace("{ plugins", '{ build: { target: "esnext" }, plugins')
    save({"shadergen.toml": settings, "vite.config.js": config})
    save({"index.html": PAGE.replace("./main", "./src/main")})
    output = project.root / inside / "dist"

    def build():
        result = project.run("vite", "build", inside=inside)
        files = {p: p.read_bytes() for p in output.rglob("*") if p.is_file()}
        return files if result.returncode == 0 else result.stderr

    first = build()
    assert {path.suffix for path in first} == {".html", ".js", ".mesh"}
    scripts = b"".join(content for path, content in first.items() if path.suffix == ".js")
    assert len(scripts) < 60_000 and not re.search(rb"(?i)pyodide|\.hot\b|caf\xc3", scripts)
    with serving(output) as address, open_page(browser, address) as page:
        page.wait_for_function("window.ready")
        wait_for_colour(page, 51, 153, 0)
        assert page.evaluate("twice") == 8 and page.evaluate("vertices") > 100

    snapshot = project.root / "node_modules/shadergen/dist/snapshot.gz"
    away = snapshot.rename(snapshot.with_name("away"))
    try:
        save({"src/a.glsl": TINTED})  # only its times change
        assert build() == first
    finally:
        away.rename(snapshot)
    save({"src/lib/tint.glsl": "#define RED nothing"})
    assert "src/a.glsl:3:47: error" in build()


def test_typescript_knows_the_imports(project, inside, save):
    uses = """import code, { reflection } from "./a.glsl?wgsl";
        import { twice } from "./b.glsl?js";
        import { createMaterial } from "./a.glsl?three";
        import { createNodes } from "./a.glsl?nodes";
        import { mount } from "./a.glsl?webgpu";
        const four: number = twice(2);
        mount(document.createElement("canvas"), { parameters: { gain: code.length } });
        createMaterial().then((material) => material.set({ gain: four + reflection.size[0] }));
        createNodes({ paused: true });
    """
    mistakes = (
        """twice("two");\nmount(document.createElement("canvas"), { parameters: { gian: 1 } });"""
    )
    save({"src/a.glsl": GRADIENT, "src/b.glsl": "float twice(float x) { return 2.0 * x; }"})
    save({"src/main.ts": uses + mistakes, "vite.config.js": npm.CONFIG})
    options = {"types": ["shadergen/client", "@webgpu/types"], "strict": True, "noEmit": True}
    options |= {"target": "es2022", "module": "es2022", "moduleResolution": "bundler"}
    save(
        {
            "tsconfig.json": json.dumps(
                {"compilerOptions": options | {"skipLibCheck": True}, "include": ["src"]}
            )
        }
    )
    save({"index.html": PAGE.replace("./main.js", "./src/main.ts")})

    def faulty_lines():
        line = [*web.TSC[:2], "-p", project.root / inside]
        said = subprocess.run(line, capture_output=True, text=True).stdout
        return re.findall(r"(\w+\.[\w.]+)\((\d+),\d+\): error", said)

    assert faulty_lines() == []
    assert project.run("vite", "build", "--minify", "false", inside=inside).returncode == 0
    assert faulty_lines() == [("main.ts", "10"), ("main.ts", "11")]


def test_the_command_builds_what_python_builds(project, inside, save, command):
    save(
        {
            "a.glsl.jinja": TINTED,
            **tint(0.125),
            "shadergen.toml": 'sources = ["a.glsl.jinja"]\ntargets = ["wgsl", "js"]',
        }
    )
    here = project.root / inside
    with running(
        *project.line("shadergen", "build", "--watch"), **project.options | {"cwd": here}
    ) as wait_for:
        wait_for("watching")
        save(tint("nothing"))
        wait_for("error")
        save(tint(0.375))
        wait_for("a.wgsl: validation not run")
        wait_for("watching")
    assert command("build", "--check", cwd=here).returncode == 0
    refusal = project.run("shadergen", "render", "sky-clouds")
    assert refusal.returncode == 2 and "needs shadergen's Python package" in refusal.stderr
    manifest = json.loads((project.root / "node_modules/shadergen/package.json").read_text())
    assert manifest["version"] == metadata.version("shadergen")


def test_the_plugins_scripts_are_clean(project, inside):
    """Those for the browser are checked with the drops' own."""
    shutil.copytree(
        project.root / "node_modules/shadergen",
        here := project.root / inside,
        ignore=shutil.ignore_patterns("dist", "*.wasm", "*.zip"),
    )
    for path in (ROOT / "npm/pack.js", ROOT / "tests/eslint.config.js"):
        shutil.copy(path, here)
    (here / "node_modules/@eslint").symlink_to(web.MODULES / "@eslint")
    scripts = [*here.glob("src/*.js"), here / "pack.js"]
    for tool in (
        web.ESLINT,
        [*web.CHECK_SCRIPTS, "--types", "node", "--maxNodeModuleJsDepth", "0"],
    ):
        result = subprocess.run([*tool, *scripts], cwd=here, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
