"""Keep the temporaries of inlined functions from being numbered.

A temporary takes over one of the same name that is no longer needed. Those that are needed side by
side are named after what they are made from.

    uint joined = lowX ^ lowY; uint bits = joined * joined; uint joined2 = highX ^ lowY; ...
    ->    uint joined = lowX ^ lowY; uint bitsLowLow = joined * joined; joined = highX ^ lowY; ...
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.traversal import (
    map_functions,
    own_expression,
    renaming,
    rewrite_block,
    statements,
    with_blocks,
    with_body,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt, Variable

# A corner of a cell is named by a short word for each axis, such as `low` or `high`.
_MOST_WORDS, _SHORT_WORD = 4, 4
_AXIS = re.compile(r"(?<=[a-z\d])[XYZW]$")


def name_temporaries(module: Module) -> Module:
    def visit(function: Function) -> Function:
        if function.samples:
            return function  # some of a grid's variables have lanes, which their types do not show
        return with_body(function, _renamed(function.body, is_library_noise(function)))

    return map_functions(module, visit)


def _renamed(block: Block, in_library: bool) -> Block:
    block = tuple(with_blocks(each, partial(_renamed, in_library=in_library)) for each in block)
    namesakes: dict[str, list[Variable]] = defaultdict(list)
    # For each variable, where it is declared, where it is last used, and what it is made from.
    first: dict[Variable, int] = {}
    last: dict[Variable, int] = {}
    sources: dict[Variable, list[Variable]] = {}
    for position, statement in enumerate(block):
        mentioned = _mentions(statement)
        last |= dict.fromkeys(mentioned, position)
        for variable in (each for each in mentioned if each in first and not sources[each]):
            sources[variable] = [each for each in mentioned if sources.get(each, True)]
        if isinstance(statement, tree.Declare):
            variable = statement.variable
            first[variable], last[variable], sources[variable] = position, position, mentioned
            if variable.storage == "local" and (variable.synthetic or in_library):
                namesakes[variable.name].append(variable)
    groups = [group for group in namesakes.values() if len(group) > 1]
    anonymous = {variable for group in groups for variable in group}

    @cache
    def origins(variable: Variable) -> tuple[str, ...]:
        if variable not in anonymous:
            return (variable.name,)
        earlier = (
            v for v in dict.fromkeys(sources[variable]) if first.get(v, -1) < first[variable]
        )
        return tuple(word for each in earlier for word in origins(each))[: 4 * _MOST_WORDS]

    replacements: dict[Variable, Variable] = {}
    for group in groups:
        reused = _reusing(group, first, last)
        if len(set(reused.values())) > 1:
            names = _telling_names(group[0].name, list(map(origins, group)))
            for variable, name in zip(group, names, strict=True):
                reused[variable] = replace(variable, name=name, synthetic=True)
        replacements |= reused
    return _redeclared(block, replacements) if replacements else block


def _mentions(statement: Stmt) -> list[Variable]:
    """The variables that it names, from left to right."""

    def within(node: Expr) -> list[Variable]:
        inner = [variable for operand in node.operands for variable in within(operand)]
        return [node.variable] if isinstance(node, tree.Name) else inner

    values = filter(None, map(own_expression, statements([statement])))
    return [variable for value in values for variable in within(value)]


def _reusing(
    group: Sequence[Variable], first: Mapping[Variable, int], last: Mapping[Variable, int]
) -> dict[Variable, Variable]:
    """For each variable, the earliest one that is free by the time it is declared."""
    busy_until: dict[Variable, int] = {}
    reused = {}
    for variable in group:
        free = (
            v
            for v, end in busy_until.items()
            if end <= first[variable] and v.type is variable.type and v.type.kind == "scalar"
        )
        reused[variable] = next(free, variable)
        busy_until[reused[variable]] = last[variable]
    return reused


def _telling_names(name: str, origins: Sequence[tuple[str, ...]]) -> list[str]:
    """Add to the name the words in which the origins differ: all of them if few, or else one."""
    stem, axis = _AXIS.sub("", name), "".join(_AXIS.findall(name))
    stems = [tuple(_AXIS.sub("", word) for word in own) for own in origins]
    names: list[str] = []
    for whole, own in zip(origins, stems, strict=True):
        alike = [each for each in stems if len(each) == len(own)]
        differing = [word for n, word in enumerate(own) if any(each[n] != word for each in alike)]
        is_corner = 0 < len(differing) <= _MOST_WORDS and max(map(len, differing)) <= _SHORT_WORD
        choices = [differing] if is_corner else []
        choices += ([word] for word in (*differing, *own, *whole))
        wishes = (joined(stem, *words, like=name) + axis for words in choices)
        names.append(next((wish for wish in wishes if wish not in names), name))
    return names


def _redeclared(block: Block, replacements: Mapping[Variable, Variable]) -> Block:
    lines: list[Stmt] = []
    declared: set[Variable] = set()
    for statement in rewrite_block(block, renaming(replacements)):
        if not (isinstance(statement, tree.Declare) and statement.variable in replacements):
            lines.append(statement)
        elif (variable := replacements[statement.variable]) not in declared:
            declared.add(variable)
            lines.append(tree.Declare(variable, statement.value))
        elif statement.value and nodes.variable_of(statement.value) is not variable:
            lines.append(nodes.assign(nodes.name(variable), statement.value))
    return tuple(lines)
