"""What each declaration needs, and an order in which everything comes after what it needs."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import declaration_expressions, find, remembered
from shadergen.ir.tree import Declaration, Module, Symbol
from shadergen.ir.types import Type


def symbol_of(declaration: Declaration) -> Symbol | None:
    if isinstance(declaration, tree.Function):
        return declaration.callee
    if isinstance(declaration, tree.Struct):
        return declaration.type
    return None if isinstance(declaration, tree.Comment) else declaration.variable


def needs(declaration: Declaration) -> list[Symbol]:
    """The variables, functions and structs that a declaration mentions, locals included."""
    if isinstance(declaration, tree.Function):
        return _function_needs(declaration)
    if isinstance(declaration, tree.Comment):
        return []
    if isinstance(declaration, tree.Struct):
        return _mentioned(declaration.type.parts, ())
    return _mentioned([declaration.variable.type], declaration_expressions(declaration))


@remembered
def _function_needs(function: tree.Function) -> list[Symbol]:
    declared = (statement.variable.type for statement in find(function, tree.Declare))
    types = (function.callee.returns, *function.callee.types, *declared)
    return _mentioned(types, find(function, tree.Name, tree.Call, tree.Construct))


def _mentioned(declared: Iterable[Type], expressions: Iterable[tree.Expr]) -> list[Symbol]:
    symbols: list[Symbol] = []
    types = list(declared)
    for expression in expressions:
        if isinstance(expression, tree.Name):
            symbols.append(expression.variable)
        elif isinstance(expression, tree.Call):
            symbols.append(expression.callee)
        elif isinstance(expression, tree.Construct):
            types.append(expression.type)
    structs = [type_.base for type_ in dict.fromkeys(types) if type_.base.kind == "struct"]
    return list(dict.fromkeys([*structs, *symbols]))


def used_symbols(module: Module, roots: Iterable[Symbol]) -> set[Symbol]:
    """The roots, and all that they need."""
    return set(Dependencies(module.declarations).closure(roots))


class Dependencies:
    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self.declared = {s: d for d in declarations if (s := symbol_of(d)) is not None}
        self._needs: dict[Symbol, list[Symbol]] = {}

    def of(self, symbol: Symbol) -> list[Symbol]:
        if symbol not in self._needs:
            mentioned = needs(self.declared[symbol])
            self._needs[symbol] = [other for other in mentioned if other in self.declared]
        return self._needs[symbol]

    def closure(self, roots: Iterable[Symbol]) -> list[Symbol]:
        """The roots in their order, each preceded by what it needs. Refuses recursion."""
        done: dict[Symbol, None] = {}
        # An explicit stack, since a long chain of calls would overflow Python's.
        path: dict[Symbol | None, Iterator[Symbol]] = {None: iter(roots)}
        while path:
            current = next(reversed(path))
            following = next(filterfalse(done.__contains__, path[current]), None)
            if following is None:
                path.popitem()
                if current is not None:
                    done[current] = None
            elif not self.of(following):
                done[following] = None
            elif following in path:
                assert current is not None
                raise self._recursion(current, following)
            else:
                path[following] = iter(self.of(following))
        return list(done)

    def _recursion(self, user: Symbol, used: Symbol) -> Exception:
        every = declaration_expressions(self.declared[user])
        mention = next(node for node in every if nodes.detail(node) is used)
        return mention.span.error(f"'{used.name}' ends up using itself; GLSL forbids recursion")
