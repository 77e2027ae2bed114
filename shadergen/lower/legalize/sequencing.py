"""Move side effects out of expressions and into statements, in left-to-right order.

    y = f(x++, x);          ->    float old = x; x++; y = f(old, x);
    d = hit ? march(p) : 0.0;    ->    if (hit) { d = march(p); } else { d = 0.0; }     (WGSL)
    swap(c.zx);             ->    vec2 v = c.zx; swap(v); c.zx = v;                     (WGSL)

GLSL targets get this only where the order matters, since drivers disagree about it.
"""

from dataclasses import replace

from shadergen.analysis.effects import Effect, Effects
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find,
    map_functions,
    own_expression,
    rewrite,
    rewrite_statements,
    subexpressions,
    with_body,
    with_expression,
    with_operands,
    written_places,
)
from shadergen.ir.tree import LOCAL_STORAGE, Block, Expr, Function, Module, Stmt
from shadergen.ir.types import VOID
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.flow import with_test_after

_SIDE_EFFECTS = (tree.Assign, tree.Increment, tree.Comma)
_ALWAYS_PLAIN = frozenset(
    {tree.Name, tree.Literal, tree.Binary, tree.Unary, tree.Construct, tree.Builtin, tree.Swizzle}
)


def sequence(module: Module, can: Abilities) -> Module:
    return map_functions(module, Sequencer(Effects(module), can).function)


def with_writes_apart(function: Function, effects: Effects) -> Function:
    """Give a statement of its own to each store, and to each call that writes or may be skipped."""

    def bound(node: Expr) -> Expr:
        is_call = isinstance(node, (tree.Call, tree.Builtin)) and node.type is not VOID
        writes = isinstance(node, tree.Call) and effects.of_function(node.callee).writes
        if not is_call or not (writes or written_places(node)):
            return node
        return nodes.named(node, "result")

    def isolate(statement: Stmt) -> Block:
        def change(root: Expr) -> Expr:
            inner = with_operands(root, [rewrite(each, bound) for each in root.operands])
            is_whole = isinstance(statement, tree.Evaluate) and isinstance(root, tree.Call)
            return inner if is_whole or isinstance(statement, tree.Declare) else bound(inner)

        return (with_expression(statement, change),)

    can = Abilities(side_effects=False, lazy_conditional=False, short_circuits=False)
    isolated = with_body(function, rewrite_statements(function.body, isolate))
    return Sequencer(effects, can).function(isolated)


class Sequencer:
    def __init__(self, effects: Effects, can: Abilities) -> None:
        self._effects = effects
        self._can = can

    def function(self, function: Function) -> Function:
        if self._is_plain(function):
            return function
        return with_body(function, rewrite_statements(function.body, self.statement))

    def _is_plain(self, function: Function) -> bool:
        """A quick test: true if only whole statements store, and only to plain places."""
        roots = {statement.value for statement in find(function, tree.Evaluate)}
        stores = find(function, tree.Assign, tree.Increment)
        targets = (store.operands[0] for store in stores)
        return (
            roots == set(stores)
            and not find(function, tree.Let, tree.Comma, tree.Conditional)
            and not any(map(nodes.has_effect, find(function, tree.Builtin)))
            and not any(map(self._would_call_eagerly, find(function, tree.Binary)))
            and not any(isinstance(t, tree.Swizzle) and t.operands[0].operands for t in targets)
            and not any(
                written_places(call) or self._effects.of_function(call.callee).writes
                for call in find(function, tree.Call)
            )
        )

    def statement(self, statement: Stmt) -> list[Stmt]:
        expression = own_expression(statement)
        if expression is None or not self._needs_work(statement, expression):
            return [statement]
        out: list[Stmt] = []
        match statement:
            case tree.Evaluate():
                self._discard(expression, out)
            case tree.Loop():
                return with_test_after(statement, out, self._value(expression, out))
            case tree.Declare(variable=variable) if self._branches(expression):
                out.append(tree.Declare(variable, None))
                self._store(nodes.name(variable), expression, out)
            case tree.Jump() if self._branches(expression) and not self._is_long_chain(expression):
                condition, *arms = expression.operands
                yes, no = (self.statement(replace(statement, value=arm)) for arm in arms)
                out += (tree.If(self._value(condition, out), tuple(yes)), *no)
            case tree.Declare() | tree.Jump() | tree.If() | tree.Switch():
                out.append(replace(statement, value=self._value(expression, out)))
        return out

    def _needs_work(self, statement: Stmt, root: Expr) -> bool:
        is_statement = isinstance(statement, tree.Evaluate)
        acts = isinstance(root, (tree.Assign, tree.Increment, tree.Call)) or nodes.has_effect(root)
        if is_statement and not acts:
            return True
        every = subexpressions(root)
        if any(map(self._would_call_eagerly, every)):
            return True
        has_effects = False
        for node in every:
            if nodes.has_effect(node):
                # An atomic may stand alone, or give a new variable its value.
                stands_alone = node is root and (
                    is_statement or isinstance(statement, tree.Declare)
                )
                if not (stands_alone or self._can.side_effects):
                    return True
                has_effects = True
            if type(node) in _ALWAYS_PLAIN:
                continue
            if isinstance(node, tree.Let) or self._branches(node):
                return True
            if isinstance(node, tree.Call):
                if any(self._needs_copy(node, n) for n in range(len(node.operands))):
                    return True
                writes = self._effects.of_function(node.callee).writes
                has_effects |= bool(writes) or bool(written_places(node))
            elif isinstance(node, _SIDE_EFFECTS) and not (is_statement and node is root):
                if not self._can.side_effects or not node.type.scalar:
                    return True
                has_effects = True
        if is_statement and isinstance(root, (tree.Assign, tree.Increment)):
            # Later transforms may write a swizzled target once for each component.
            target = root.operands[0]
            if isinstance(target, tree.Swizzle) and not isinstance(target.operands[0], tree.Name):
                return has_effects or not self._can.side_effects
        return has_effects and any(map(self._order_matters, every))

    def _would_call_eagerly(self, node: Expr) -> bool:
        if self._can.short_circuits or not _is_logical(node):
            return False
        return any(isinstance(e, tree.Call) for e in subexpressions(node.operands[1]))

    def _order_matters(self, node: Expr) -> bool:
        if isinstance(node, tree.Comma) or nodes.is_lazy(node):
            return False
        earlier = Effect()
        for operand in node.operands:
            if earlier.conflicts(self._effects.of(operand)):
                return True
            earlier = earlier.merged(self._effects.of(operand))
        return False

    def _is_long_chain(self, conditional: Expr) -> bool:
        """True if `a ? x : b ? y : ...` would nest too deeply in a compiler, as `else if` does."""
        for _ in range(self._can.longest_choice):
            conditional = conditional.operands[2]
            if not isinstance(conditional, tree.Conditional):
                return False
        return True

    def _branches(self, node: Expr) -> bool:
        """Whether a `?:` has to become an `if`. WebGL has none for structs and arrays."""
        if not isinstance(node, tree.Conditional):
            return False
        if not node.type.scalar or self._is_long_chain(node):
            return True
        if self._can.lazy_conditional:
            return False
        # WGSL's `select` evaluates both arms, and before the condition.
        costly = (tree.Call, tree.Let, *_SIDE_EFFECTS)
        return (
            node.type.kind == "matrix"
            or any(isinstance(e, costly) for e in subexpressions(*node.operands[1:]))
            or bool(self._effects.of(node.operands[0]).writes)
        )

    def _needs_copy(self, call: tree.Call, position: int) -> bool:
        """Whether an `out` argument must go through a temporary to act as copy-in, copy-out."""
        if call.callee.directions[position] == "in":
            return False
        place = call.operands[position]
        root = nodes.root_variable(place)
        assert root
        outputs = written_places(call)
        touched = self._effects.of_function(call.callee)
        if root in touched.reads or sum(nodes.root_variable(a) is root for a in outputs) > 1:
            return True
        is_local = isinstance(place, tree.Name) and root.storage in LOCAL_STORAGE
        return not (is_local or self._can.side_effects)

    def _discard(self, node: Expr, out: list[Stmt]) -> None:
        """Emit what has to happen when the value is not wanted."""
        match node:
            case _ if not self._effects.of(node).writes:
                pass
            case tree.Assign():
                self._assign(node, out)
            case tree.Increment():
                place = self._place(node.operands[0], self._effects.of(node), out)
                out.append(tree.Evaluate(with_operands(node, [place])))
            case tree.Call():
                self._call(node, out, wanted=False)
            case tree.Builtin() if nodes.has_effect(node):
                out.append(tree.Evaluate(self._on_memory(node, out)))
            case tree.Let():
                self._discard(self._bind(node, out), out)
            case _ if nodes.is_lazy(node):
                condition = self._lazy_condition(node, self._value(node.operands[0], out))
                arms: list[list[Stmt]] = [[], []]
                for operand, arm in zip(node.operands[1:], arms, strict=False):
                    self._discard(operand, arm)
                out.append(tree.If(condition, tuple(arms[0]), tuple(arms[1])))
            case _:
                for operand in node.operands:
                    self._discard(operand, out)

    def _value(self, node: Expr, out: list[Stmt]) -> Expr:
        """Emit the statements that must come first, and return what is left of the expression."""
        match node:
            case tree.Assign():
                return self._assign(node, out)
            case tree.Increment():
                place = self._place(node.operands[0], self._effects.of(node), out)
                result = nodes.declared(place, "old", out) if node.postfix else place
                out.append(tree.Evaluate(with_operands(node, [place])))
                return result
            case tree.Comma():
                for operand in node.operands[:-1]:
                    self._discard(operand, out)
                return self._value(node.operands[-1], out)
            case tree.Let():
                return self._value(self._bind(node, out), out)
            case tree.Call():
                return self._call(node, out, wanted=True)
            case tree.Builtin() if nodes.has_effect(node):
                return nodes.declared(self._on_memory(node, out), "old", out)
            case tree.Conditional():
                return self._conditional(node, out)
            case _ if _is_logical(node):
                return self._lazy(node, out)
        later = self._later_effects(node)
        pairs = zip(node.operands, later, strict=True)
        return with_operands(node, [self._operand(operand, after, out) for operand, after in pairs])

    def _on_memory(self, node: Expr, out: list[Stmt]) -> Expr:
        """Prepare the operands of an atomic or a store, of which the first is a place."""
        places = [self._place(each, self._effects.of(node), out) for each in node.operands[:1]]
        pairs = zip(node.operands[1:], self._later_effects(node)[1:], strict=True)
        return with_operands(node, [*places, *(self._operand(*pair, out) for pair in pairs)])

    def _later_effects(self, node: Expr) -> list[Effect]:
        """For each operand, what the operands after it do."""
        later = [Effect()]
        for operand in node.operands[:0:-1]:
            later.append(later[-1].merged(self._effects.of(operand)))
        return later[::-1][: len(node.operands)]

    def _operand(self, node: Expr, later: Effect, out: list[Stmt]) -> Expr:
        value = self._value(node, out)
        return (
            nodes.declared(value, "value", out)
            if self._effects.of(value).conflicts(later)
            else value
        )

    def _bind(self, node: tree.Let, out: list[Stmt]) -> Expr:
        for variable, value in zip(node.variables, node.operands, strict=False):
            out += self.statement(tree.Declare(variable, value))
        return node.operands[-1]

    def _place(self, place: Expr, meanwhile: Effect, out: list[Stmt]) -> Expr:
        """Pin down the indices, so that the result names the same storage however often used."""
        if not place.operands:
            return place
        operands = [self._place(place.operands[0], meanwhile, out)]
        if isinstance(place, tree.Index):
            subscript = self._value(place.operands[1], out)
            effect = self._effects.of(subscript)
            unstable = effect.writes or effect.reads & meanwhile.writes
            operands.append(nodes.declared(subscript, "index", out) if unstable else subscript)
        return with_operands(place, operands)

    def _assign(self, node: tree.Assign, out: list[Stmt]) -> Expr:
        place = self._place(node.operands[0], self._effects.of(node), out)
        if not node.operator and self._branches(node.operands[1]):
            self._store(place, node.operands[1], out)
            return place
        value = self._value(node.operands[1], out)
        if nodes.root_variable(place) in self._effects.of(value).writes:
            value = nodes.declared(value, "value", out)
        out.append(tree.Evaluate(with_operands(node, [place, value])))
        return place

    def _store(self, place: Expr, conditional: Expr, out: list[Stmt]) -> None:
        def store(value: Expr) -> Block:
            return tuple(self.statement(nodes.assign(place, value)))

        test, value, rest = conditional.operands
        arms = [(self._value(test, out), store(value))]
        while isinstance(rest, tree.Conditional) and not self._needs_statements(rest.operands[0]):
            test, value, rest = rest.operands
            arms.append((test, store(value)))
        out += nodes.if_chain(arms, store(rest))

    def _conditional(self, node: Expr, out: list[Stmt]) -> Expr:
        arms = node.operands[1:]
        if not self._branches(node) and not any(self._needs_statements(arm) for arm in arms):
            return with_operands(node, [self._value(node.operands[0], out), *arms])
        chosen = nodes.temporary("chosen", node.type)
        out.append(tree.Declare(chosen, None))
        self._store(nodes.name(chosen), node, out)
        return nodes.name(chosen)

    def _needs_statements(self, node: Expr) -> bool:
        return self._needs_work(tree.Jump("return", node), node)

    def _lazy(self, node: Expr, out: list[Stmt]) -> Expr:
        left, right = self._value(node.operands[0], out), node.operands[1]
        if not (self._needs_statements(right) or self._would_call_eagerly(node)):
            return with_operands(node, [left, right])
        result = nodes.declared(left, "holds", out)
        decide = self.statement(nodes.assign(result, right))
        out.append(tree.If(self._lazy_condition(node, result), tuple(decide)))
        return result

    @staticmethod
    def _lazy_condition(node: Expr, first: Expr) -> Expr:
        return nodes.unary("!", first) if nodes.operator_of(node) == "||" else first

    def _call(self, node: tree.Call, out: list[Stmt], *, wanted: bool) -> Expr:
        arguments: list[Expr] = []
        copies_out: list[Stmt] = []
        for position, later in enumerate(self._later_effects(node)):
            argument, direction = node.operands[position], node.callee.directions[position]
            if direction == "in":
                arguments.append(self._operand(argument, later, out))
                continue
            argument = self._place(argument, self._effects.of(node), out)
            if self._needs_copy(node, position) or nodes.root_variable(argument) in later.writes:
                copy = nodes.temporary("argument", argument.type)
                out.append(tree.Declare(copy, argument if direction == "inout" else None))
                copies_out.append(nodes.assign(argument, nodes.name(copy)))
                argument = nodes.name(copy)
            arguments.append(argument)
        result = with_operands(node, arguments)
        if not wanted or node.type is VOID:
            out.append(tree.Evaluate(result))
        elif copies_out:
            result = nodes.declared(result, "result", out)
        out += copies_out
        return result


def _is_logical(node: Expr) -> bool:
    return nodes.operator_of(node) in ("&&", "||")
