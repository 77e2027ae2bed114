"""Check which qualifiers may stand where. Layout qualifiers are spelt "layout(location)"."""

from shadergen.ir.types import Type

PRECISIONS = frozenset("highp mediump lowp".split())
_INTERPOLATIONS = frozenset("flat smooth noperspective".split())
_NUMBERED = "location component index binding set offset align constant_id".split()
_PACKINGS, _ORDERS = "shared packed std140 std430", "row_major column_major"
_DEPTHS = "depth_any depth_greater depth_less depth_unchanged"
# The layout qualifiers, and whether each takes a number.
LAYOUTS = dict.fromkeys(_NUMBERED, True) | dict.fromkeys(
    f"{_PACKINGS} {_ORDERS} {_DEPTHS} push_constant early_fragment_tests".split(), False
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
    "parameter": _ANY_VALUE | _allowing("const in out inout"),
    "function": _ANY_VALUE,
    "field": _ANY_VALUE,
    "uniform block": _allowing("uniform", f"{_PACKINGS} {_ORDERS} binding set align push_constant"),
    "block member": _ANY_VALUE | _allowing("uniform", f"{_ORDERS} offset align"),
}
_EXCLUSIVE = (PRECISIONS, _INTERPOLATIONS, {"const", "out", "inout"}, {"in", "inout"})
_GLOBAL_PLACES = {"uniform": "uniform", "in": "input", "varying": "varying", "out": "output"}


def global_place(qualifiers: frozenset[str]) -> str:
    return next((p for word, p in _GLOBAL_PLACES.items() if word in qualifiers), "global variable")


def misplaced(qualifiers: frozenset[str], place: str) -> str:
    """Return why the qualifiers cannot stand in this place, or an empty string."""
    article = "an" if place[0] in "io" else "a"
    if wrong := qualifiers - _ALLOWED[place]:
        return f"{article} {place} cannot be '{min(wrong)}'"
    if "layout(std430)" in qualifiers and "layout(push_constant)" not in qualifiers:
        return "a uniform block cannot be 'layout(std430)'"
    clashes = (sorted(qualifiers & group) for group in _EXCLUSIVE)
    both = next((words for words in clashes if len(words) > 1), None)
    return f"{article} {place} cannot be both '{both[0]}' and '{both[1]}'" if both else ""


def unfit(qualifiers: frozenset[str], type_: Type, *, has_value: bool) -> str:
    """Return why a global of this type cannot have the qualifiers, or an empty string."""
    place, base = global_place(qualifiers), type_.base
    if place == "uniform":
        is_bound = "layout(binding)" in qualifiers and base.kind != "sampler"
        return "only a sampler or a uniform block has a binding" if is_bound else ""
    if place == "global variable":
        return ""
    if has_value:
        return "an input or an output cannot have an initialiser"
    if base.scalar == "bool" or (place == "output" and base.kind in ("matrix", "struct")):
        return f"an {'output' if place == 'output' else 'input'} cannot be {type_}"
    is_interpolated = place != "output" and base.is_integer and "flat" not in qualifiers
    return "an integer input must be 'flat'" if is_interpolated else ""
