"""Reach a kernel's images through functions, where a target's own access means something else.

    imageStore(picture, at, color);    ->    storeInPicture(at, color);

Such a function tests its texel first, since in OpenGL a load outside the image gives zero and a
store there does nothing. An image that a target cannot update becomes a buffer, row after row.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from shadergen.analysis.features import memory_access
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ATOMIC, has_trait
from shadergen.ir.naming import joined
from shadergen.ir.parameters import Parameter
from shadergen.ir.signatures import new_function
from shadergen.ir.traversal import find_everywhere, map_expressions, renaming
from shadergen.ir.tree import Expr, Function, Memory, Module, Uniform, Variable
from shadergen.ir.types import NAMED, VOID, Type, array, vector
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import statements_of
from shadergen.lower.legalize.buffers import redeclared
from shadergen.support.image_formats import IMAGE_FORMATS

_VERBS = {"imageLoad": "loadFrom", "imageStore": "storeIn"}
# For an image, and for one that has become a buffer: each access, with the result as `value`.
_IN_IMAGE = {"imageLoad": "value = imageLoad(image, at)", "imageStore": "imageStore(image, at, x)"}
_IN_BUFFER = {"imageLoad": "value.{channels} = {loaded}", "imageStore": "image[{index}] = {stored}"}
# The functions that put channels of fewer than 32 bits into a word, by the channels' type.
_PACKINGS = {
    "<f2": "Half2x16",
    "<u2": "Unorm2x16",
    "<i2": "Snorm2x16",
    "u1": "Unorm4x8",
    "i1": "Snorm4x8",
}
_INDICES = {2: "at.y * size.x + at.x", 3: "(at.z * size.y + at.y) * size.x + at.x"}


class _Words(NamedTuple):
    """How a buffer holds one texel, and the code that loads it from `{}` and stores `x` there."""

    type: Type
    spellings: dict[str, str]


def _as_words(format_: str) -> _Words | None:
    """Return None for a format whose texels do not fill whole words, or hold small integers."""
    channels, dtype, scalar, _ = IMAGE_FORMATS[format_]
    letters = "xyzw"[:channels]
    if dtype.endswith("4"):
        spellings = {"channels": letters, "loaded": "{}", "stored": f"x.{letters}"}
        return _Words(vector(scalar, channels), spellings)
    count, rest = divmod(channels, 4 // int(dtype[-1]))
    if rest or scalar != "float":
        return None
    packing = _PACKINGS[dtype]
    loaded, stored = f"unpack{packing}({{0}})", f"pack{packing}(x.{letters})"
    if count == 2:
        loaded = f"vec4(unpack{packing}({{0}}.x), unpack{packing}({{0}}.y))"
        stored = f"uvec2(pack{packing}(x.xy), pack{packing}(x.zw))"
    return _Words(vector("uint", count), {"channels": letters, "loaded": loaded, "stored": stored})


def size_uniform(texture: Variable, name: str) -> Uniform:
    """Return a uniform by which the host tells the size of the image or sampler with this name."""
    type_ = texture.type.size_type
    variable = Variable(joined(texture.name, "size", like=name), type_, "uniform", synthetic=True)
    return Uniform(variable, Parameter(f"{name}.size", type_, (1,) * type_.size, follows="size"))


def wrap_images(module: Module, can: Abilities) -> Module:
    images = {each.variable: each for each in module.memories if each.format}
    calls = (call for call in find_everywhere(module, tree.Builtin) if has_trait(call, ATOMIC))
    atomic = set() if can.image_atomics else {nodes.variable_of(c.operands[0]) for c in calls}
    access = memory_access(module)
    updated = {each for each in images if access[each] == "read_write" and not can.updates_images}
    buffers = {
        image: replace(image, type=array(stored.type, 0), storage="buffer")
        for image, memory in images.items()
        if (stored := _as_words(memory.format))
        if image in atomic or (image in updated and not memory.format.startswith("r32"))
    }
    sizes = {image: size_uniform(image, images[image].name) for image in buffers}
    wrappers: dict[tuple[str, Variable], Function] = {}

    def rule(call: tree.Builtin) -> Expr:
        image = nodes.variable_of(call.operands[0]) if call.operands else None
        if image in buffers and call.name == "imageSize":
            return nodes.name(sizes[image].variable)
        is_guarded = image in images and call.name in _VERBS.keys() - can.safe_outside
        if not (image and (is_guarded or image in buffers)):
            return call
        if (call.name, image) not in wrappers:
            stored = (
                {"image": buffers[image], "size": sizes[image].variable} if image in buffers else {}
            )
            wrappers[call.name, image] = _wrapper(call, images[image], stored)
        return nodes.call(wrappers[call.name, image].callee, *call.operands[1:])

    module = map_expressions(module, rule, tree.Builtin).adding(*wrappers.values(), *sizes.values())
    return redeclared(module, buffers, packing="std430")


def _wrapper(call: tree.Builtin, image: Memory, stored: Mapping[str, Variable]) -> Function:
    """Make the function for one kind of access. `stored` names the buffer and the size, if any."""
    pairs = zip(("at", "x", "y"), call.operands[1:], strict=False)
    parameters = {name: Variable(name, each.type, "in", synthetic=True) for name, each in pairs}
    value, at = nodes.temporary("value", call.type), parameters["at"].type
    function = call.name.replace("imageAtomic", "atomic")
    atomic = f"value = {function}(image[{{index}}], {', '.join(list(parameters)[1:])})"
    access = (_IN_BUFFER if stored else _IN_IMAGE).get(call.name, atomic)
    size = "size" if stored else "imageSize(image)"
    index, words = _INDICES[at.rows], _as_words(image.format)
    spellings = {"index": index}
    if words:
        spellings |= {key: text.format(f"image[{index}]") for key, text in words.spellings.items()}
    is_inside = f"all(lessThan(U(at), U({size})))"
    text = f"if ({is_inside}) {{ {access.format(**spellings)}; }}"
    if call.name == "imageLoad" and not stored:
        # Such a load gives any value, but does no harm. Without a branch, a GPU overlaps several.
        text = f"T texel = imageLoad(image, at); value = {is_inside} ? texel : value;"
    names = {"image": image.variable, "value": value, **parameters, **stored}
    body = statements_of(text, T=call.type, U=at.with_scalar("uint"), **names)
    if call.type is not VOID:
        outside = (0, 0, 0, IMAGE_FORMATS[image.format].channels < 4)[: call.type.size]
        start = tree.Declare(value, nodes.from_value(call.type, outside))
        body = (start, *body, tree.Jump("return", nodes.name(value)))
    name = joined(_VERBS.get(call.name, f"{function}In"), own := image.variable.name, like=own)
    return new_function(name, call.type, list(parameters.values()), body)


def cubes_as_layers(module: Module) -> Module:
    """Make an array of six layers of each cube image, as WGSL, HLSL and Metal have it."""
    layered = {
        cube: replace(cube, type=NAMED[cube.type.name.replace("Cube", "2DArray")])
        for cube in (memory.variable for memory in module.memories)
        if cube.type.shape == "Cube"
    }

    def rule(node: Expr) -> Expr:
        if nodes.detail(node) == "imageSize" and node.type is not node.operands[0].type.size_type:
            return nodes.swizzle(replace(node, type=node.operands[0].type.size_type), (0, 1))
        return renaming(layered)(node)

    return redeclared(map_expressions(module, rule, tree.Name, tree.Builtin), layered)
