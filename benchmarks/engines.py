"""The drops and the preview, in Godot and in Chromium on Mesa."""

import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import shadergen
from benchmarks.hosts import VERTEX, psnr
from benchmarks.pictures import FULL_HD, TEXTBOOK_GLSL, TEXTBOOK_SKY, TEXTBOOK_UNIFORMS
from benchmarks.timing import medians, row
from shadergen.run.godot_process import launch
from tests.helpers.browser import MESA_FLAGS, chromium, open_page, screenshot, serving

# Times whole frames, so the page's compositor, which does the upscaling, is counted.
_FRAMES = """async ([textbook, renderScale]) => {
    window.player?.dispose();
    const canvas = document.createElement("canvas");
    canvas.style = "position: fixed; inset: 0; width: 100%; height: 100%";
    document.body.replaceChildren(canvas);
    const { mount } = await import("./shadergen-webgl.js");
    const shader = textbook ?? (await import("./sky-clouds.js")).shader;
    window.player = await mount(canvas, shader, { renderScale, paused: true });
    const frames = async (count) => {
        for (let n = 0; n < count; n++) { await new Promise(requestAnimationFrame); player.draw(); }
        canvas.getContext("webgl2").readPixels(0, 0, 1, 1, 6408, 5121, new Uint8Array(4));
    };
    await frames(3);
    const start = performance.now();
    await frames(40);
    return (performance.now() - start) / 40e3;
}"""


def godot(folder):
    shadergen.drop("godot", ["sky-clouds"], folder / "sky")
    (folder / "project.godot").write_text("config_version=5\n")
    fragment = "void fragment() { COLOR = paint(vec2(UV.x, 1.0 - UV.y)); }"
    (folder / "textbook.gdshader").write_text(
        f"shader_type canvas_item; render_mode unshaded;\n{TEXTBOOK_SKY}{fragment}"
    )
    values = {
        name: f"Vector{len(v)}{tuple(v)}" if v[1:] else str(v[0])
        for name, v in TEXTBOOK_UNIFORMS.items()
    }
    (folder / "uniforms.json").write_text(json.dumps(values))
    shutil.copy(Path(__file__).with_name("frames.gd"), folder)
    with launch(folder, "frames.gd", headless=False) as connection:
        lines = iter(lambda: connection.read_line(120), None)
        theirs, *ours = (float(line.split()[1]) for line in lines if line.startswith("@seconds"))
    truth, *images = (np.asarray(Image.open(folder / f"{n}.png")) / 255 for n in range(3))
    for work, seconds, image in zip(("the sky", "its fast scene"), ours, images, strict=True):
        row(
            f"{work} in Godot, a 1080p frame",
            "textbook shader",
            theirs,
            seconds,
            psnr(truth, image),
        )


def web(folder):
    shadergen.drop("webgl", ["sky-clouds"], folder)
    (folder / "blank.html").write_text('<link rel="icon" href="data:,"><body>')
    types = {1: "float", 3: "vec3", 4: "vec4"}
    uniforms = [
        {"name": k, "type": types[len(v)], "default": v} for k, v in TEXTBOOK_UNIFORMS.items()
    ]
    reflection = {"vertex_shader": f"#version 300 es{VERTEX}", "uniforms": uniforms, "textures": []}
    textbook = {"opaque": True, "code": TEXTBOOK_GLSL, "reflection": reflection}
    textbook |= {"textures": {}, "passes": []}
    viewport = dict(zip(("width", "height"), FULL_HD, strict=True))
    with (
        serving(folder) as url,
        chromium(MESA_FLAGS) as browser,
        open_page(browser, f"{url}/blank.html", viewport=viewport) as page,
    ):
        theirs, truth = page.evaluate(_FRAMES, [textbook, 1]), screenshot(page)
        for scale in (1, 0.25):
            seconds = page.evaluate(_FRAMES, [None, scale])
            row(
                f"the sky in WebGL at scale {scale}, a 1080p frame",
                "textbook shader",
                theirs,
                seconds,
                psnr(truth, screenshot(page)),
            )


def preview(folder):
    (source,) = (path for path in shadergen.init(folder) if path.suffix == ".glsl")
    text, edits = source.read_text(), itertools.count()
    line = [sys.executable, "-m", "shadergen", "preview", "--port", "0"]
    with (
        subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        chromium(MESA_FLAGS) as browser,
    ):
        try:
            url = server.stdout.readline().split()[2].rstrip(";")
            with open_page(browser, url, reduced_motion="reduce") as page:
                page.wait_for_selector("#gallery[data-complete]")

                def save():
                    token = page.get_attribute("body", "data-loaded")
                    source.write_text(text.replace("0.32", f"0.3{next(edits)}"))
                    page.wait_for_function(
                        "(token) => document.body.dataset.loaded != token", arg=token
                    )

                row("save to picture in `preview`", "", 0, *medians(save, runs=9))
        finally:
            server.terminate()
