"""Rewrite one function's body to work on scalars, for the transform in `scalars.py`.

Side effects must have been moved into statements, and stores to components spelt out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.analysis.unset import is_large
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import FROM_HOST
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.traversal import (
    variables_in,
    with_operands,
    written_variables,
)
from shadergen.ir.tree import Block, Callee, Expr, Stmt, Variable
from shadergen.ir.types import VOID, Type
from shadergen.lower.cpu.components import Components, Scalars
from shadergen.lower.cpu.places import Place, has_arrays, split
from shadergen.lower.legalize.flow import with_test_after

Held = Place | Scalars


def _flat(value: Held) -> Scalars:
    return value.scalars() if isinstance(value, Place) else value


def _next_name(target: Expr) -> str:
    root = nodes.root_variable(target)
    return joined("next", root.name, like=root.name) if root else "next"


class Body:
    def __init__(
        self,
        places: dict[Variable, Place],
        cores: Mapping[Callee, Callee],
        effects: Effects,
        add_constant: Callable[[tree.Global], Place],
        result: Place | None = None,
    ) -> None:
        """`result` is where the function stores what it returns, unless that is a scalar."""
        self._places, self._cores, self._effects = places, cores, effects
        self._add_constant, self._result = add_constant, result
        self._math = Components(self._share)
        self.lines: list[Stmt] = []

    @contextmanager
    def _apart(self) -> Iterator[list[Stmt]]:
        outer, self.lines = self.lines, []
        yield self.lines
        self.lines = outer

    def block(self, block: Block) -> Block:
        with self._apart() as lines:
            for statement in block:
                self.add(statement)
        return tuple(lines)

    def add(self, statement: Stmt) -> None:
        match statement:
            case tree.Declare(variable=variable, value=value):
                if variable.constant and has_arrays(variable.type):
                    table = tree.Global(variable, value, known=variable.constant)
                    self._places[variable] = self._add_constant(table)
                elif isinstance(value, tree.Call):
                    self._places[variable] = self._placed(self._call(value, variable), value.type)
                else:
                    self._places[variable] = self.declare(
                        variable, self.value(value) if value else None
                    )
            case tree.Evaluate(tree.Assign() | tree.Increment() as store):
                self._assign(store)
            case tree.Evaluate():
                self.value(statement.value)
            case tree.Jump(value=Expr() as value) if self._result:
                if isinstance(value, tree.Call):
                    self._call(value, self._result)
                else:
                    self._store(self._result, self.value(value))
                self.lines.append(tree.Jump("return"))
            case tree.Jump(value=Expr() as value):
                self.lines.append(replace(statement, value=self._scalar(value)))
            case tree.Scope():
                self.lines += self.block(statement.body)
            case tree.If():
                test = self._scalar(statement.value)
                self.lines.append(
                    tree.If(test, *map(self.block, (statement.body, statement.otherwise)))
                )
            case tree.Switch():
                selector = self._scalar(statement.value)
                cases = tuple(case._replace(body=self.block(case.body)) for case in statement.cases)
                self.lines.append(tree.Switch(selector, cases))
            case tree.Loop():
                self._loop(statement)
            case _:
                self.lines.append(statement)

    def _loop(self, loop: tree.Loop) -> None:
        start = self.block(loop.start)
        with self._apart() as before:
            test = self._scalar(loop.value) if loop.value else None
        loop = replace(loop, start=start, body=self.block(loop.body), step=self.block(loop.step))
        self.lines += with_test_after(loop, before, test)

    def declare(self, variable: Variable, value: Held | None) -> Place:
        place = Place(variable.type, split(variable))
        if value is not None and not has_arrays(variable.type):
            self.lines += map(tree.Declare, place.leaves, _flat(value))
            return place
        self.lines += (tree.Declare(leaf, None) for leaf in place.leaves)
        if value is not None:
            self._store(place, value)
        return place

    def _hold(self, value: Expr, hint: str) -> Expr:
        return nodes.declared(value, hint, self.lines)

    def _share(self, value: Expr, hint: str) -> Expr:
        is_setting = nodes.detail(value) == FROM_HOST and not value.operands[0].operands
        return value if is_setting or nodes.is_trivial(value) else self._hold(value, hint)

    def _assign(self, store: tree.Assign | tree.Increment) -> None:
        target, *given = store.operands
        value, operator = self.value(given[0]) if given else [], store.operator
        place = self.value(target)
        if not given:
            self.lines += (
                tree.Evaluate(replace(store, type=t.type, operands=(t,))) for t in _flat(place)
            )
        elif not operator:
            self._store(place, value)
        else:
            results = self._math.binary(
                operator, target.type, given[0].type, _flat(place), _flat(value)
            )
            self._store(place, results, operator)

    def _store(self, place: Held, value: Held, operator: str = "") -> None:
        """Store each scalar. With `operator`, `x = x + y` is written as `x += y`."""
        if isinstance(place, Place) and isinstance(value, Place) and is_large(place.type):
            self._copy(place, value)
            return
        targets, values = _flat(place), list(_flat(value))
        stored: set[Variable | None] = set()
        for n, target in enumerate(targets):
            if not stored.isdisjoint(variables_in(values[n])):
                values[n] = self._hold(values[n], _next_name(target))
            stored.add(nodes.root_variable(target))
        for target, each in zip(targets, values, strict=True):
            match each:
                case tree.Binary(operands=(tree.Name(variable=old), change)) if (
                    operator == each.operator and nodes.variable_of(target) is old
                ):
                    self.lines.append(nodes.assign(target, change, operator))
                case _:
                    self.lines.append(nodes.assign(target, each))

    def _copy(self, place: Place, source: Place) -> None:
        def element(index: Expr) -> Block:
            with self._apart() as lines:
                self._store(place.element(index), source.element(index))
            return tuple(lines)

        if place.type.kind == "array":
            self.lines.append(nodes.counted_loop(place.type.length, element))
            return
        for position in range(len(place.type.parts)):
            self._store(place.part(position), source.part(position))

    def _scalar(self, expression: Expr) -> Expr:
        return _flat(self.value(expression))[0]

    def scalars(self, expression: Expr) -> Scalars:
        return _flat(self.value(expression))

    def value(self, node: Expr) -> Held:
        operands = node.operands
        match node:
            case tree.Literal():
                return [node]
            case tree.Name():
                return self._places[node.variable]
            case tree.Swizzle():
                whole = self.scalars(operands[0])
                if len(set(node.components)) < len(node.components):
                    whole = self._math.shared(whole)
                return [whole[component] for component in node.components]
            case tree.Member():
                return self._part(self.value(operands[0]), operands[0].type, node.position)
            case tree.Index():
                return self._element(*operands)
            case tree.Call():
                return self._call(node)
            case tree.Conditional() | tree.Binary(operator="&&" | "||"):
                return self._lazy(node)
        parts = list(map(self.scalars, operands))
        match node:
            case tree.Unary():
                return [nodes.unary(node.operator, each, node.span) for each in parts[0]]
            case tree.Binary():
                return self._math.binary(node.operator, operands[0].type, operands[1].type, *parts)
            case tree.Builtin():
                return self._math.builtin(node, parts)
        assert isinstance(node, tree.Construct), node
        return self._math.construct(node.type, parts)

    @staticmethod
    def _part(whole: Held, type_: Type, position: int) -> Held:
        if isinstance(whole, Place):
            return whole.part(position)
        start = sum(part.size for part in type_.parts[:position])
        return whole[start : start + type_.parts[position].size]

    def _element(self, indexed: Expr, subscript: Expr) -> Held:
        whole, type_ = self.value(indexed), indexed.type
        if known := constant_value(subscript):
            return self._part(whole, type_, min(max(int(known[0]), 0), type_.length - 1))
        index = self._scalar(subscript)
        if type_.kind == "array":
            index = index if type_.element.size == 1 else self._share(index, "index")
            return self._placed(whole, type_).element(index)
        index = self._share(index, "index")
        *others, chosen = (_flat(self._part(whole, type_, n)) for n in range(type_.length))
        for position in reversed(range(len(others))):
            test = nodes.binary("==", index, nodes.literal(index.type, position))
            chosen = [
                nodes.choice(test, *pair) for pair in zip(others[position], chosen, strict=True)
            ]
        return chosen

    def _placed(self, value: Held, type_: Type) -> Place:
        if isinstance(value, Place):
            return value
        return self.declare(nodes.temporary("items", type_), value)

    def _lazy(self, node: Expr) -> Held:
        """Split `?:`, `&&` or `||`. It becomes an `if` where an operand needs statements."""
        test, arms = self._scalar(node.operands[0]), []
        for operand in node.operands[1:]:
            with self._apart() as lines:
                arms.append((lines, self.scalars(operand)))
        if not any(lines for lines, _ in arms):
            if isinstance(node, tree.Binary):
                return [with_operands(node, [test, *arms[0][1]])]
            test = self._share(test, "holds") if node.type.size > 1 else test
            return [nodes.choice(test, *pair) for pair in zip(arms[0][1], arms[1][1], strict=True)]
        chosen = self.declare(
            nodes.temporary("chosen", node.type), [test] if len(arms) == 1 else None
        )
        if isinstance(node, tree.Binary):
            (test,) = chosen.scalars()
            test = nodes.unary("!", test) if node.operator == "||" else test
        blocks = [(*lines, *map(nodes.assign, chosen.scalars(), values)) for lines, values in arms]
        self.lines.append(tree.If(test, *blocks))
        return chosen

    def _call(self, call: tree.Call, into: Variable | Place | None = None) -> Held:
        core, arguments = self._cores[call.callee], []
        writes = written_variables([call]) | self._effects.of_function(call.callee).writes
        for operand, direction in zip(call.operands, call.callee.directions, strict=True):
            value = self.value(operand)
            if direction == "in" and not has_arrays(operand.type):
                arguments += _flat(value)
                continue
            # Arrays go by reference, so one that may change meanwhile is copied.
            is_whole = isinstance(value, Place) and not (value.whole or value.offset)
            if direction == "in" and (not is_whole or nodes.root_variable(operand) in writes):
                value = self.declare(nodes.temporary("items", operand.type), value)
            arguments += map(nodes.name, self._placed(value, operand.type).leaves)
        name = call.callee.name
        name = joined(name, "result", like=name) if call.type.kind == "scalar" else name
        is_inline = not (writes or into)
        return self.received(core, arguments, into or nodes.temporary(name, call.type), is_inline)

    def received(
        self, core: Callee, arguments: Sequence[Expr], into: Variable | Place, is_inline: bool
    ) -> Held:
        """Call a split function. Unless `is_inline`, a statement of its own stores the result."""
        if isinstance(into, Variable) and into.type.kind == "scalar":
            call = nodes.call(core, *arguments)
            return [call] if is_inline else self.declare(into, [call])
        result = (
            into
            if isinstance(into, Place)
            else None
            if into.type is VOID
            else self.declare(into, None)
        )
        outputs = map(nodes.name, result.leaves if result else ())
        self.lines.append(tree.Evaluate(nodes.call(core, *arguments, *outputs)))
        return result or []
