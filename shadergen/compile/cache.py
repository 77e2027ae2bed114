"""Cache validated shaders, so that a build in which nothing changed starts no compiler.

An entry's key covers the request, shadergen's own files and the validators. The entry is used only
if every file that the build read, or looked for and did not find, is unchanged.
"""

import hashlib
import importlib.util
import json
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.compile.shader import Shader, of_vertex_shader
from shadergen.support import reads, tools
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import MissingToolError, ShaderWarning, warn
from shadergen.support.files import write_cached
from shadergen.support.paths import PACKAGE, TARGETS, TEMPLATES, cache_folder

_MOST_ENTRIES = 100


class Generated(NamedTuple):
    shader: Shader
    reflection_text: str
    # The reason that it was not validated, if any, and whether that is a missing tool.
    not_validated: str
    lacks_tool: bool


def cached(request: object, make: Callable[[], list[Generated]]) -> list[Generated]:
    """Return what `make` returns, cached under `request` and the files that it reads."""
    if os.environ.get("SHADERGEN_NO_CACHE"):
        return make()
    path = cache_folder() / "shadergen" / f"{_key(request)}.json"
    with suppress(OSError, ValueError, TypeError, KeyError):
        entry = json.loads(path.read_text(encoding="utf-8"))
        if all(_digest(name) == digest for name, digest in entry["inputs"].items()):
            generated = [_decode(*each) for each in entry["generated"]]
            for warning in entry["warnings"]:
                warn(Diagnostic.from_json(warning))
            return generated
    try:
        with reads.recording() as stamps, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ShaderWarning)
            generated = make()
    finally:
        for warning in caught:
            warnings.warn(warning.message, stacklevel=3)
    with suppress(OSError):  # a build does not fail for want of a cache
        digests = {name: _digest(name) for name in stamps}
        if not reads.changed(stamps) and not any(each.lacks_tool for each in generated):
            said = [w.message.diagnostic for w in caught if isinstance(w.message, ShaderWarning)]
            encoded = list(map(_encode, generated))
            _store(path, {"inputs": digests, "warnings": said, "generated": encoded})
    return generated


def _key(request: object) -> str:
    own_files = [
        os.path.join(folder, name)  # noqa: PTH118
        for root in (PACKAGE, TEMPLATES, TARGETS)
        for folder, _, names in os.walk(root)
        for name in names
        if not name.endswith(".pyc")
    ]
    libraries = (importlib.util.find_spec(name) for name in ("jinja2", "wgpu"))
    programs = [spec.origin or "" for spec in libraries if spec]
    for tool in (tools.GLSLANG, tools.SPIRV_CROSS, tools.SPIRV_VAL):
        with suppress(MissingToolError):
            programs.append(tool.find())
    with suppress(MissingToolError):
        programs += tools.godot_candidates()
    stamps = [(path, reads.stamp(path)) for path in sorted(own_files + programs)]

    def plain(value: Any) -> object:
        return value.tolist() if hasattr(value, "tolist") else repr(value)

    text = json.dumps([request, Path.cwd(), stamps], default=plain)
    return hashlib.sha256(text.encode()).hexdigest()


def _digest(name: str) -> str:
    reads.note(name)
    if not os.path.isfile(name):  # noqa: PTH113
        return ""
    with Path(name).open("rb") as file:
        return f"{os.path.realpath(name)} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def _encode(generated: Generated) -> list[object]:
    shader, reflection, not_validated, _ = generated
    contents = [
        (each.code, each.may_exceed_loop_cap, (each.binary or b"").hex(), each.types)
        for each in shader.parts
    ]
    return [contents, reflection, not_validated]


def _decode(contents: list[tuple[str, bool, str, str]], text: str, not_validated: str) -> Generated:
    whole = json.loads(text)
    vertex = [of_vertex_shader(whole)] if "vertex_file" in whole else []
    described = zip(contents, (whole, *whole.get("passes", ()), *vertex), strict=True)
    shader, *passes = (
        Shader(own["target"], code, own, is_long, bytes.fromhex(binary) or None, types=types)
        for (code, is_long, binary, types), own in described
    )
    shader = replace(shader, vertex=passes.pop() if vertex else None)
    return Generated(replace(shader, passes=tuple(passes)), text, not_validated, lacks_tool=False)


def _store(path: Path, entry: object) -> None:
    write_cached(path, json.dumps(entry, default=str).encode())
    for old in sorted(path.parent.glob("[!.]*.json"), key=reads.stamp)[:-_MOST_ENTRIES]:
        old.unlink()
