"""Give every resource of a SPIR-V module a binding of its own, and say what each one is."""

from array import array
from typing import NamedTuple

_HEADER_WORDS = 5
_IMAGE, _SAMPLER, _SAMPLED_IMAGE, _POINTER, _VARIABLE, _DECORATE = 25, 26, 27, 32, 59, 71
_BINDING, _DESCRIPTOR_SET = 33, 34
# The "Sampled" operand of an image that is stored to.
_STORAGE = 2


class Bound(NamedTuple):
    binary: bytes
    # For each binding of set 0, the end of its VK_DESCRIPTOR_TYPE's name.
    kinds: tuple[str, ...]


def bind_in_order(binary: bytes) -> Bound:
    """Renumber the bindings. OpenGL counts each kind of resource apart, but Vulkan does not."""
    words = array("I", binary)
    bound: list[int] = []
    kinds: dict[int, str] = {}
    start = _HEADER_WORDS
    while start < len(words):
        length, opcode = divmod(words[start], 1 << 16)
        operands = words[start + 1 : start + length]
        if opcode == _DECORATE and operands[1] == _BINDING:
            words[start + 3] = len(bound)
            bound.append(operands[0])
        elif opcode == _DECORATE and operands[1] == _DESCRIPTOR_SET:
            words[start + 3] = 0
        elif opcode == _IMAGE:
            kinds[operands[0]] = "STORAGE_IMAGE" if operands[6] == _STORAGE else "SAMPLED_IMAGE"
        elif opcode in (_SAMPLER, _SAMPLED_IMAGE):
            kinds[operands[0]] = "SAMPLER" if opcode == _SAMPLER else "COMBINED_IMAGE_SAMPLER"
        elif opcode == _POINTER:
            kinds[operands[0]] = kinds.get(operands[2], "UNIFORM_BUFFER")
        elif opcode == _VARIABLE:
            kinds[operands[1]] = kinds[operands[0]]
        start += length
    return Bound(words.tobytes(), tuple(kinds[variable] for variable in bound))
