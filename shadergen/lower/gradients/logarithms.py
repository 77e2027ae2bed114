"""Keep a sum of exponentials as its logarithm, if only that is read, as in a smooth minimum.

    float sum = exp2(a) + exp2(b); return log2(sum);   ->   float sum = addLogs(a, b); return sum;

The sum's slope overflows before the sum does, and the sum long before its logarithm.
"""

import math
from collections import Counter
from collections.abc import Collection
from functools import reduce

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    find,
    function_statements,
    rewrite_block,
    rewrite_statements,
    stored_value,
    stored_whole,
    with_body,
)
from shadergen.ir.tree import Block, Expr, Function, Stmt, Variable
from shadergen.ir.types import FLOAT
from shadergen.lower.gradients.arithmetic import times
from shadergen.lower.helpers import Helpers

# For each function, the logarithm to base 2 of its own base.
_EXPONENTIALS = {"exp": math.log2(math.e), "exp2": 1.0}
_LOGARITHMS = {"log": math.log2(math.e), "log2": 1.0}
_LOG_OF_ZERO = -1e30


def keep_logarithms(function: Function, helpers: Helpers) -> Function:
    logs = [each for each in find(function, tree.Builtin) if each.name in _LOGARITHMS]
    if not logs or function.callee.synthetic:
        return function
    sums = _find_sums(function, [_terms(log.operands[0]) for log in logs])

    def logarithm(terms: list[Expr]) -> Expr:
        return reduce(lambda a, b: helpers.call("addLogs", a, b), map(_exponent, terms))

    def store(statement: Stmt) -> Block:
        variable, terms = _stored(statement)
        if variable is None or variable not in sums:
            return (statement,)
        if isinstance(statement, tree.Declare):
            return (tree.Declare(variable, logarithm(terms)),)
        return (nodes.assign(nodes.name(variable), logarithm(terms)),)

    def read(node: Expr) -> Expr:
        if isinstance(node, tree.Builtin) and node.name in _LOGARITHMS:
            terms = _terms(node.operands[0])
            if _are_exponentials(terms, sums) and constant_value(node) is None:
                return times(nodes.literal(FLOAT, 1 / _LOGARITHMS[node.name]), logarithm(terms))
        return node

    return with_body(function, rewrite_block(rewrite_statements(function.body, store), read))


def _find_sums(function: Function, logged: list[list[Expr]]) -> set[Variable]:
    """The locals that only ever hold such sums, and are read only as terms of them."""
    stores = [(each, *_stored(each)) for each in function_statements(function)]
    sums = {v for _, v, terms in stores if v and any(constant_value(t) is None for t in terms)}
    mentions = Counter(name.variable for name in find(function, tree.Name))
    while True:
        terms = [term for each in logged if _are_exponentials(each, sums) for term in each]
        explained: Counter[Variable] = Counter()
        for statement, variable, stored in stores:
            if variable is not None and variable in sums:
                if not _are_exponentials(stored, sums):
                    explained[variable] -= mentions[variable] + 1
                terms += stored
                # `sum += x` has its own name among the terms already.
                explained[variable] += isinstance(statement, tree.Evaluate) and bool(
                    stored_whole(statement)[0]
                )
        explained.update(term.variable for term in terms if isinstance(term, tree.Name))
        kept = {variable for variable in sums if explained[variable] == mentions[variable] > 0}
        if kept == sums:
            return sums
        sums = kept


def _stored(statement: Stmt) -> tuple[Variable | None, list[Expr]]:
    """The local float that it sets to a sum, and that sum's terms."""
    variable, value = stored_value(statement)
    is_own = variable and (variable.type, variable.storage) == (FLOAT, "local")
    return (variable, _terms(value)) if is_own and value else (None, [])


def _terms(value: Expr) -> list[Expr]:
    if isinstance(value, tree.Binary) and value.operator == "+":
        return [term for operand in value.operands for term in _terms(operand)]
    return [value]


def _are_exponentials(terms: list[Expr], sums: Collection[Variable]) -> bool:
    def is_one(term: Expr) -> bool:
        if (number := constant_value(term)) is not None:
            return number[0] >= 0
        if isinstance(term, tree.Name):
            return term.variable in sums
        return isinstance(term, tree.Builtin) and term.name in _EXPONENTIALS

    return all(term.type is FLOAT and is_one(term) for term in terms)


def _exponent(term: Expr) -> Expr:
    """The term's logarithm to base 2."""
    if isinstance(term, tree.Builtin) and term.name in _EXPONENTIALS:
        return times(nodes.literal(FLOAT, _EXPONENTIALS[term.name]), term.operands[0])
    if (number := constant_value(term)) is not None:
        return nodes.literal(FLOAT, math.log2(number[0]) if number[0] else _LOG_OF_ZERO)
    return term
