"""Check that a tree is well formed. A failure is a fault in a transform, never in a source."""

from collections.abc import Iterable

from shadergen.ir import builtins, nodes, tree
from shadergen.ir.dependencies import symbol_of
from shadergen.ir.traversal import blocks, own_expression, written_places
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt, Symbol, Variable
from shadergen.ir.types import BOOL, VOID, Type, vector


class MalformedError(AssertionError):
    pass


def verify(module: Module, when: str) -> None:
    symbols = [symbol for symbol in map(symbol_of, module.declarations) if symbol is not None]
    verifier = _Verifier({*symbols, *module.external}, when)
    verifier.require(len(set(symbols)) == len(symbols), "something is declared twice")
    for root in (*module.roots, *module.passed):
        verifier.require(root in verifier.globals, f"the root '{root.name}' is not declared")
    for item in module.declarations:
        if isinstance(item, tree.Global) and item.value:
            verifier.initialiser(item.variable, item.value)
    # Only what is used has to be defined.
    functions = module.by_callee
    pending = [root for root in module.roots if isinstance(root, Callee)] + verifier.called
    done: set[Callee] = set()
    for callee in pending:
        verifier.require(callee in verifier.globals, f"'{callee.name}' is called but not defined")
        if callee in functions and callee not in done:
            done.add(callee)
            pending += verifier.function(functions[callee])


class _Verifier:
    def __init__(self, globals_: set[Symbol], when: str) -> None:
        self.globals = globals_
        self.called: list[Callee] = []
        self._when = self._where = when
        self._visible: set[Variable] = set()
        self._needed: set[Symbol] = set()
        self._returns = VOID

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise MalformedError(f"{self._where}: {fault}")

    def initialiser(self, variable: Variable, value: Expr) -> None:
        self._expression(value)
        self.require(value.type is variable.type, f"'{variable.name}' is given {value.type}")

    def function(self, function: Function) -> list[Callee]:
        """Check a function, unless it has been checked before, and return what it calls."""
        callee, parameters = function.callee, function.parameters
        self._where = f"{self._when}, in '{callee.name}'"
        if _Verifier not in function.facts:
            self.called, self._needed, self._visible = [], set(), set()
            signature = tuple(p.type for p in parameters), tuple(p.storage for p in parameters)
            self.require(signature == (callee.types, callee.directions), "the signature differs")
            self._returns = callee.returns
            self._declare(parameters)
            self._block(function.body, frozenset())
            function.facts[_Verifier] = self.called, self._needed
        called, needed = function.facts[_Verifier]
        for symbol in needed - self.globals:
            self.require(False, f"'{symbol.name}' is not in scope")
        return list(called)

    def _declare(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            self.require(variable not in self._visible, f"'{variable.name}' is declared twice")
            self._visible.add(variable)

    def _block(self, block: Block, jumps: frozenset[str]) -> None:
        outer = set(self._visible)
        for statement in block:
            self._statement(statement, jumps)
        self._visible = outer

    def _statement(self, statement: Stmt, jumps: frozenset[str]) -> None:
        value = own_expression(statement)
        if isinstance(statement, tree.Loop):
            self._loop(statement)
            return
        if isinstance(statement, tree.Declare):
            if value:
                self.initialiser(statement.variable, value)
            self._declare([statement.variable])
            return
        if value:
            self._expression(value)
        match statement:
            case tree.Jump(keyword="return"):
                returned = value.type if value else VOID
                self.require(returned is self._returns, f"it returns {returned}")
            case tree.Jump(keyword="break" | "continue" as keyword):
                self.require(keyword in jumps, f"'{keyword}' has nothing to leave")
            case tree.If():
                self.require(statement.value.type is BOOL, "a condition is no bool")
            case tree.Switch():
                self.require(statement.value.type.is_integer, "a selector is no integer")
                self._block(sum(blocks(statement), ()), jumps | {"break"})  # cases share a scope
                return
        for inner in blocks(statement):
            self._block(inner, jumps)

    def _loop(self, loop: tree.Loop) -> None:
        outer = set(self._visible)
        for statement in loop.start:
            self._statement(statement, frozenset())
        if loop.value:
            self._expression(loop.value)
            self.require(loop.value.type is BOOL, "a condition is no bool")
        self._block(loop.body, frozenset({"break", "continue"}))
        self._block(loop.step, frozenset())
        self._visible = outer

    def _expression(self, node: Expr) -> None:
        bound = node.variables if isinstance(node, tree.Let) else ()
        for variable, value in zip(bound, node.operands, strict=False):
            self.initialiser(variable, value)
            self._declare([variable])
        for operand in node.operands[len(bound) :]:
            self._expression(operand)
        self._visible.difference_update(bound)
        if isinstance(node, tree.Name) and node.variable not in self._visible:
            self._needed.add(node.variable)
        if isinstance(node, tree.Call):
            self.called.append(node.callee)
        if not _is_well_typed(node):
            given = ", ".join(operand.type.name for operand in node.operands)
            self.require(False, f"{type(node).__name__} of ({given}) cannot be {node.type}")
        for place in written_places(node):
            root = nodes.root_variable(place)
            self.require(root and root.storage not in ("const", "uniform"), "it writes a constant")


def _is_well_typed(node: Expr) -> bool:
    type_, given = node.type, tuple(operand.type for operand in node.operands)
    match node:
        case tree.Literal():
            return type_.kind == "scalar"
        case tree.Name():
            return type_ is node.variable.type
        case tree.Unary() | tree.Increment():
            return given == (type_,)
        case tree.Assign(operator=""):
            return given == (type_, type_)
        case tree.Binary() | tree.Assign():
            is_alike = node.operator in nodes.SHIFTS or given[0].scalar == given[1].scalar
            return is_alike and type_ is nodes.binary_type(node.operator, *given)
        case tree.Conditional():
            return given == (BOOL, type_, type_)
        case tree.Construct():
            return given == type_.parts if type_.is_aggregate else _can_fill(type_, given)
        case tree.Index():
            return type_ is given[0].item and given[1].is_integer
        case tree.Swizzle():
            is_inside = max(node.components) < given[0].rows
            return is_inside and type_ is vector(given[0].scalar, len(node.components))
        case tree.Member():
            return type_ is given[0].fields[node.position].type
        case tree.Call():
            return (type_, given) == (node.callee.returns, node.callee.types)
        case tree.Builtin(
            name=builtins.FROM_HOST | builtins.TO_HOST | builtins.SINGLE | builtins.STEADY
        ):
            return given == (type_,)
        case tree.Builtin(name=builtins.ARRAY_LENGTH | builtins.UNIFORM_LOAD):
            return len(given) == 1
        case tree.Builtin():
            return any(
                (type_, given) == (c.returns, c.types) for c in builtins.overloads(node.name)
            )
    return type_ is given[-1]


def _can_fill(type_: Type, given: tuple[Type, ...]) -> bool:
    count = sum(each.size for each in given)
    is_resized = type_.kind == given[0].kind == "matrix"
    return all(each.scalar for each in given) and (count == 1 or count >= type_.size or is_resized)
