"""The npm package in a Vite project: from a save to the page, and builds."""

import itertools
import shutil
import time
from functools import partial

from benchmarks.timing import medians, row
from shadergen.support.paths import builtin_sources
from tests.helpers import npm
from tests.helpers.browser import chromium, open_page

NOISE = '#include "shadergen/noise.glsl"\n#include "edited.glsl"\n'
PICTURE = NOISE + "vec4 effect(Inputs i) { return vec4(vec3(K + perlin(8.0 * i.uv)), 1.0); }"
MATERIAL = (
    NOISE
    + """void material(Inputs i, inout Material m) {
    m.albedo = vec3(K + 0.5 * perlin(8.0 * i.uv));
}"""
)
LIBRARY = NOISE + "float height(vec2 p) { return K + perlin(p); }"
# The time of the frame after the one that first shows an update.
CLOCK = """import.meta.hot.on("vite:afterUpdate", ({ updates }) => {
    if (!updates.some(({ acceptedPath }) => acceptedPath.endsWith("?%s"))) return;
    requestAnimationFrame(() => setTimeout(() => window.shown(Date.now())));
});"""


def _cases():
    """Its title, file, text and form, the script that uses it, and the form that is shown."""
    paused = partial(npm.showing, options="{ paused: true }")
    for form, text in (("wgsl", PICTURE), ("js", LIBRARY)):
        accepting = f'import.meta.hot.accept("./a.glsl?{form}", () => {{}});'
        yield "a small source", "a.glsl", text, form, accepting, form
    for form in ("webgl", "webgpu", "three"):
        yield "a small picture", "a.glsl", PICTURE, form, paused(form), form
    yield "that as a template", "a.glsl.jinja", PICTURE, "webgl", paused("webgl"), "webgl"
    yield "a material", "a.glsl", MATERIAL, "three", paused("three"), "three"
    nodes = paused("three", renderer="WebGPURenderer")
    yield "that in `WebGPURenderer`", "a.glsl", MATERIAL, "three", nodes, "nodes"
    for name, form in (("sky-clouds", "webgl"), ("stone", "three")):
        text = builtin_sources()[name].read_text().replace('"dome', '"shadergen/effects/dome')
        text = text.replace('"placing', '"shadergen/effects/placing')
        text = '#include "edited.glsl"\n' + text + "\nuniform float edited = K;"
        yield f"a copy of `{name}`", "a.glsl.jinja", text, form, paused(form), form


def _saver(project, inside, page):
    values = (f"#define K 0.{n}5" for n in itertools.count(10))

    def save():
        page.evaluate("void (window.next = new Promise((resolve) => (window.shown = resolve)))")
        start = time.time()
        project.write({"edited.glsl": next(values)}, inside)
        seconds = page.evaluate("window.next") / 1000 - start
        time.sleep(0.3)
        return seconds

    return save


def bundlers(folder):
    project = npm.install(folder)
    with chromium() as browser:
        with project.serving() as address:
            for n, (what, name, text, form, script, shown) in enumerate(_cases()):
                files = npm.importing(f"./{name}?{form}", script + CLOCK % shown)
                project.write({name: text, "edited.glsl": "#define K 0.5", **files}, str(n))
                with open_page(browser, f"{address}{n}/") as page:
                    page.wait_for_function("window.ready")
                    (seconds,) = medians(_saver(project, str(n), page), runs=15)
                row(f"save to frame: {what}, `?{form}`", "", 0, seconds)
        with project.serving() as address, open_page(browser, f"{address}2/") as page:
            page.wait_for_function("window.ready")
            row("the first save after a start from the cache", "", 0, _saver(project, "2", page)())

    project.write({"vite.config.js": npm.CONFIG}, "2")
    project.write({"index.html": npm.PAGE, "main.js": "console.log(1);"}, "plain")

    def build(inside, *, is_cached=True):
        if not is_cached:
            shutil.rmtree(project.root / "node_modules/.vite/shadergen")
        assert project.run("vite", "build", inside=inside).returncode == 0

    builds = (partial(build, "plain"), partial(build, "2", is_cached=False), partial(build, "2"))
    plain, *times = medians(*builds)
    for how, seconds in zip(("with an empty cache", "unchanged"), times, strict=True):
        row(f"`vite build` of the small picture, {how}", "a page with no shader", plain, seconds)
    command = partial(project.run, "shadergen", "build", "sky-clouds")
    row("`npx shadergen build sky-clouds`, four targets", "", 0, *medians(command))
