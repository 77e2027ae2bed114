"""Pack the npm package, and use it in a Vite project on a machine that has only Node."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager

from tests.helpers.sources import ROOT
from tests.helpers.watching import running
from tests.helpers.web import MODULES

CONFIG = 'import shadergen from "shadergen/vite";\nexport default { plugins: [shadergen()] };'
PAGE = """<!doctype html><link rel="icon" href="data:,"><body style="margin: 0">
<canvas style="display: block; width: 32px; height: 32px"></canvas>
<script type="module" src="./main.js"></script>"""
_QUIET = ("--silent", "--no-audit", "--no-fund")
_MADE = shutil.ignore_patterns("__pycache__", "node_modules", "dist", "*.tgz")


def _npm(*arguments, folder):
    result = subprocess.run(["npm", *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, (result.stdout + result.stderr)[-4000:]
    return result.stdout.strip()


def install(folder):
    """Pack a fresh copy of the checkout, install that in a new project, and remove the copy."""
    checkout, root = folder / "checkout", folder / "my café"
    for name in ("shadergen", "templates", "targets", "npm"):
        shutil.copytree(ROOT / name, checkout / name, ignore=_MADE)
    shutil.copy(ROOT / "LICENSE", checkout)
    packed = checkout / "npm" / _npm("pack", *_QUIET, folder=checkout / "npm")
    project = Project(root)
    project.write({"package.json": '{"type": "module"}', "vite.config.js": CONFIG})
    # Vite 6 is the last that older versions of Node and npm can install.
    is_recent = int(_npm("--version", folder=root).split(".")[0]) >= 11
    _npm(
        "install",
        *_QUIET,
        packed,
        "vite@8" if is_recent else "vite@6",
        "@types/node@20",
        folder=root,
    )
    shutil.rmtree(checkout)
    for name in ("three", "@types/three", "@webgpu"):
        (root / "node_modules" / name).parent.mkdir(exist_ok=True)
        (root / "node_modules" / name).symlink_to(MODULES / name)
    (folder / "bin").mkdir()
    (folder / "bin/node").symlink_to(shutil.which("node"))
    return project


class Project:
    def __init__(self, root):
        self.root = root
        self.options = {"cwd": root, "env": {"PATH": str(root.parent / "bin"), "NO_COLOR": "1"}}

    def write(self, files, inside=""):
        for name, content in files.items():
            (path := self.root / inside / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def line(self, program, *arguments):
        return [self.root / "node_modules/.bin" / program, *arguments]

    def run(self, *words, inside=""):
        options = self.options | {"cwd": self.root / inside}
        return subprocess.run(self.line(*words), capture_output=True, text=True, **options)

    @contextmanager
    def serving(self):
        """Yield the dev server's address."""
        line = self.line("vite", "--host", "127.0.0.1", "--port", "0")
        with running(*line, status=None, **self.options) as wait_for:
            yield re.search(r"http://\S+", wait_for("Local:"))[0]

    def cached(self, name):
        """The contents of each file of that name in the plugin's cache."""
        return [p.read_bytes() for p in self.root.glob(f"node_modules/.vite/shadergen/*/{name}")]


def importing(specifier, script):
    """A page that runs the script with the import as `source`, and is then `ready`."""
    start = f"import * as source from {json.dumps(specifier)};"
    canvas = 'const canvas = document.querySelector("canvas");'
    return {"index.html": PAGE, "main.js": f"{start}\n{canvas}\n{script}\nwindow.ready = true;"}


def showing(form, options="{}", *, renderer="WebGLRenderer"):
    """A script that keeps the source drawn on the canvas, as `thing`."""
    if form != "three":
        return f"window.thing = await source.mount(canvas, {options});"
    return f"""import * as THREE from "{"three" if renderer == "WebGLRenderer" else "three/webgpu"}";
        const renderer = new THREE.{renderer}({{ canvas }});
        await renderer.init?.();
        renderer.setSize(32, 32);
        window.thing = await source.createMaterial({{ renderer, resolution: [32, 32], ...{options} }});
        const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), thing);
        const scene = new THREE.Scene().add(mesh);
        const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
        renderer.setAnimationLoop(() => renderer.render(scene, camera));"""
