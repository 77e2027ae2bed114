"""Find the variables that might be read before they are written."""

from shadergen.analysis.flow import counted
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import blocks, find, own_expression, remembered, variables_in
from shadergen.ir.tree import Block, Expr, Function, Stmt, Variable
from shadergen.ir.types import Type

_LONGEST_CONSTRUCTOR = 16


def is_large(type_: Type) -> bool:
    """True if a loop zeroes a value of this type more readably than a constructor does."""
    if type_.kind == "array":
        return type_.length > _LONGEST_CONSTRUCTOR or is_large(type_.element)
    return any(is_large(field.type) for field in type_.fields)


def filled_array(statement: Stmt) -> Variable | None:
    """The array that `for (int i = 0; i < LENGTH; i++) a[i] = ...;` sets without reading it."""
    loop = counted(statement)
    match blocks(statement)[1] if loop else ():
        case (tree.Evaluate(tree.Assign(operator="", operands=(tree.Index() as place, value))),):
            array, index = map(nodes.variable_of, place.operands)
            if not (loop and array and index is loop.counter and loop.counts_up_by_one):
                return None
            ends = constant_value(loop.first), loop.test, constant_value(loop.end)
            is_whole = ends == ((0,), "<", (array.type.length,)) and not nodes.may_write(value)
            return array if is_whole and array not in variables_in(value) else None
    return None


@remembered
def read_while_unset(function: Function) -> set[Variable]:
    outputs = {parameter for parameter in function.parameters if parameter.storage == "out"}
    declared = find(function, tree.Declare)
    if not outputs and all(statement.value for statement in declared):
        return set()
    analysis = _Analysis(outputs)
    unset_at_the_end = analysis.block(function.body, set(outputs))
    return analysis.exposed | (unset_at_the_end & outputs)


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
        """Note its reads and writes. Only the outermost store counts, as it is sure to happen."""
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
        self.exposed |= unset & variables_in(*read)
        unset.difference_update(filled)
