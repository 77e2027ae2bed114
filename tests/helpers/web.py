"""Mount a web drop on a page."""

from tests.helpers import drops
from tests.helpers.browser import screenshot
from tests.helpers.sources import ROOT

MODULES = ROOT / "tests/node_modules"
_STRICT = "--strict --noEmit --target es2022 --module es2022 --moduleResolution bundler"
TSC = ["node", MODULES / "typescript/bin/tsc", *_STRICT.split(), "--types", "@webgpu/types"]
_CHECK = """--allowJs --checkJs --strict --noImplicitAny false --noEmit --skipLibCheck --target es2023
    --module es2022 --moduleResolution bundler --moduleDetection force"""
CHECK_SCRIPTS = [*TSC[:2], *_CHECK.split()]
ESLINT = ["node", MODULES / "eslint/bin/eslint.js"]
BLANK = """<!doctype html><link rel="icon" href="data:,"><body style="margin: 0">
<script type="importmap">{"imports": {"three": "/node_modules/three/build/three.module.js"}}</script>"""
MOUNT = """async ([url, [width, height], options, parameters]) => {
    const canvas = document.body.appendChild(document.createElement("canvas"));
    canvas.style = `display: block; width: ${width}px; height: ${height}px`;
    const module = await import(url);
    if (module.mount) {
        window.player = await module.mount(canvas, options);
        return player.set(parameters);
    }
    const THREE = await import("three");
    const material = await module.createMaterial({...options, resolution: [width, height]});
    material.set(parameters);
    const renderer = new THREE.WebGLRenderer({canvas, alpha: true});
    renderer.debug.onShaderError = (gl, program) => { throw new Error(gl.getProgramInfoLog(program)); };
    renderer.setSize(width, height);
    const scene = [new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1)];
    renderer.render(...scene);
    window.player = material;
    window.three = {renderer, draw: () => renderer.render(...scene)};
    window.linearPixels = () => {
        const target = new THREE.WebGLRenderTarget(width, height, {type: THREE.FloatType});
        const pixels = new Float32Array(width * height * 4);
        renderer.setRenderTarget(target);
        renderer.render(...scene);
        renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
        return [...pixels];
    };
}"""


def draw(page, url, size, parameters=None, **options):
    page.evaluate(MOUNT, [url, size, {"paused": True, **options}, parameters or {}])
    return drops.premultiplied(screenshot(page.locator("canvas").last))


LOSE = """async (engine) => {
    const canvas = document.querySelector("canvas");
    const event = (type) => new Promise((resolve) => canvas.addEventListener(type, () => setTimeout(resolve), { once: true }));
    const frame = () => new Promise(requestAnimationFrame);
    if (engine === "webgpu") {
        const deviceOf = () => canvas.getContext("webgpu").getConfiguration().device;
        const device = deviceOf();
        device.destroy();
        while (deviceOf() === device) await frame();
    } else {
        const gl = canvas.getContext("webgl2");
        const context = gl.getExtension("WEBGL_lose_context");
        await Promise.all([event("webglcontextlost"), context.loseContext()]);
        await Promise.all([event("webglcontextrestored"), context.restoreContext()]);
        window.three?.draw();
        while (!gl.getParameter(gl.CURRENT_PROGRAM)) await frame();
    }
    await frame();
    await frame();
}"""


def lose(page, engine):
    """Take the context or the device away, and wait until there is another."""
    page.evaluate(LOSE, engine)
