"""Give an access outside an image OpenGL's meaning: a load gives zero, and a store does nothing.

imageStore(picture, at, color);    ->    storeInPicture(at, color);    which tests `at` first
"""

from dataclasses import replace
from functools import cache

_INSIDE = "all(lessThan(U(at), U(imageSize(image))))"


def guard_images(module: Module) -> Module:
    formats = {each.variable: each.format for each in module.memories if each.format}
    guards: dict[tuple[str, Variable], Function] = {}

    def rule(call: tree.Builtin) -> Expr:
        if call.name not in ("imageLoad", "imageStore"):
            return call
        image = nodes.variable_of(call.operands[0])
        assert image
        if (call.name, image) not in guards:
            guards[call.name, image] = _guard(image, formats[image], is_load=call.type is not VOID)
        return nodes.call(guards[call.name, image].callee, *call.operands[1:])

    return map_expressions(module, rule, tree.Builtin).adding(*guards.values())


def _guard(image: Variable, format_: str, *, is_load: bool) -> Function:
    texel = vector(image.type.texel, 4)
    at = Variable("at", image.type.size_type, "in", synthetic=True)
    value = Variable("value", texel, "local" if is_load else "in", synthetic=True)
    access = "value = imageLoad(image, at);" if is_load else "imageStore(image, at, value);"
    names: dict[str, Symbol] = {"image": image, "at": at, "value": value}
    body = statements_of(f"if ({_INSIDE}) {{ {access} }}", U=at.type.with_scalar("uint"), **names)
    name = joined("loadFrom" if is_load else "storeIn", image.name, like=image.name)
    if not is_load:
        return new_function(name, VOID, [at, value], body)
    outside = nodes.from_value(texel, (0, 0, 0, IMAGE_FORMATS[format_].channels < 4))
    body = (tree.Declare(value, outside), *body, tree.Jump("return", nodes.name(value)))
    return new_function(name, texel, [at], body)


def refuse_image_atomics(module: Module) -> Module:
    for call in find_everywhere(module, tree.Builtin):
        if has_trait(call, ATOMIC) and call.operands[0].type.kind == "image":
            raise call.span.error(f"WGSL has no {call.name}(); keep those integers in a buffer")
    return module
