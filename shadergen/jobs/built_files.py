"""Tell the files that `build` wrote from a user's, and find outputs whose source is gone."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shadergen.compile.shader import NOTICE, PASS_MARK, Shader, of_vertex_shader
from shadergen.ir.naming import identifier
from shadergen.project.model import Project
from shadergen.support import reads
from shadergen.support.paths import builtin_sources, in_order, real_path, relative, source_name
from shadergen.support.reflection import Reflection

_Data = str | bytes
_NOTICE = re.compile(re.escape(NOTICE).replace(r"\{\}", "(.+)"))
_SPIRV_MAGIC = b"\3\2\x23\7"
_SUFFIXES = (
    ".vert .frag .comp .glsl .gdshader .gdshaderinc .wgsl .hlsl .metal .hpp .js .ts .gd .cs".split()
)
_KEYS = {"version", "name", "target", "file", "kind", "stage"}


def with_provenance(shader: Shader, source: Path, project: Project) -> Shader:
    """Add the digests and source name by which a later build recognises this output."""
    more: Reflection = {}
    if shader.converted_from:
        more["input_digest"] = _digest(shader.converted_from)
    if shader.converted_from or shader.target in project.wrappers:
        more["file_digest"] = _digest(shader.binary or shader.code)
    if (vertex := shader.vertex) and vertex.converted_from:
        more["input_digest"] = _digest(vertex.converted_from + shader.converted_from)
        more["vertex_digest"] = _digest(vertex.binary or vertex.code)
    if project.root and real_path(source) not in map(real_path, project.sources):
        is_built_in = builtin_sources().get(name := source_name(source)) == source
        more["unlisted_source"] = name if is_built_in else relative(source, project.root)
    return replace(shader, reflection=shader.reflection | more)


def _digest(content: _Data) -> str:
    """Hash a file. SPIR-V's third word is left out, since it is only the compiler's version."""
    raw = content.encode() if isinstance(content, str) else content[:8] + content[12:]
    return hashlib.sha256(raw).hexdigest()[:32]


def read_built(path: Path) -> _Data | None:
    """Read an output, ignoring the byte order mark and line ends that git or an editor adds."""
    try:
        if path.suffix == ".spv":
            return path.read_bytes()
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return None


def _stem(path: Path) -> str:
    stem = path.name.removesuffix(".d.ts") if path.name.endswith(".d.ts") else path.stem
    # A program's two files have the same suffix in these languages.
    if path.suffix in (".spv", ".metal") and stem.endswith((".vert", ".frag")):
        stem = stem if path.with_suffix(".json").exists() else stem.rpartition(".")[0]
    return stem.partition(PASS_MARK)[0]


def _reflection_beside(path: Path) -> Reflection:
    """Return the reflection data that describes this file, or {} if shadergen wrote none."""
    with suppress(ValueError, AttributeError, RecursionError, TypeError, KeyError):
        data: Reflection = json.loads(read_built(path.with_name(f"{_stem(path)}.json")) or "")
        if data.keys() >= _KEYS and data["target"] == path.parent.name:
            if data.get("vertex_file") == path.name:
                digest = {"file_digest": data["vertex_digest"]} if "vertex_digest" in data else {}
                return of_vertex_shader(data) | digest
            own = (each for each in data.get("passes", ()) if each["file"] == path.name)
            return next(own, data)
    return {}


def is_ours(path: Path, project: Project) -> bool:
    content, reflection = read_built(path), _reflection_beside(path)
    if not content or path.suffix == ".json":
        return bool(reflection) or content in ("", b"")
    if isinstance(content, str) and _NOTICE.search(content):
        return True
    if reflection.get("file") != path.name:
        return False
    if "file_digest" in reflection:
        return bool(reflection["file_digest"] == _digest(content))
    # SPIR-V and the output of a user's wrapper carry no notice, and old builds have no digest.
    return content[:4] == _SPIRV_MAGIC or path.parent.name in project.wrappers


def differs_only_by_tools(shader: Shader, path: Path) -> bool:
    """True if another version of glslang or spirv-cross made the file from the same text."""
    old, is_whole = _reflection_beside(path), not shader.passes
    now = dict(shader.reflection)
    for key, part in (("file_digest", shader), ("vertex_digest", shader.vertex)):
        if part:
            content = read_built(path.with_name(part.file_name))
            is_whole &= bool(content and old.get(key) == _digest(content))
            now[key] = old.get(key)
    return bool(is_whole and "input_digest" in old and old == json.loads(json.dumps(now)))


def orphans(
    folder: Path, project: Project, current: Collection[Path], inputs: reads.Stamps
) -> Iterator[Path]:
    """Yield the outputs in a target's folder that no source makes; `current` are those it does."""
    names = set(map(source_name, project.sources))
    # Some file systems ignore case, so a file may be current under another spelling.
    kept = {path.name.casefold(): path for path in current if path.parent == folder}
    for path in in_order(folder.glob("*")):
        same = kept.get(path.name.casefold())
        if (same and same.exists() and same.samefile(path)) or not path.is_file():
            continue
        if (_stem(path) in names and not kept) or not _is_output(path, project):
            continue
        # A folder outside the project may be shared with others.
        is_inside = real_path(path).is_relative_to(real_path(project.folder))
        if not is_inside or reads.stamp(path) in inputs.values():
            continue
        main = _reflection_beside(path.with_name(f"{_stem(path)}.json"))
        unlisted = str(main.get("unlisted_source", ""))
        is_alive = unlisted in builtin_sources() or os.path.isfile(project.folder / unlisted)  # noqa: PTH113
        if not is_alive or _stem(path) in names:
            yield path


def _is_output(path: Path, project: Project) -> bool:
    """True if `build` wrote the file under this name. A renamed copy belongs to the user."""
    reflection, content = _reflection_beside(path), read_built(path)
    files = reflection and (
        reflection["file"],
        reflection.get("types"),
        f"{reflection['name']}.json",
    )
    if path.name in files:
        return is_ours(path, project)
    notice = _NOTICE.search(content) if isinstance(content, str) else None
    if not notice or path.suffix not in _SUFFIXES:
        return False
    source, own = source_name(Path(notice[1])), path.stem.partition(PASS_MARK)[2] or _stem(path)
    return not {own, _stem(path)}.isdisjoint((source, identifier(source)))
