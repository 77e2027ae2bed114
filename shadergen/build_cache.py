"""Remember validated shaders, so that a build in which nothing changed starts no compiler.

An entry is found by the request, by shadergen's own files and by the validators'. It is used only
if every file that was read, or looked for in vain, is as it was.
"""

import hashlib
import importlib.util
import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from shadergen import inputs, tools
from shadergen.errors import MissingToolError, ShaderWarning, UsageError
from shadergen.files import TARGETS, TEMPLATES, PathLike, cache_folder, write_text
from shadergen.project import Project
from shadergen.shader import Shader

_MOST_ENTRIES = 100


class BuildRequest(NamedTuple):
    sources: Sequence[PathLike]
    targets: Sequence[str]
    parameters: Mapping[str, Any]
    options: Mapping[str, Any]
    include: Sequence[PathLike]
    size: int | str | Sequence[int] | None
    format: str | None
    only: Sequence[str]


class Generated(NamedTuple):
    shader: Shader
    reflection_text: str
    # Why it has not been validated, and whether installing something would change that.
    not_validated: str
    lacks_tool: bool


def cached(
    request: BuildRequest, project: Project, make: Callable[[], list[Generated]]
) -> list[Generated]:
    if os.environ.get("SHADERGEN_NO_CACHE"):
        return make()
    path = cache_folder() / "shadergen" / f"{_key(request, project)}.json"
    with suppress(OSError, ValueError, TypeError, KeyError):
        entry = json.loads(path.read_text(encoding="utf-8"))
        if all(_digest(name) == digest for name, digest in entry["inputs"].items()):
            generated = [_decode(*each) for each in entry["generated"]]
            for message in entry["warnings"]:
                warnings.warn(message, ShaderWarning, stacklevel=3)
            return generated
    try:
        with inputs.recording() as stamps, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ShaderWarning)
            generated = make()
    finally:
        for warning in caught:
            warnings.warn(warning.message, stacklevel=3)
    with suppress(OSError, UsageError):  # a cache that cannot be written is no fault
        digests = {name: _digest(name) for name in stamps}
        if not inputs.changed(stamps) and not any(each.lacks_tool for each in generated):
            messages = [str(w.message) for w in caught if w.category is ShaderWarning]
            encoded = list(map(_encode, generated))
            _store(path, {"inputs": digests, "warnings": messages, "generated": encoded})
    return generated


def _key(request: BuildRequest, project: Project) -> str:
    own_files = [
        os.path.join(folder, name)  # noqa: PTH118
        for root in (Path(__file__).parent, TEMPLATES, TARGETS)
        for folder, _, names in os.walk(root)
        for name in names
        if not name.endswith(".pyc")
    ]
    libraries = (importlib.util.find_spec(name) for name in ("jinja2", "wgpu"))
    programs = [spec.origin or "" for spec in libraries if spec]
    for find in (
        tools.GLSLANG.find,
        tools.SPIRV_CROSS.find,
        tools.SPIRV_VAL.find,
        tools.find_godot,
    ):
        with suppress(MissingToolError):
            programs.append(find())
    stamps = [(path, inputs.stamp(path)) for path in sorted(own_files + programs)]
    places = [Path.cwd(), project.root, project.include, repr(project.frames)]

    def plain(value: Any) -> object:
        return value.tolist() if hasattr(value, "tolist") else repr(value)

    return hashlib.sha256(json.dumps([request, places, stamps], default=plain).encode()).hexdigest()


def _digest(name: str) -> str:
    inputs.note(name)
    if not os.path.isfile(name):  # noqa: PTH113
        return ""
    with Path(name).open("rb") as file:
        return f"{os.path.realpath(name)} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def _encode(generated: Generated) -> list[object]:
    shader, reflection, not_validated, _ = generated
    binary = (shader.binary or b"").hex()
    return [shader.code, shader.may_exceed_loop_cap, binary, reflection, not_validated]


def _decode(code: str, is_long: bool, binary: str, text: str, not_validated: str) -> Generated:
    reflection = json.loads(text)
    shader = Shader(reflection["target"], code, reflection, is_long, bytes.fromhex(binary) or None)
    return Generated(shader, text, not_validated, lacks_tool=False)


def _store(path: Path, entry: object) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's shaders
    write_text(path, json.dumps(entry))
    for old in sorted(path.parent.glob("[!.]*.json"), key=inputs.stamp)[:-_MOST_ENTRIES]:
        old.unlink()
