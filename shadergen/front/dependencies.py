"""What each declaration needs, and an order in which everything comes after what it needs."""

from collections.abc import Iterable, Iterator

from shadergen.front import tree
from shadergen.front.traversal import declaration_expressions, statements
from shadergen.front.tree import Callee, Declaration, Symbol
from shadergen.front.types import Type


def symbol_of(declaration: Declaration) -> Symbol | None:
    match declaration:
        case tree.Function():
            return declaration.callee
        case tree.Struct():
            return declaration.type
        case tree.Comment():
            return None
    return declaration.variable


def needs(declaration: Declaration) -> list[Symbol]:
    """The variables, functions and structs that a declaration mentions, locals included."""
    symbols: list[Symbol] = []
    types: list[Type] = []
    match declaration:
        case tree.Struct():
            types += declaration.type.parts
        case tree.Global() | tree.Uniform():
            types.append(declaration.variable.type)
        case tree.Function(callee=callee):
            types += (callee.returns, *callee.types)
            body = statements(declaration.body)
            types += (s.variable.type for s in body if isinstance(s, tree.Declare))
    for expression in declaration_expressions(declaration):
        if isinstance(expression, tree.Name):
            symbols.append(expression.variable)
        elif isinstance(expression, tree.Call):
            symbols.append(expression.callee)
        elif isinstance(expression, tree.Construct):
            types.append(expression.type)
    structs = [type_.base for type_ in types if type_.base.kind == "struct"]
    return list(dict.fromkeys([*structs, *symbols]))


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
            following = next((s for s in path[current] if s not in done), None)
            if following is None:
                path.popitem()
                if current is not None:
                    done[current] = None
            elif following in path:
                assert current is not None
                raise self._recursion(current, following)
            else:
                path[following] = iter(self.of(following))
        return list(done)

    def _recursion(self, user: Symbol, used: Symbol) -> Exception:
        mention = next(
            expression
            for expression in declaration_expressions(self.declared[user])
            if used
            is getattr(expression, "callee" if isinstance(used, Callee) else "variable", None)
        )
        return mention.span.error(f"'{used.name}' ends up using itself; GLSL forbids recursion")
