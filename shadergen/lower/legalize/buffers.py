"""Keep as plain words the buffers and shared variables that a target cannot declare as they are.

    layout(std140) buffer B { bool on; vec2 at[]; };    ->    buffer B { uint b[]; };
    at[i]    ->    vec2(uintBitsToFloat(b[4u * i + 4u]), uintBitsToFloat(b[4u * i + 5u]))

The bytes stay where the source has them, so a host fills a buffer alike for every target.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from shadergen.analysis.atomics import atomic_calls, whole_values, with_loose_atomics
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ARRAY_LENGTH, ATOMIC, has_trait
from shadergen.ir.constants import constant_value
from shadergen.ir.layout import WORD, Layout, lay_out, leaves, scalar_offsets
from shadergen.ir.traversal import (
    map_declarations,
    map_expressions,
    map_functions,
    map_roots,
    rewrite_statements,
    with_body,
    with_expression,
    with_operands,
)
from shadergen.ir.tree import Block, Declaration, Expr, Memory, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, INT, UINT, Type, array, is_open_ended, vector
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.sequencing import sequence


def is_std430(buffer: Memory) -> bool:
    """True if it has no bools and lies as std430 would have it, as all types do in WGSL."""
    assert buffer.layout
    own, usual = (list(leaves(each)) for each in (buffer.layout, _std430(buffer.layout.type)))
    return own == usual and all(leaf.scalar != "bool" for leaf in own)


def is_structured(buffer: Memory) -> bool:
    """True if it is one value, or an open array, with no padding, as a StructuredBuffer is."""

    def is_tight(layout: Layout) -> bool:
        if layout.type.kind == "matrix" or layout.type.scalar == "bool":
            return False
        if layout.item:
            return layout.stride == WORD * layout.item.type.size and is_tight(layout.item)
        parts = [part for _, part in layout.fields]
        return layout.size == WORD * layout.type.size and all(map(is_tight, parts))

    assert buffer.layout
    if buffer.is_block:
        return not is_open_ended(buffer.layout.type) and is_tight(buffer.layout)
    ((_, only),) = buffer.layout.fields
    return is_tight(only) and not (only.item and only.item.type.kind == "array")


def _std430(type_: Type) -> Layout:
    return lay_out(type_, is_std140=False)


def unwrap_buffers(module: Module) -> Module:
    """Make a variable of each block's only member: `values.data[i]` becomes `values[i]`."""
    bare = {
        each.variable: replace(each.variable, type=each.variable.type.fields[0].type)
        for each in module.memories
        if each.is_block and len(each.variable.type.fields) == 1
    }

    def rule(member: tree.Member) -> Expr:
        block = nodes.variable_of(member.operands[0])
        return nodes.name(bare[block], member.span) if block and block in bare else member

    return redeclared(map_expressions(module, rule, tree.Member), bare)


def redeclared(module: Module, variables: Mapping[Variable, Variable], **changes: Any) -> Module:
    """Give memory other variables, none of which is a block."""

    def change(item: Declaration) -> Declaration:
        if isinstance(item, Memory) and item.variable in variables:
            return replace(item, variable=variables[item.variable], is_block=False, **changes)
        return item

    return map_declarations(map_roots(module, variables), change)


def keep_as_words(module: Module, can: Abilities) -> Module:
    loose = set() if can.loose_atomics else with_loose_atomics(module)
    holds = can.holds_buffer or bool
    # Where a buffer is a list of its elements, a fixed array cannot be copied in one piece.
    copied = () if can.buffer_blocks else map(nodes.variable_of, whole_values(module))
    loose |= {each for each in copied if each and each.type.kind == "array"}
    chosen = [
        each
        for each in module.memories
        if each.variable in loose or (each.layout and not holds(each))
    ]
    if not chosen:
        return module
    module = sequence(module, Abilities(side_effects=False))
    words = _Words(module, chosen)
    module = map_functions(module, lambda f: with_body(f, rewrite_statements(f.body, words.rule)))
    return redeclared(module, words.variables, packing="std430", row_major=frozenset())


class _Spot(NamedTuple):
    """Where a value lies: in which words, from what index on, and how many bytes after that."""

    words: Variable
    base: Expr | None
    start: int
    layout: Layout

    def word(self, offset: int) -> Expr:
        number = nodes.literal(UINT, (self.start + offset) // WORD)
        terms = [*filter(None, [self.base]), *[number] * bool(number.value or not self.base)]
        return nodes.index(nodes.name(self.words), nodes.chained("+", terms))


class _Words:
    def __init__(self, module: Module, memories: Sequence[Memory]) -> None:
        self.variables: dict[Variable, Variable] = {}
        self._layouts: dict[Variable, Layout] = {}
        for memory in memories:
            old, layout = memory.variable, memory.layout or _std430(memory.variable.type)
            self._layouts[old] = (
                layout.fields[0][1] if memory.layout and not memory.is_block else layout
            )
            length = 0 if memory.layout else layout.size // WORD
            self.variables[old] = replace(old, type=array(_word_type(module, old), length))

    def _spot(self, place: Expr) -> _Spot:
        if isinstance(place, tree.Name):
            return _Spot(self.variables[place.variable], None, 0, self._layouts[place.variable])
        outer = self._spot(place.operands[0])
        stride, item = outer.layout.stride, outer.layout.item
        if isinstance(place, tree.Member):
            start, layout = outer.layout.fields[place.position]
            return outer._replace(start=outer.start + start, layout=layout)
        if isinstance(place, tree.Swizzle):
            offsets = scalar_offsets(outer.layout)
            scalar = _std430(vector(place.type.scalar, 1))
            fields = tuple((offsets[component], scalar) for component in place.components)
            return outer._replace(layout=Layout(place.type, WORD, 0, fields=fields))
        assert item
        if known := constant_value(place.operands[1]):
            return outer._replace(start=outer.start + int(known[0]) * stride, layout=item)
        step = nodes.convert(self._value(place.operands[1]), "uint")
        if stride != WORD:
            step = nodes.binary("*", nodes.literal(UINT, stride // WORD), step)
        index = nodes.binary("+", outer.base, step) if outer.base else step
        return outer._replace(base=index, layout=item)

    def _is_place(self, node: Expr) -> bool:
        return nodes.root_variable(node) in self.variables

    def _value(self, node: Expr) -> Expr:
        if self._is_place(node):
            return _load(self._spot(node))
        if not (isinstance(node, tree.Builtin) and any(map(self._is_place, node.operands[:1]))):
            return with_operands(node, list(map(self._value, node.operands)))
        spot, rest = self._spot(node.operands[0]), list(map(self._value, node.operands[1:]))
        if node.name == ARRAY_LENGTH:
            length = nodes.builtin(ARRAY_LENGTH, INT, nodes.name(spot.words))
            before, each = (nodes.literal(INT, n // WORD) for n in (spot.start, spot.layout.stride))
            return nodes.binary("/", nodes.binary("-", length, before), each)
        if not has_trait(node, ATOMIC):
            return with_operands(node, [_load(spot), *rest])
        word = spot.word(*scalar_offsets(spot.layout))
        operands = (nodes.convert(each, word.type.scalar) for each in rest)
        return nodes.convert(nodes.builtin(node.name, word.type, word, *operands), node.type.scalar)

    def rule(self, statement: Stmt) -> Block:
        store = statement.value if isinstance(statement, tree.Evaluate) else None
        if not (
            isinstance(store, (tree.Assign, tree.Increment)) and self._is_place(store.operands[0])
        ):
            return (with_expression(statement, self._value),)
        lines: list[Stmt] = []
        spot, value = self._spot(store.operands[0]), self._value(nodes.updated(store))
        if value.type.size > 1:
            if spot.base and not nodes.is_trivial(spot.base):
                spot = spot._replace(base=nodes.declared(spot.base, "word", lines))
            value = value if nodes.is_trivial(value) else nodes.declared(value, "value", lines)
        for offset, scalar in zip(scalar_offsets(spot.layout), _scalars(value), strict=True):
            lines.append(nodes.assign(word := spot.word(offset), _recast(scalar, word.type)))
        return tuple(lines)


def _word_type(module: Module, memory: Variable) -> Type:
    """Words are unsigned, unless an atomic compares them as signed numbers."""
    own = (call for call in atomic_calls(module) if nodes.root_variable(call.operands[0]) is memory)
    comparing = [call for call in own if call.name in ("atomicMin", "atomicMax")]
    for call in comparing:
        if call.type is not comparing[0].type:
            raise call.span.error(
                f"in WGSL, HLSL and SPIR-V, '{memory.name}' cannot have both signed and unsigned "
                "atomicMin or atomicMax; give one of them a buffer of its own"
            )
    return comparing[0].type if comparing else UINT


def _load(spot: _Spot) -> Expr:
    def assemble(index: Expr | None = None) -> Expr:
        words = map(spot._replace(base=index).word, scalar_offsets(spot.layout))
        return nodes.assembled(
            spot.layout.type, lambda t: _recast(next(words), t) if t.kind == "scalar" else None
        )

    if spot.base and spot.layout.type.size > 1:
        return nodes.once([spot.base], assemble, "word")
    return assemble(spot.base)


def _scalars(value: Expr) -> list[Expr]:
    if value.type.kind == "scalar":
        return [value]
    return [scalar for part in nodes.parts(value) for scalar in _scalars(part)]


def _recast(scalar: Expr, wanted: Type) -> Expr:
    """Return a scalar of another type with the same bits."""
    if wanted is FLOAT:
        return nodes.builtin(f"{scalar.type}BitsToFloat", wanted, scalar)
    if scalar.type is FLOAT:
        return nodes.builtin(f"floatBitsTo{wanted.name.title()}", wanted, scalar)
    return nodes.convert(scalar, wanted.scalar)
