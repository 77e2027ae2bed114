"""Check which qualifiers may stand where. Layout qualifiers are spelt "layout(location)"."""

from shadergen.ir.types import Type
from shadergen.support.image_formats import IMAGE_FORMATS
from shadergen.support.stages import VERTEX, Stage

PRECISIONS = frozenset("highp mediump lowp".split())
MEMORY_ACCESS = frozenset("readonly writeonly coherent volatile restrict".split())
_INTERPOLATIONS = frozenset("flat smooth noperspective".split())
# Those that a varying keeps.
OF_VARYINGS = frozenset("flat noperspective centroid invariant".split())
LOCAL_SIZES = tuple(f"local_size_{axis}" for axis in "xyz")
_NUMBERED = "location component index binding set offset align constant_id".split()
_NUMBERED += (*LOCAL_SIZES, *(f"{name}_id" for name in LOCAL_SIZES))
_PACKINGS, _ORDERS = "shared packed std140 std430", "row_major column_major"
_DEPTHS, _FORMATS = "depth_any depth_greater depth_less depth_unchanged", " ".join(IMAGE_FORMATS)
# The layout qualifiers, and whether each takes a number.
LAYOUTS = dict.fromkeys(_NUMBERED, True) | dict.fromkeys(
    f"{_PACKINGS} {_ORDERS} {_DEPTHS} {_FORMATS} push_constant early_fragment_tests".split(), False
)


def _allowing(words: str, layouts: str = "") -> frozenset[str]:
    return frozenset([*words.split(), *(f"layout({name})" for name in layouts.split())])


_ANY_VALUE = PRECISIONS | {"precise"}
_ALLOWED = {
    "local variable": _ANY_VALUE | {"const"},
    "global variable": _ANY_VALUE | _allowing("const", "constant_id"),
    "uniform": _ANY_VALUE | _allowing("uniform", "location binding set"),
    "input": _ANY_VALUE | _INTERPOLATIONS | _allowing("in centroid", "location component"),
    "varying": _ANY_VALUE | _INTERPOLATIONS | _allowing("varying centroid invariant"),
    "output": _ANY_VALUE | _allowing("out invariant", f"location component index {_DEPTHS}"),
    "attribute": _ANY_VALUE | _allowing("in attribute", "location"),
    "vertex output": _ANY_VALUE
    | _INTERPOLATIONS
    | _allowing("out varying centroid invariant", "location component"),
    "image": _ANY_VALUE | MEMORY_ACCESS | _allowing("uniform", f"location binding set {_FORMATS}"),
    "counter": _ANY_VALUE | _allowing("uniform", "binding offset"),
    "shared variable": _ANY_VALUE | MEMORY_ACCESS | {"shared"},
    "buffer": MEMORY_ACCESS | _allowing("buffer", f"{_PACKINGS} {_ORDERS} binding set"),
    "buffer member": _ANY_VALUE | MEMORY_ACCESS | _allowing("buffer", _ORDERS),
    "varying block": _INTERPOLATIONS | _allowing("in out", "location"),
    "varying member": _ANY_VALUE
    | _INTERPOLATIONS
    | _allowing("in out centroid invariant", "location"),
    "parameter": _ANY_VALUE | MEMORY_ACCESS | _allowing("const in out inout", _FORMATS),
    "function": _ANY_VALUE,
    "field": _ANY_VALUE,
    "uniform block": MEMORY_ACCESS
    | _allowing("uniform", f"{_PACKINGS} {_ORDERS} binding set align push_constant"),
    "block member": _ANY_VALUE | _allowing("uniform", f"{_ORDERS} offset align"),
}
_EXCLUSIVE = (PRECISIONS, _INTERPOLATIONS, {"const", "out", "inout"}, {"in", "inout"})
_GLOBAL_PLACES = {"uniform": "uniform", "in": "input", "varying": "varying", "out": "output"}
_GLOBAL_PLACES |= {"shared": "shared variable"}
_IN_VERTEX_SHADERS = dict.fromkeys(("in", "attribute"), "attribute")
_IN_VERTEX_SHADERS |= dict.fromkeys(("out", "varying"), "vertex output")


def global_place(qualifiers: frozenset[str], stage: Stage | None) -> str:
    places = _GLOBAL_PLACES | (_IN_VERTEX_SHADERS if stage is VERTEX else {})
    return next((p for word, p in places.items() if word in qualifiers), "global variable")


def misplaced(qualifiers: frozenset[str], place: str) -> str:
    """Return why the qualifiers cannot stand in this place, or an empty string."""
    article = "an" if place[0] in "aio" else "a"
    if wrong := qualifiers - _ALLOWED[place]:
        return f"{article} {place} cannot be '{min(wrong)}'"
    if "layout(std430)" in qualifiers and not qualifiers & {"layout(push_constant)", "buffer"}:
        return "a uniform block cannot be 'layout(std430)'"
    clashes = (sorted(qualifiers & group) for group in _EXCLUSIVE)
    both = next((words for words in clashes if len(words) > 1), None)
    return f"{article} {place} cannot be both '{both[0]}' and '{both[1]}'" if both else ""


def unfit(qualifiers: frozenset[str], place: str, type_: Type, *, has_value: bool) -> str:
    """Return why a global of this type cannot have the qualifiers, or an empty string."""
    base = type_.base
    if place == "uniform":
        is_bound = "layout(binding)" in qualifiers and base.kind != "sampler"
        return "only a sampler or a uniform block has a binding" if is_bound else ""
    if place == "global variable":
        return ""
    if place == "shared variable":
        return "a shared variable cannot have an initialiser" if has_value else ""
    if has_value:
        return "an input or an output cannot have an initialiser"
    lacking = {"output": ("matrix", "struct"), "attribute": ("struct",)}.get(place, ())
    if _holds_bool(type_) or base.kind in lacking:
        return f"an {'output' if 'output' in place else 'input'} cannot be {type_}"
    is_interpolated = place in ("input", "varying") and base.is_integer and "flat" not in qualifiers
    return "an integer input must be 'flat'" if is_interpolated else ""


def _holds_bool(type_: Type) -> bool:
    return type_.base.scalar == "bool" or any(_holds_bool(f.type) for f in type_.base.fields)
