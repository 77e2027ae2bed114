"""Have Godot import a kernel's file, and describe its dispatch for targets/godot/kernels.gd."""

import atexit
import hashlib
import shutil
import tempfile
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Submission
from shadergen.run.godot_process import import_project
from shadergen.run.godot_requests import Request, layers_of
from shadergen.support.errors import MissingToolError

# Compatibility has no RenderingDevice, and Forward+ takes twice as long to start.
KERNEL_RENDERER = "mobile"


class _Importer:
    """Only Godot's editor reads a .glsl file. It is slow to start, so it gets many at once."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp())
        self._resources: dict[str, Path] = {}
        self._lock = threading.Lock()
        atexit.register(shutil.rmtree, self._folder, ignore_errors=True)

    def take(self, texts: Sequence[str]) -> None:
        with self._lock:
            names = {hashlib.sha256(text.encode()).hexdigest()[:32]: text for text in texts}
            if not (new := {n: text for n, text in names.items() if text not in self._resources}):
                return
            project = Path(tempfile.mkdtemp(dir=self._folder))
            (project / "project.godot").write_text("config_version=5\n", encoding="utf-8")
            for name, text in new.items():
                (project / f"{name}.glsl").write_bytes(text.encode())
            import_project(project)
            for name, text in new.items():
                if not (made := list(project.glob(f".godot/imported/{name}.glsl-*.res"))):
                    raise MissingToolError("this Godot imports no kernel; that takes a 4.6 editor")
                self._resources[text] = made[0]

    def resource(self, text: str) -> Path:
        return self._resources[text]


importer = cache(_Importer)


def kernel_request(draw: Draw | Submission, folder: Path) -> Request:
    request: Request = {"kind": "kernel", "file": str(importer().resource(str(draw.code)))}
    if isinstance(draw, Submission):
        return request
    assert draw.dispatch
    reflection, storage, textures = draw.reflection, [], []
    for entry in (*reflection["buffers"], *reflection["images"]):
        (file, offset, length), result, size = draw.dispatch.storage[entry["name"]]
        place = {"file": str(file), "offset": offset, "length": length}
        storage.append(entry | place | {"result": str(result or ""), "size": (*size, 1, 1, 1)[:3]})
    for number, entry in enumerate(reflection["textures"]):
        texture, file = draw.textures[entry["name"]], folder / f"kernel.{number}"
        layers = layers_of(texture, entry["type"])
        if NAMED[entry["type"]].is_shadow:
            layers = [memoryview(layer).cast("f")[::4].tobytes() for layer in layers]
        file.write_bytes(b"".join(layers))
        shape = {"size": texture.size, "levels": len(texture.levels)}
        textures.append(entry | shape | {"file": str(file)})
    return request | {
        "reflection": reflection,
        "groups": draw.dispatch.groups,
        "uniforms": [(entry["name"], list(numbers)) for entry, numbers in draw.values],
        "storage": storage,
        "textures": textures,
    }
