"""The keys of `shadergen.toml`. Both the reader's checks and the JSON Schema are made from them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from shadergen.compile.targets import TARGET_NAMES
from shadergen.project.model import ENGINE_NAMES
from shadergen.support.errors import UsageError, suggestion, unknown
from shadergen.support.formats import FORMATS, MAPS, NORMALS

VERSION = 1
Schema = dict[str, Any]


class Scalar(NamedTuple):
    types: tuple[type, ...]
    json_type: str
    noun: str
    choices: Sequence[str] = ()


class Many(NamedTuple):
    item: "Kind"


class Table(NamedTuple):
    keys: Mapping[str, "Key"] = {}
    required: Sequence[str] = ()
    # What any other key holds; None if there are no others.
    others: "Kind | None" = None


class Either(NamedTuple):
    kinds: Sequence["Kind"]


Kind = Scalar | Many | Table | Either


class Key(NamedTuple):
    kind: Kind
    meaning: str


_TEXT = Scalar((str,), "string", "a string")
_WHOLE = Scalar((int,), "integer", "a whole number")
_NUMBER = Scalar((int, float), "number", "a number")
_FLAG = Scalar((bool,), "boolean", "true or false")
_ANY_TABLE = Scalar((dict,), "object", "a table")
_TEXTS = Many(_TEXT)

_SOURCE = {"source": Key(_TEXT, "A file, or the name of a built-in.")}
_SAVED = {
    "size": Key(Either((_TEXT, _WHOLE)), "N, WxH or WxHxD. Default: the source's own."),
    "format": Key(_TEXT._replace(choices=[*FORMATS]), "A field's texel format."),
    "parameters": Key(_ANY_TABLE, "Values, as for --set."),
    "options": Key(_ANY_TABLE, "Template options, as for -D."),
}
_MIPMAPS = {"mipmaps": Key(_FLAG, "Whether textures get mipmaps.")}
_MAP = {"map": Key(_TEXT._replace(choices=MAPS), "Which map of a material.")}
_SOURCES = {"sources": Key(_TEXTS, "Files, patterns with *, and built-ins.")}
BUDGET = Table(
    {
        name: Key(_WHOLE, f"The most {name} on any GPU.")
        for name in ("instructions", "registers", "spills")
    }
)
_CASE = Table(
    {
        **_SOURCE,
        "name": Key(_TEXT, "The golden's name. Default: the source's."),
        **_SAVED,
        "time": Key(Either((_NUMBER, Many(_NUMBER))), "Seconds, or a list with a golden for each."),
        **_MAP,
        "tolerance": Key(_NUMBER, "The largest error, as a share of the range. Default: 2/255."),
        "outliers": Key(_NUMBER, "The share of pixels that may be further off."),
        "budget": Key(BUDGET, "Limits on what `shadergen cost` reports."),
    },
    required=("source",),
)
_BAKE = Table(
    {
        **_SOURCE,
        "output": Key(_TEXT, "The file to write."),
        **_SAVED,
        **_MIPMAPS,
        **_MAP,
        "normals": Key(_TEXT._replace(choices=NORMALS), "Whether green is up or down."),
        "cube": Key(_FLAG, "Bake a 3D field or a sky in every direction."),
        "time": Key(_NUMBER, "Seconds. Default: 0."),
    },
    required=("source", "output"),
)
_DROP = Table(
    {
        "engine": Key(_TEXT._replace(choices=ENGINE_NAMES), "The engine to write for."),
        "output": Key(_TEXT, "The folder to write."),
        **_SOURCES,
        **_SAVED,
        **_MIPMAPS,
        "only": Key(_TEXTS, "The functions that libraries export."),
    },
    required=("engine", "output"),
)
_WRAPPER = Table(
    {
        "template": Key(_TEXT, "The wrapper's file."),
        "standalone": Key(_FLAG, "False if only your engine can compile its output."),
    },
    required=("template",),
)
PROJECT = Table(
    {
        "version": Key(_WHOLE, f"Of this format: {VERSION}."),
        **_SOURCES,
        "include": Key(_TEXTS, "Further folders to include from."),
        "targets": Key(Many(_TEXT._replace(choices=TARGET_NAMES)), "Default: the first four."),
        "output": Key(_TEXT, "The folder that `build` writes. Default: generated."),
        "only": Key(
            Either((_TEXTS, Table(others=_TEXTS))),
            "The functions that libraries export: for all, or by a library's name.",
        ),
        "case": Key(Many(_CASE), "A golden image, and how to draw it."),
        "bake": Key(Many(_BAKE), "A texture that `shadergen bake` writes."),
        "drop": Key(Many(_DROP), "A folder that `shadergen drop` writes."),
        "frames": Key(
            Table({name: Key(Either((_TEXT, _WRAPPER)), "A template.") for name in TARGET_NAMES}),
            "Your own wrapper for a target.",
        ),
    }
)


def require_kind(value: Any, kind: Kind, name: str) -> None:
    if not _has_shape(value, kind):
        raise UsageError(f"'{name}' must be {_noun(kind)}")
    match kind:
        case Either(kinds):
            require_kind(value, next(each for each in kinds if _has_shape(value, each)), name)
        case Scalar(choices=choices) if choices and value not in choices:
            raise unknown(name.removesuffix("s") if name == "targets" else name, value, choices)
        case Many(item):
            for each in value:
                require_kind(each, item, name)
        case Table(keys, required, others):
            for key, each in value.items():
                if (wanted := keys[key].kind if key in keys else others) is None:
                    raise UsageError(f"unknown key '{key}'{suggestion(key, keys)}")
                require_kind(each, wanted, key)
            if not value.keys() >= set(required):
                raise UsageError(f"each '{name}' needs {' and '.join(map(repr, required))}")


def _has_shape(value: object, kind: Kind) -> bool:
    match kind:
        case Either(kinds):
            return any(_has_shape(value, each) for each in kinds)
        case Scalar(types):
            return type(value) in types
        case Many(item):
            return isinstance(value, list) and all(_has_shape(each, item) for each in value)
    return isinstance(value, dict)


def _noun(kind: Kind) -> str:
    match kind:
        case Either(kinds):
            return ", or ".join(map(_noun, kinds))
        case Scalar(noun=noun):
            return noun
        case Many(item):
            return f"a list, each item {_noun(item)}"
    return "a table"


def to_schema(kind: Kind) -> Schema:
    match kind:
        case Either(kinds):
            return {"anyOf": list(map(to_schema, kinds))}
        case Scalar(json_type=json_type, choices=choices):
            return {"type": json_type} | ({"enum": list(choices)} if choices else {})
        case Many(item):
            return {"type": "array", "items": to_schema(item)}
    described = {
        name: {"description": key.meaning, **to_schema(key.kind)} for name, key in kind.keys.items()
    }
    others = kind.others is not None and to_schema(kind.others)
    schema = {"type": "object", "properties": described, "additionalProperties": others}
    return schema | ({"required": list(kind.required)} if kind.required else {})
