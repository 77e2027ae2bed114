"""Start variables and `out` parameters at zero wherever they might be read before being written.

float sum; sum += x;    ->    float sum = 0.0; sum += x;
"""

from collections.abc import Iterable

from shadergen.front import nodes, tree
from shadergen.front.constants import constant_value
from shadergen.front.traversal import (
    blocks,
    find,
    map_functions,
    own_expression,
    remembered,
    rewrite_statements,
    subexpressions,
    with_body,
)
from shadergen.front.tree import Block, Expr, Function, Module, Stmt, Variable
from shadergen.front.types import Type
from shadergen.lower.loops import counted_loop

_LONGEST_CONSTRUCTOR = 16


def is_large(type_: Type) -> bool:
    """Whether a loop clears it more readably than a constructor."""
    if type_.kind == "array":
        return type_.length > _LONGEST_CONSTRUCTOR or is_large(type_.element)
    return any(is_large(field.type) for field in type_.fields)


def clear(place: Expr) -> Block:
    if not is_large(place.type):
        return (nodes.assign(place, nodes.zero(place.type)),)
    if place.type.kind == "struct":
        return tuple(statement for part in nodes.parts(place) for statement in clear(part))
    return (counted_loop(place.type.length, lambda i: clear(nodes.index(place, i))),)


def filled_array(statement: Stmt) -> Variable | None:
    """The array that `for (int i = 0; i < LENGTH; i++) a[i] = ...;` sets without reading it."""
    match statement:
        case tree.Loop(
            start=(tree.Declare(variable=counter, value=tree.Literal(value=0)),),
            value=tree.Binary(operator="<", operands=(tree.Name(variable=tested), end)),
            step=(tree.Evaluate(tree.Increment(operator="+", operands=(tree.Name() as stepped,))),),
            body=(
                tree.Evaluate(
                    tree.Assign(
                        operator="",
                        operands=(
                            tree.Index(operands=(tree.Name(variable=array), tree.Name() as index)),
                            value,
                        ),
                    )
                ),
            ),
        ) if {tested, stepped.variable, index.variable} == {counter}:
            is_whole = constant_value(end) == (array.type.length,) and not nodes.may_write(value)
            return array if is_whole and not mentions(subexpressions(value), array) else None
    return None


def mentions(expressions: Iterable[Expr], variable: Variable) -> bool:
    return any(isinstance(e, tree.Name) and e.variable is variable for e in expressions)


def zero_unset_variables(module: Module, *, short_zeroes: bool = False) -> Module:
    """`short_zeroes`: the target has a short way to spell any zero, so it needs no loops.

    WGSL zeroes variables by itself, but naga forgets to when a loop comes round again.
    """
    return map_functions(module, lambda function: _zero(function, short_zeroes))


@remembered
def _exposed(function: Function) -> set[Variable]:
    outputs = {parameter for parameter in function.parameters if parameter.storage == "out"}
    declared = find(function, tree.Declare)
    if not outputs and all(statement.value for statement in declared):
        return set()
    analysis = _Analysis(outputs)
    unset_at_the_end = analysis.block(function.body, set(outputs))
    return analysis.exposed | (unset_at_the_end & outputs)


def _zero(function: Function, short_zeroes: bool) -> Function:
    if not (exposed := _exposed(function)):
        return function

    def reset(variable: Variable) -> Block:
        place = nodes.name(variable)
        return (nodes.assign(place, nodes.zero(place.type)),) if short_zeroes else clear(place)

    def initialise(statement: Stmt) -> Block:
        if not isinstance(statement, tree.Declare) or statement.variable not in exposed:
            return (statement,)
        variable = statement.variable
        if is_large(variable.type) and not short_zeroes:
            return (statement, *reset(variable))
        return (tree.Declare(variable, nodes.zero(variable.type)),)

    prologue = [
        s for parameter in function.parameters if parameter in exposed for s in reset(parameter)
    ]
    return with_body(function, (*prologue, *rewrite_statements(function.body, initialise)))


class _Analysis:
    """Carries the set of variables that may be unset through a function."""

    def __init__(self, outputs: set[Variable]) -> None:
        self.outputs = outputs
        self.exposed: set[Variable] = set()

    def block(self, block: Block, unset: set[Variable]) -> set[Variable]:
        for statement in block:
            if isinstance(statement, tree.Loop):
                unset = self.block(statement.start, unset)
            if expression := own_expression(statement):
                # A do-while's condition runs after its body, so what it writes comes too late.
                late = isinstance(statement, tree.Loop) and statement.keyword == "do"
                self._expression(expression, set(unset) if late else unset)
            match statement:
                case tree.Declare(value=None):
                    unset.add(statement.variable)
                case tree.Jump(keyword="return"):
                    self.exposed |= unset & self.outputs
                    unset = set()
                case tree.If() | tree.Scope():
                    unset = set().union(*(self.block(b, set(unset)) for b in blocks(statement)))
                case tree.Loop() if array := filled_array(statement):
                    self.block(statement.body, unset - {array})
                    unset.discard(array)
                case tree.Loop():
                    self.block(statement.body, set(unset))
                    self.block(statement.step, set(unset))
                case tree.Switch():
                    for case in statement.cases:
                        self.block(case.body, set(unset))
        return unset

    def _expression(self, expression: Expr, unset: set[Variable]) -> None:
        """Only writes that are sure to happen count: those at the top of the expression."""
        filled: list[Variable] = []
        read = list(expression.operands) if expression.operands else [expression]
        if isinstance(expression, tree.Assign) and not expression.operator:
            if isinstance(read[0], tree.Name):
                filled.append(read[0].variable)
                self._expression(read[1], unset)
                read = []
        elif isinstance(expression, tree.Call):
            pairs = zip(expression.operands, expression.callee.directions, strict=True)
            outputs = [
                a for a, direction in pairs if direction == "out" and isinstance(a, tree.Name)
            ]
            filled += (output.variable for output in outputs)
            read = [argument for argument in read if argument not in outputs]
        names = (e.variable for e in subexpressions(*read) if isinstance(e, tree.Name))
        self.exposed |= unset.intersection(names)
        unset.difference_update(filled)
