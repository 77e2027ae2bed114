"""Fit the noise library to its calls, as a GPU's compiler would, and a CPU's may not or cannot.

    perlin2D(x, y, 0, 0, seed)    ->    a copy with no period to wrap by, and its helpers written in

The user's own functions keep their shape. The module must be all scalars, and pruned.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_text
from shadergen.ir.traversal import (
    clone,
    expressions,
    find,
    function_expressions,
    function_writes,
    own_expression,
    rewrite_block,
    rewrite_statements,
    substitution,
    with_blocks,
    with_expression,
    with_operands,
    written_variables,
)
from shadergen.ir.tree import Block, Callee, Declaration, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, INT, Scalar
from shadergen.lower.simplify.rules import fold, fold_plainly, known_number

_SMALL_NODES = 40
_NOISE_NODES = 100
# Past this, further copies of a function are made only for a period of none, or the like.
_MOST_COPIES = 4
# A library with more exports than this, such as all the noises, gets no other copies, and
# calls each whole noise in place of writing it in.
_MANY_EXPORTS = 32
Fixed = tuple[tuple[int, Scalar], ...]
# What each variable is known to hold: a literal, or the same as another variable.
Known = dict[Variable, Expr]


def specialise_library(module: Module) -> Module:
    copies = _Copies(module)
    for root in module.roots:
        if isinstance(root, Callee):
            copies.of(root, ())
    declarations: list[Declaration] = []
    for item in module.declarations:
        declarations += (
            copies.made.get(item.callee, {}).values() if isinstance(item, Function) else [item]
        )
    return replace(module, declarations=tuple(declarations))


def _spelt(number: Scalar) -> str:
    return float_text(number) if isinstance(number, float) else str(number).lower()


def _is_small(function: Function) -> bool:
    return len(function_expressions(function)) <= _SMALL_NODES and not find(function, tree.Loop)


def _can_be_written_in(function: Function, *, in_ours: bool, saves_space: bool) -> bool:
    returns = [jump for jump in find(function, tree.Jump) if jump.keyword == "return"]
    last = [s for s in function.body if not isinstance(s, tree.Comment)][-1:]
    if returns and returns != last:
        return False
    if in_ours:
        is_long = (
            function.callee.returns is FLOAT and len(function_expressions(function)) > _NOISE_NODES
        )
        is_worth_it = function.is_internal and not (is_long and saves_space)
        return _is_small(function) or function.callee.synthetic or is_worth_it
    only_forwards = len(find(function, tree.Call)) == 1 and not find(function, tree.Binary)
    return is_library_noise(function) and _is_small(function) and only_forwards


class _Copies:
    def __init__(self, module: Module) -> None:
        self.functions = {function.callee: function for function in module.functions}
        self.saves_space = len(module.roots) > _MANY_EXPORTS
        self.made: dict[Callee, dict[Fixed, Function]] = {}

    def call(self, call: tree.Call) -> Expr:
        function = self.functions[call.callee]
        # Floats are worth a copy where they set up a loop, as a fractal's do.
        takes_floats = bool(find(function, tree.Loop))
        literals = [
            (n, number)
            for n, argument in enumerate(call.operands)
            if (number := known_number(argument)) is not None
            and (takes_floats or argument.type is not FLOAT)
        ]
        fixed = tuple(literals) if is_library_noise(function) else ()
        made = self.made.get(call.callee, {})
        if self.saves_space or (fixed not in made and len(made) >= _MOST_COPIES):
            fixed = tuple((n, k) for n, k in fixed if k == 0 and call.operands[n].type is INT)
        rest = (each for n, each in enumerate(call.operands) if n not in dict(fixed))
        return nodes.call(self.of(call.callee, fixed), *rest)

    def of(self, callee: Callee, fixed: Fixed) -> Callee:
        made = self.made.setdefault(callee, {})
        if fixed not in made:
            function, given = self.functions[callee], dict(fixed)
            fresh = {
                p: replace(p, storage="local") if n in given else p
                for n, p in enumerate(function.parameters)
            }
            kept = tuple(p for n, p in enumerate(function.parameters) if n not in given)
            settings = [(fresh[function.parameters[n]], number) for n, number in fixed]
            start = (tree.Declare(v, nodes.literal(v.type, number)) for v, number in settings)
            renamed = substitution({old: nodes.name(new) for old, new in fresh.items()})
            body = (*start, *rewrite_block(clone(function.body), renamed))
            if fixed:
                callee = replace(
                    callee,
                    types=tuple(p.type for p in kept),
                    directions=tuple(p.storage for p in kept),
                )
                told = ", ".join(f"{v.name} {_spelt(number)}" for v, number in settings)
                function = replace(function, above=(*function.above, f" With {told}."))
            body = _Walk(self, is_library_noise(function)).block(body, {})
            made[fixed] = replace(function, callee=callee, parameters=kept, body=body)
        return made[fixed].callee


class _Walk:
    """Goes through one function from the top, carrying along what is known."""

    def __init__(self, copies: _Copies, is_ours: bool) -> None:
        self._copies, self._is_ours = copies, is_ours

    def block(self, block: Iterable[Stmt], known: Known) -> Block:
        lines: list[Stmt] = []
        for statement in block:
            self._statement(statement, known, lines)
        return tuple(lines)

    def _statement(self, statement: Stmt, known: Known, lines: list[Stmt]) -> None:
        if isinstance(statement, tree.Loop):
            _forget(known, statement)
            statement = with_expression(statement, lambda e: self._value(e, known, None))
        elif isinstance(own := own_expression(statement), tree.Assign):
            statement = self._assignment(own, known, lines)
        elif own:
            value = self._value(own, known, lines)
            if isinstance(statement, tree.Evaluate) and not nodes.may_write(value):
                return
            statement = with_expression(statement, lambda _: value)
        if isinstance(statement, tree.If) and (holds := known_number(statement.value)) is not None:
            lines += self.block(statement.body if holds else statement.otherwise, known)
            return
        statement = with_blocks(statement, lambda inner: self.block(inner, dict(known)))
        _forget(known, statement)
        match statement:
            case tree.Declare(
                variable=variable, value=tree.Literal() | tree.Name() as value
            ) | tree.Evaluate(
                tree.Assign(
                    operator="",
                    operands=(tree.Name(variable=variable), tree.Literal() | tree.Name() as value),
                )
            ):
                source = nodes.variable_of(value)
                if source is variable:
                    return
                is_local = "global" not in (variable.storage, source and source.storage)
                if is_local and (self._is_ours or variable.synthetic):
                    known[variable] = value
        lines.append(statement)

    def _assignment(self, store: tree.Assign, known: Known, lines: list[Stmt]) -> Stmt:
        target, value = store.operands[0], self._value(store.operands[1], known, lines)
        if isinstance(target, tree.Index):
            target = nodes.index(target.operands[0], self._value(target.operands[1], known, lines))
        elif store.operator and self._is_ours:
            whole = nodes.binary(store.operator, self._value(target, known, lines), value)
            if (folded := fold(whole)) is not whole or whole.operands[0] is not target:
                return nodes.assign(target, folded)
        return nodes.assign(target, value, store.operator)

    def _value(self, node: Expr, known: Known, lines: list[Stmt] | None) -> Expr:
        """Without `lines`, there is no room for statements before it."""
        if isinstance(node, tree.Increment):
            return node
        if isinstance(node, tree.Name) and node.variable in known:
            return known[node.variable]
        is_lazy = nodes.is_lazy(node)
        ways = (
            node.callee.directions if isinstance(node, tree.Call) else ("in",) * len(node.operands)
        )
        operands = [
            self._value(operand, known, None if is_lazy and n else lines)
            if way == "in"
            else operand
            for n, (operand, way) in enumerate(zip(node.operands, ways, strict=True))
        ]
        node = with_operands(node, operands)
        if not isinstance(node, tree.Call):
            return fold(node) if self._is_ours else fold_plainly(node)
        function = self._copies.functions[node.callee]
        if lines is None or not _can_be_written_in(
            function, in_ours=self._is_ours, saves_space=self._copies.saves_space
        ):
            return self._copies.call(node)
        return self._write_in(function, operands, known, lines)

    def _write_in(
        self, function: Function, arguments: Sequence[Expr], known: Known, lines: list[Stmt]
    ) -> Expr:
        given: dict[Variable, Expr] = {}
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            is_written = parameter in function_writes(function)
            is_literal = isinstance(argument, tree.Literal)
            if (
                parameter.storage == "in"
                and parameter.type.kind == "scalar"
                and (is_written or not is_literal)
            ):
                copy = nodes.temporary(parameter.name, parameter.type)
                lines.append(tree.Declare(copy, argument))
                is_steady = (
                    isinstance(argument, tree.Name) and argument.variable.storage != "global"
                )
                if is_literal or (is_steady and not is_written):
                    known[copy] = argument
                argument = nodes.name(copy)
            given[parameter] = argument
        fresh = {
            s.variable: replace(s.variable, synthetic=True) for s in find(function, tree.Declare)
        }
        given |= {old: nodes.name(new) for old, new in fresh.items()}

        def renewed(statement: Stmt) -> Block:
            if isinstance(statement, tree.Declare):
                return (tree.Declare(fresh[statement.variable], statement.value),)
            return () if isinstance(statement, tree.Comment) else (statement,)

        body = rewrite_statements(rewrite_block(function.body, substitution(given)), renewed)
        last = body[-1] if body else None
        returned = last.value if isinstance(last, tree.Jump) else None
        lines += self.block(body[:-1] if isinstance(last, tree.Jump) else body, known)
        return self._value(returned, known, lines) if returned else nodes.zero(FLOAT)


def _forget(known: Known, statement: Stmt) -> None:
    if changed := written_variables(expressions([statement])):
        for variable, value in list(known.items()):
            if variable in changed or nodes.variable_of(value) in changed:
                del known[variable]
