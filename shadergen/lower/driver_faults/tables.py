"""Read constant tables from a uniform.

A software Vulkan driver copies a table for every pixel and every place that reads it, and takes
minutes to compile that.

table[i]    ->    uintBitsToFloat(u_tables[i >> 2][i & 3])
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits
from shadergen.ir.constants import Evaluator
from shadergen.ir.parameters import Parameter
from shadergen.ir.traversal import find, find_everywhere, function_writes, map_expressions
from shadergen.ir.tree import Expr, Module, Variable
from shadergen.ir.types import INT, Type, Value, array, vector

_SMALLEST, _LARGEST_ELEMENT = 32, 64
# In a uniform buffer of 64 KiB, which software drivers all allow.
_WORDS = 2**14


def find_tables(module: Module) -> dict[Expr, Value]:
    """The large constant arrays that are read with a variable index, by the index expression."""
    reads = [e for e in find_everywhere(module, tree.Index) if _is_large(e.operands[0].type)]
    if not reads:
        return {}
    unwritten = {
        statement.variable: value
        for function in module.functions
        for statement in find(function, tree.Declare)
        if statement.value and _is_large(statement.variable.type)
        if statement.variable not in function_writes(function)
        if (value := Evaluator().value(statement.value))
    }
    constant = Evaluator(unwritten).value
    return {
        read: table
        for read in reads
        if (table := constant(read.operands[0])) and not constant(read.operands[1])
    }


def _is_large(type_: Type) -> bool:
    is_table = type_.kind == "array" and type_.size >= _SMALLEST
    return is_table and type_.element.size <= _LARGEST_ELEMENT


def move_tables(module: Module) -> Module:
    room = _WORDS - sum(4 * uniform.variable.type.size + 4 for uniform in module.uniforms)
    words: list[int] = []
    places: dict[tuple[int, ...], int] = {}
    # By the array, since a rewrite replaces a read whose index holds another.
    starts: dict[Expr, int] = {}
    for read, table in find_tables(module).items():
        bits = tuple(float_bits(n) if isinstance(n, float) else n % 2**32 for n in table)
        if bits not in places and len(words) + len(bits) <= room:
            places[bits] = len(words)
            words += bits
        starts |= {read.operands[0]: places[bits]} if bits in places else {}
    if not words:
        return module
    words += [0] * (-len(words) % 4)
    type_ = array(vector("uint", 4), len(words) // 4)
    uniform = Variable("u_tables", type_, "uniform", read_only=True, synthetic=True)

    def rule(read: tree.Index) -> Expr:
        if read.operands[0] not in starts:
            return read
        table, index = read.operands[0], nodes.convert(read.operands[1], "int")
        inside = nodes.builtin("clamp", INT, index, _int(0), _int(table.type.length - 1))
        offset = nodes.binary("*", inside, _int(read.type.size))

        def fetch(first: Expr) -> Expr:
            places = (nodes.binary("+", first, _int(n)) for n in count(starts[table]))
            return _assemble(read.type, (_word(uniform, place) for place in places))

        return nodes.once([offset], fetch, "offset")

    module = map_expressions(module, rule, tree.Index)
    declaration = tree.Uniform(uniform, Parameter("<tables>", type_, tuple(words)))
    return replace(module, declarations=(declaration, *module.declarations))


def _int(number: int) -> Expr:
    return nodes.literal(INT, number)


def _word(uniform: Variable, place: Expr) -> Expr:
    four = nodes.index(nodes.name(uniform), nodes.binary(">>", place, _int(2)))
    return nodes.index(four, nodes.binary("&", place, _int(3)))


def _assemble(type_: Type, words: Iterator[Expr]) -> Expr:
    if type_.kind != "scalar":
        return nodes.construct(type_, *(_assemble(part, words) for part in type_.parts))
    if type_.scalar == "float":
        return nodes.builtin("uintBitsToFloat", type_, next(words))
    return nodes.convert(next(words), type_.scalar)
