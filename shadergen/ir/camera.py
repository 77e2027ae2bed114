"""The standard camera, and the usual names of a program's attributes and matrices."""

import math
import re
from collections.abc import Mapping

from shadergen.ir import arithmetic
from shadergen.ir.types import Type, Value
from shadergen.support.sizes import Size

# It looks at the origin from above and from the right, so it sees three faces of a cube.
EYE = (1.4, 1.1, 3.0)
# As in three.js, the field of view is vertical and in degrees.
FIELD_OF_VIEW, NEAR, FAR = 50.0, 0.1, 100.0

MODEL, VIEW, PROJECTION = "modelMatrix", "viewMatrix", "projectionMatrix"
NORMAL, POSITION = "normalMatrix", "cameraPosition"
# The matrices that are products of those three, in the order of their factors.
PRODUCTS = {
    "modelViewMatrix": (VIEW, MODEL),
    "viewProjectionMatrix": (PROJECTION, VIEW),
    "modelViewProjectionMatrix": (PROJECTION, VIEW, MODEL),
}
# What follows the camera, with the words that a uniform's name may have for it.
_MATRICES = {
    MODEL: "model|world|m",
    VIEW: "view|camera|v",
    PROJECTION: "proj(ection)?|perspective|p",
    "modelViewMatrix": "(model|world)view|mv",
    "viewProjectionMatrix": "viewproj(ection)?|proj(ection)?view|vp|pv",
    "modelViewProjectionMatrix": "(model|world)viewproj(ection)?|[mw]vp|pvm|matrix|transform",
    NORMAL: "normal|n",
}
FOLLOWED = frozenset({*_MATRICES, POSITION})
# What a mesh has for each vertex, by three.js's name, and the words for it.
ATTRIBUTES = {
    "position": "pos(ition)?0?|vert(ex)?",
    "normal": "norm(al)?0?",
    "uv": "(uv|st|tex(ture)?(coord(inate)?)?)s?0?",
    "uv1": "(uv|tex(ture)?coord)[12]",
    "color": "colou?r0?|col",
    "tangent": "tangent0?",
}


def _meaning(name: str, table: Mapping[str, str], form: str) -> str:
    plain = name.rpartition(".")[2].replace("_", "").lower()
    return next((key for key, words in table.items() if re.fullmatch(form % words, plain)), "")


def usual_attribute(name: str, type_: Type) -> str:
    """Return what a mesh feeds to an attribute, such as "position" for `a_pos`."""
    is_fitting = type_.kind == "vector" and type_.scalar == "float"
    form = "(a|attr|attrib|i|in|v|vs|qt)?(vert(ex)?)?(%s)(in|attr)?"
    return _meaning(name, ATTRIBUTES, form) if is_fitting else ""


def usual_uniform(name: str, type_: Type) -> str:
    """Return what the camera feeds to a uniform, such as "modelMatrix" for `u_model`."""
    if type_.name == "vec3":
        return _meaning(name, {POSITION: "(cam|camera|eye|view)pos(ition)?|eye"}, "u?(%s)")
    found = _meaning(name, _MATRICES, "u?(mat(rix)?)?(%s)(mat(rix)?)?")
    return found if type_.name == "mat4" or (type_.name, found) == ("mat3", NORMAL) else ""


def _product(left: Value, right: Value) -> Value:
    return tuple(
        sum(left[4 * k + row] * right[4 * column + k] for k in range(4))
        for column in range(4)
        for row in range(4)
    )


def _looking_at_origin() -> Value:
    back = arithmetic.normalize(EYE)
    right = arithmetic.normalize(tuple(arithmetic.cross((0, 1, 0), tuple(back))))
    up = arithmetic.cross(tuple(back), tuple(right))
    columns = [(*column, 0.0) for column in zip(right, up, back, strict=True)]
    return (*(n for column in columns for n in column), 0.0, 0.0, -math.hypot(*EYE), 1.0)


def _perspective(aspect: float) -> Value:
    zoom, depth = 1 / math.tan(math.radians(FIELD_OF_VIEW) / 2), NEAR - FAR
    return (
        *(zoom / aspect, 0.0, 0.0, 0.0),
        *(0.0, zoom, 0.0, 0.0),
        *(0.0, 0.0, (FAR + NEAR) / depth, -1.0),
        *(0.0, 0.0, 2 * FAR * NEAR / depth, 0.0),
    )


def camera_value(follows: str, type_: Type, size: Size, given: Mapping[str, Value]) -> Value:
    """Return a uniform's value in a picture of this size. `given` replaces the three factors."""
    identity = tuple(float(n % 5 == 0) for n in range(16))
    known = {MODEL: identity, VIEW: _looking_at_origin()}
    known |= {PROJECTION: _perspective(size[0] / size[1]), **given}
    for name, factors in PRODUCTS.items():
        product = known[factors[0]]
        for factor in factors[1:]:
            product = _product(product, known[factor])
        known.setdefault(name, product)
    if follows == POSITION:
        known[POSITION] = tuple(arithmetic.inverse(known[VIEW])[12:15])
    if follows == NORMAL:
        inverse, sides = arithmetic.inverse(known["modelViewMatrix"]), range(type_.rows)
        known[NORMAL] = tuple(inverse[4 * row + column] for column in sides for row in sides)
    return tuple(arithmetic.narrow(number + 0.0, "float") for number in known[follows])
