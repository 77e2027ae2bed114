"""The keys of shadergen.toml as a JSON Schema, which both editors and our reader check against."""

from collections.abc import Iterable
from typing import Any

from shadergen.compile.targets import TARGET_NAMES
from shadergen.project.model import ENGINE_NAMES, EXTRA_NAMES, MESH_NAMES
from shadergen.support.errors import UsageError, suggestion, unknown
from shadergen.support.formats import FORMATS, MAPS, NORMALS, VIEWS

VERSION = 1
Schema = dict[str, Any]
# For each JSON type: the types that tomllib gives it, and what an error calls it.
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "a string"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
    "boolean": ((bool,), "true or false"),
    "object": ((dict,), "a table"),
}
_TEXT, _WHOLE, _NUMBER, _FLAG, _ANY_TABLE = ({"type": name} for name in _TYPES)


def _choice(names: Iterable[str]) -> Schema:
    return {**_TEXT, "enum": list(names)}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _either(*kinds: Schema) -> Schema:
    return {"anyOf": list(kinds)}


def _table(*required: str, **keys: tuple[Schema, str]) -> Schema:
    """Describe a table that takes only these keys, each of which has a kind and a meaning."""
    described = {name: {"description": meaning, **kind} for name, (kind, meaning) in keys.items()}
    table = {"type": "object", "properties": described, "additionalProperties": False}
    return table | ({"required": list(required)} if required else {})


_TEXTS = _list(_TEXT)
_SOURCE = {"source": (_TEXT, "A file, or the name of a built-in.")}
_SAVED = {
    "size": (_either(_TEXT, _WHOLE), "N, WxH or WxHxD. Default: the source's own."),
    "format": (_choice(FORMATS), "A field's texel format."),
    "parameters": (_ANY_TABLE, "Values, as for --set."),
    "options": (_ANY_TABLE, "Template options, as for -D."),
}
_MIPMAPS = {"mipmaps": (_FLAG, "Whether textures get mipmaps.")}
_MAP = {"map": (_choice(MAPS), "Which map of a material.")}
_SOURCES = {"sources": (_TEXTS, "Files, patterns with *, and built-ins.")}
_DRAWING = {
    "mesh": (_TEXT, f"What a program draws: {', '.join(MESH_NAMES)}, or a file."),
    "vertices": (_WHOLE, "How many vertices a program draws without a mesh."),
    "instances": (_WHOLE, "How many copies a program draws. Default: 1."),
}
BUDGETS = ("instructions", "registers", "spills")
_BUDGET = _table(**{name: (_WHOLE, f"The most {name} on any GPU.") for name in BUDGETS})
_CASE = _table(
    "source",
    **_SOURCE,
    name=(_TEXT, "The golden's name. Default: the source's."),
    **_SAVED,
    time=(_either(_NUMBER, _list(_NUMBER)), "Seconds, or a list with a golden for each."),
    **_MAP,
    view=(_choice(VIEWS), "What the picture of a material shows. Default: swatch."),
    stage=(_TEXT, "The checkpoint to draw in place of the result."),
    **_DRAWING,
    groups=(_either(_WHOLE, _list(_WHOLE), _TEXT), "A kernel's workgroups: X, or [X, Y, Z]."),
    tolerance=(_NUMBER, "The largest error, as a share of the range: 2/255, or 1e-4 in a kernel."),
    outliers=(_NUMBER, "The share of pixels that may be further off."),
    budget=(_BUDGET, "Limits on what `shadergen cost` reports."),
)
_BAKE = _table(
    "source",
    "output",
    **_SOURCE,
    output=(_TEXT, "The file to write."),
    **_SAVED,
    **_MIPMAPS,
    **_MAP,
    normals=(_choice(NORMALS), "Whether green is up or down."),
    cube=(_FLAG, "Bake a 3D field or a sky in every direction."),
    time=(_NUMBER, "Seconds. Default: 0."),
)
_DROP = _table(
    "engine",
    "output",
    engine=(_choice(ENGINE_NAMES), "The engine to write for."),
    output=(_TEXT, "The folder to write."),
    **_SOURCES,
    **_SAVED,
    **_MIPMAPS,
    **_DRAWING,
    only=(_TEXTS, "The functions that libraries export."),
    also=(_list(_choice(EXTRA_NAMES)), "What Godot gets of a picture, besides what it needs."),
)
_WRAPPER = _table(
    "template",
    template=(_TEXT, "The wrapper's file."),
    standalone=(_FLAG, "False if only your engine can compile its output."),
)
PROJECT = _table(
    version=(_WHOLE, f"Of this format: {VERSION}."),
    **_SOURCES,
    include=(_TEXTS, "Further folders to include from."),
    targets=(_list(_choice(TARGET_NAMES)), "Default: the first four."),
    output=(_TEXT, "The folder that `build` writes. Default: generated."),
    only=(
        _either(_TEXTS, _table() | {"additionalProperties": _TEXTS}),
        "The functions that libraries export: for all, or by a library's name.",
    ),
    case=(_list(_CASE), "A golden image, and how to draw it."),
    bake=(_list(_BAKE), "A texture that `shadergen bake` writes."),
    drop=(_list(_DROP), "A folder that `shadergen drop` writes."),
    frames=(
        _table(**{name: (_either(_TEXT, _WRAPPER), "A template.") for name in TARGET_NAMES}),
        "Your own wrapper for a target.",
    ),
)


def require_kind(value: Any, kind: Schema, name: str) -> None:
    """Check a value against a part of the schema. An error calls the value `name`."""
    if not _has_shape(value, kind):
        raise UsageError(f"'{name}' must be {_noun(kind)}")
    if "anyOf" in kind:
        require_kind(value, next(each for each in kind["anyOf"] if _has_shape(value, each)), name)
    elif "enum" in kind and value not in kind["enum"]:
        raise unknown("target" if name == "targets" else name, value, kind["enum"])
    elif "items" in kind:
        for each in value:
            require_kind(each, kind["items"], name)
    elif "properties" in kind:
        for key, each in value.items():
            if not (wanted := kind["properties"].get(key, kind["additionalProperties"])):
                raise UsageError(f"unknown key '{key}'{suggestion(key, kind['properties'])}")
            require_kind(each, wanted, key)
        if not value.keys() >= set(required := kind.get("required", ())):
            raise UsageError(f"each '{name}' needs {' and '.join(map(repr, required))}")


def _has_shape(value: object, kind: Schema) -> bool:
    if "anyOf" in kind:
        return any(_has_shape(value, each) for each in kind["anyOf"])
    if "items" in kind:
        return isinstance(value, list) and all(_has_shape(each, kind["items"]) for each in value)
    return type(value) in _TYPES[kind["type"]][0]


def _noun(kind: Schema) -> str:
    if "anyOf" in kind:
        return ", or ".join(map(_noun, kind["anyOf"]))
    if "items" in kind:
        return f"a list, each item {_noun(kind['items'])}"
    return _TYPES[kind["type"]][1]
