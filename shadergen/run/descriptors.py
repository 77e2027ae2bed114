"""Read what a Vulkan pipeline has to know from a SPIR-V module: its resources and its ports."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

_HEADER_WORDS = 5
_INT, _FLOAT, _VECTOR, _MATRIX, _IMAGE, _SAMPLER, _SAMPLED_IMAGE, _ARRAY = range(21, 29)
_POINTER, _CONSTANT, _VARIABLE, _DECORATE, _COMPARE_EXCHANGE = 32, 43, 59, 71, 230
_BUFFER_BLOCK, _LOCATION, _BINDING, _DESCRIPTOR_SET = 3, 30, 33, 34
_INPUT, _OUTPUT, _STORAGE_BUFFER = 1, 3, 12
# The "Sampled" operand of an image that is stored to.
_STORAGE = 2


class Bound(NamedTuple):
    binary: bytes
    # For each binding of set 0, the end of its VK_DESCRIPTOR_TYPE's name.
    kinds: tuple[str, ...]
    # For each location, the end of the name of a VK_FORMAT that suits it: SFLOAT, SINT or UINT.
    inputs: dict[int, str]
    outputs: dict[int, str]


def instructions(words: "array[int]") -> Iterator[tuple[int, int, "array[int]"]]:
    """Yield the index of each instruction's first word, its opcode and its operands."""
    start = _HEADER_WORDS
    while start < len(words):
        length, opcode = divmod(words[start], 1 << 16)
        yield start, opcode, words[start + 1 : start + length]
        start += length


def bind_in_order(binary: bytes, after: Bound | None = None) -> Bound:
    """Renumber the bindings. OpenGL counts each kind of resource apart, but Vulkan does not.

    They follow those of `after`, which is another stage of the same pipeline.
    """
    words, earlier = array("I", binary), after.kinds if after else ()
    bound: list[int] = []
    kinds: dict[int, str] = {}
    for start, opcode, operands in instructions(words):
        if opcode == _DECORATE and operands[1] == _BINDING:
            words[start + 3] = len(earlier) + len(bound)
            bound.append(operands[0])
        elif opcode == _DECORATE and operands[1] == _DESCRIPTOR_SET:
            words[start + 3] = 0
        elif opcode == _DECORATE and operands[1] == _BUFFER_BLOCK:
            kinds[operands[0]] = "STORAGE_BUFFER"
        elif opcode == _IMAGE:
            kinds[operands[0]] = "STORAGE_IMAGE" if operands[6] == _STORAGE else "SAMPLED_IMAGE"
        elif opcode in (_SAMPLER, _SAMPLED_IMAGE):
            kinds[operands[0]] = "SAMPLER" if opcode == _SAMPLER else "COMBINED_IMAGE_SAMPLER"
        elif opcode == _POINTER:
            plain = "STORAGE_BUFFER" if operands[1] == _STORAGE_BUFFER else "UNIFORM_BUFFER"
            kinds[operands[0]] = kinds.get(operands[2], plain)
        elif opcode == _VARIABLE:
            kinds[operands[1]] = kinds[operands[0]]
    ports = (_ports(words, storage) for storage in (_INPUT, _OUTPUT))
    return Bound(words.tobytes(), (*earlier, *(kinds[variable] for variable in bound)), *ports)


def _ports(words: "array[int]", storage: int) -> dict[int, str]:
    found: dict[int, str] = {}
    locations, constants = {}, {}
    # For each type: its kind of number, and how many locations it takes.
    types: dict[int, tuple[str, int]] = {}
    for _, opcode, (first, *rest) in (each for each in instructions(words) if each[2]):
        if opcode == _DECORATE and rest[0] == _LOCATION:
            locations[first] = rest[1]
        elif opcode == _CONSTANT:
            constants[rest[0]] = rest[1]
        elif opcode in (_INT, _FLOAT):
            types[first] = ("SFLOAT" if opcode == _FLOAT else "SINT" if rest[1] else "UINT"), 1
        elif opcode in (_VECTOR, _MATRIX, _ARRAY) and rest[0] in types:
            count = {_VECTOR: 1, _MATRIX: rest[1], _ARRAY: constants.get(rest[1], 1)}[opcode]
            types[first] = types[rest[0]][0], types[rest[0]][1] * count
        elif opcode == _POINTER and rest[1] in types:
            types[first] = types[rest[1]]
        elif opcode == _VARIABLE and rest[1] == storage and rest[0] in locations:
            kind, count = types.get(first, ("SFLOAT", 1))
            found |= {locations[rest[0]] + n: kind for n in range(count)}
    return found


def compares_and_swaps(binary: bytes) -> bool:
    return any(opcode == _COMPARE_EXCHANGE for _, opcode, _ in instructions(array("I", binary)))
