"""Names for overloads, in a language that has none."""

import re
from collections.abc import Sequence

from shadergen.ir.naming import joined
from shadergen.ir.tree import Callee, Function
from shadergen.ir.types import Type


def by_signature(callee: Callee) -> str:
    """Name an overload by its types alone, so that no other overload can change the name."""
    return _with_types(callee.name, callee.types)


def short_names(family: Sequence[Function]) -> dict[Callee, str]:
    """Name overloads by what differs: `fold_uvec4`, `perlinWithSeed`, `perlinWithSeed_vec3`."""
    by_first: dict[tuple[Type, ...], list[Function]] = {}
    for function in family:
        by_first.setdefault(function.callee.types[:1], []).append(function)
    names = {}
    for first, group in by_first.items():
        extras = _extra_parameters(group)
        is_telling = len(set(extras)) == len(group)
        for function, extra in zip(group, extras, strict=True):
            name, types = function.callee.name, first * (len(by_first) > 1)
            if not is_telling:
                types += _differing_types(function.callee, group)
            elif extra:
                name = joined(name, "with", extra, like=name)
            names[function.callee] = _with_types(name, types)
    return names


def _extra_parameters(group: Sequence[Function]) -> list[str]:
    """Return each function's first parameter that not all the others have."""
    names = [[parameter.name for parameter in function.parameters] for function in group]
    common = set(names[0]).intersection(*names)
    return [next((name for name in own[1:] if name not in common), "") for own in names]


def _differing_types(callee: Callee, group: Sequence[Function]) -> tuple[Type, ...]:
    return tuple(
        type_
        for n, type_ in enumerate(callee.types)
        if any(other.callee.types[n : n + 1] != (type_,) for other in group)
    )


def _with_types(name: str, types: Sequence[Type]) -> str:
    return "_".join([name, *(re.sub(r"\[(\d*)]", r"x\1", type_.name) for type_ in types)])
