"""Prepare Python for the snapshot of its memory, from which the npm package starts.

Whatever is imported, compiled or cached here costs a user nothing.
"""

import gc
import importlib
import json
import py_compile
import sys
import tempfile
import warnings
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, cast

from shadergen.npm import hosting

_NOISE = '#include "shadergen/noise.glsl"\n'
_SAMPLES = {
    _NOISE + "vec4 effect(Inputs i) { return vec4(perlin(i.uv)); }": "wgsl gles300 three nodes",
    "void material(Inputs i, inout Material m) { m.albedo = vec3(sin(i.uv.x)); }": "three",
    "vec4 field(vec2 p) { return vec4(p, 0.0, 1.0); }": "webgl webgpu",
    "float height(float x) { return x; }": "js webgl",
}
_MODULES = "api.building api.dropping api.inspecting cli.main npm.entry"
_FOR_NUMPY = "ast contextvars ctypes datetime platform textwrap tomllib zipfile"
# A snapshot holds no files, so this keeps Jinja's compiled templates.
_scratch: dict[Path, bytes] = {}


class _LateNumpy(ModuleType):
    """NumPy has shared libraries, which a snapshot cannot hold, and few imports need it."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(importlib.import_module("numpy"))[name]


def warm_up() -> str:
    """Return the modules of the drops' runtime that are generated, in JSON."""
    typing = cast(ModuleType, SimpleNamespace(NDArray=list, DTypeLike=object))
    stand_ins = {"numpy": _LateNumpy("numpy"), "numpy.typing": typing}
    sys.modules.update(stand_ins)
    hosting.adapt()
    from shadergen.drops import web
    from shadergen.npm.modules import make_modules

    for name in (*(f"shadergen.{each}" for each in _MODULES.split()), *_FOR_NUMPY.split()):
        importlib.import_module(name)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for number, (text, forms) in enumerate(_SAMPLES.items()):
            (source := Path(folder, f"sample{number}.glsl")).write_text(text)
            for form in forms.split():
                make_modules(str(source), form, source.parent, ())
    for name in stand_ins:
        del sys.modules[name]
    files = filter(Path.is_file, Path(tempfile.gettempdir()).rglob("*"))
    _scratch.update({path: path.read_bytes() for path in files})
    # Compiling makes many objects and almost no cycles, so frequent collections only cost time.
    gc.collect()
    gc.freeze()
    gc.set_threshold(100_000)
    return json.dumps({web.INPUTS_MODULE: web.inputs_module()})


def compile_numpy() -> None:
    """Leave the bytecode of what `import numpy` loads, valid whatever times npm gives the files."""
    importlib.import_module("numpy")
    files = (vars(each).get("__file__") for name, each in sys.modules.items() if "numpy" in name)
    for file in [each for each in files if each and each.endswith(".py")]:
        py_compile.compile(file, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


def resume(host: Any) -> None:
    """Go on from the snapshot, with the functions that JavaScript provides."""
    hosting.host = host
    for path, content in _scratch.items():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(content)
