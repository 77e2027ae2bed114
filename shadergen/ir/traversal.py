"""Walk and rebuild the tree. A rebuild returns the very same node where nothing changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import WRITES
from shadergen.ir.tree import Block, Declaration, Expr, Function, Module, Stmt, Variable

ExpressionRule = Callable[[Expr], Expr]
StatementRule = Callable[[Stmt], Sequence[Stmt]]
_Node = TypeVar("_Node")
_Expr = TypeVar("_Expr", bound=Expr)
_Stmt = TypeVar("_Stmt", bound=Stmt)
_SIMPLE = frozenset({tree.Comment, tree.Declare, tree.Evaluate, tree.Jump})
_STORES = (tree.Assign, tree.Increment, tree.Call, tree.Builtin)


def _keep(old: tuple[_Node, ...], new: Sequence[_Node]) -> tuple[_Node, ...]:
    return old if (changed := tuple(new)) == old else changed  # nodes compare by identity


def subexpressions(*roots: Expr) -> list[Expr]:
    """The roots and every expression inside them, parents before their operands."""
    found = list(roots)
    for expression in found:
        found += expression.operands
    return found


def variables_in(*roots: Expr) -> set[Variable]:
    return {e.variable for e in subexpressions(*roots) if isinstance(e, tree.Name)}


def own_expression(statement: Stmt) -> Expr | None:
    return None if isinstance(statement, (tree.Comment, tree.Scope)) else statement.value


def blocks(statement: Stmt) -> tuple[Block, ...]:
    if type(statement) in _SIMPLE:
        return ()
    match statement:
        case tree.If():
            return statement.body, statement.otherwise
        case tree.Loop():
            return statement.start, statement.body, statement.step
        case tree.Scope():
            return (statement.body,)
        case tree.Switch():
            return tuple(case.body for case in statement.cases)
    return ()


def statements(block: Iterable[Stmt]) -> Iterator[Stmt]:
    """Every statement of a block, at any depth, in source order."""
    pending = list(block)[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        for inner in reversed(blocks(statement)):
            pending += reversed(inner)


def jumps(block: Iterable[Stmt], *keywords: str) -> list[tree.Jump]:
    """The block's jumps with one of these keywords, at any depth."""
    return [s for s in statements(block) if isinstance(s, tree.Jump) and s.keyword in keywords]


def expressions(block: Iterable[Stmt]) -> list[Expr]:
    return subexpressions(*filter(None, map(own_expression, statements(block))))


def remembered(compute: Callable[[Function], _Node]) -> Callable[[Function], _Node]:
    """Cache a fact with each function. Most transforms leave most functions untouched."""

    def recall(function: Function) -> _Node:
        if compute not in function.facts:
            function.facts[compute] = compute(function)
        fact: _Node = function.facts[compute]
        return fact

    return recall


@remembered
def function_statements(function: Function) -> Sequence[Stmt]:
    return list(statements(function.body))


@remembered
def function_expressions(function: Function) -> Sequence[Expr]:
    return subexpressions(*filter(None, map(own_expression, function_statements(function))))


@remembered
def _by_class(function: Function) -> Mapping[type, list[Any]]:
    found = defaultdict(list)
    for node in (*function_statements(function), *function_expressions(function)):
        found[type(node)].append(node)
    return found


def find(function: Function, *classes: type[_Node]) -> list[_Node]:
    """Return the function's statements or expressions of these classes."""
    by_class = _by_class(function)
    found: list[_Node] = []
    for class_ in classes:
        found += by_class.get(class_, ())
    return found


@remembered
def function_writes(function: Function) -> frozenset[Variable]:
    return frozenset(written_variables(find(function, *_STORES)))


def declaration_expressions(declaration: Declaration) -> Sequence[Expr]:
    if isinstance(declaration, Function):
        return function_expressions(declaration)
    if isinstance(declaration, tree.Global) and declaration.value:
        return subexpressions(declaration.value)
    return []


def module_expressions(module: Module) -> Iterator[Expr]:
    for declaration in module.declarations:
        yield from declaration_expressions(declaration)


def find_everywhere(module: Module, *classes: type[_Node]) -> list[_Node]:
    values = subexpressions(*(item.value for item in module.globals if item.value))
    found = [node for function in module.functions for node in find(function, *classes)]
    return found + [node for node in values if isinstance(node, classes)]


def written_places(expression: Expr) -> Sequence[Expr]:
    """The operands that this one node stores to."""
    if isinstance(expression, (tree.Assign, tree.Increment)):
        return expression.operands[:1]
    if isinstance(expression, tree.Call):
        pairs = zip(expression.operands, expression.callee.directions, strict=True)
        return [operand for operand, direction in pairs if direction != "in"]
    if isinstance(expression, tree.Builtin) and expression.name in WRITES:
        return [expression.operands[position] for position in WRITES[expression.name]]
    return ()


def written_variables(nodes_: Iterable[Expr]) -> set[Variable]:
    roots = (nodes.root_variable(place) for node in nodes_ for place in written_places(node))
    return set(filter(None, roots))


def stored_whole(statement: Stmt) -> tuple[Variable | None, Expr | None]:
    """The variable that a declaration or a plain assignment sets, and the value that it gets."""
    match statement:
        case tree.Declare():
            return statement.variable, statement.value
        case tree.Evaluate(tree.Assign(operator="", operands=(tree.Name() as place, value))):
            return place.variable, value
    return None, None


def stored_value(statement: Stmt) -> tuple[Variable | None, Expr | None]:
    """Like `stored_whole`, but also for `x += y` and `x++`, which give `x + y` and `x + 1`."""
    store = statement.value if isinstance(statement, tree.Evaluate) else None
    if not (isinstance(store, (tree.Assign, tree.Increment)) and store.operator):
        return stored_whole(statement)
    return nodes.variable_of(store.operands[0]), nodes.updated(store)


def block_variables(block: Iterable[Stmt]) -> set[Variable]:
    return {node.variable for node in expressions(block) if isinstance(node, tree.Name)}


def block_writes(block: Iterable[Stmt]) -> set[Variable]:
    return written_variables(expressions(block))


def with_operands(expression: Expr, operands: Sequence[Expr]) -> Expr:
    kept = _keep(expression.operands, operands)
    return expression if kept is expression.operands else replace(expression, operands=kept)


def with_expression(statement: Stmt, change: ExpressionRule) -> Stmt:
    old = own_expression(statement)
    if old is None or (new := change(old)) is old:
        return statement
    assert not isinstance(statement, (tree.Comment, tree.Scope))
    return replace(statement, value=new)


def with_blocks(statement: Stmt, change: Callable[[Block], Sequence[Stmt]]) -> Stmt:
    old = blocks(statement)
    if not old:
        return statement
    new = _keep(old, [_keep(block, change(block)) for block in old])
    if new is old:
        return statement
    match statement:
        case tree.If():
            return replace(statement, body=new[0], otherwise=new[1])
        case tree.Loop():
            return replace(statement, start=new[0], body=new[1], step=new[2])
        case tree.Switch():
            pairs = zip(statement.cases, new, strict=True)
            return replace(statement, cases=tuple(c._replace(body=body) for c, body in pairs))
    return tree.Scope(new[0])


def rewrite(expression: Expr, rule: ExpressionRule) -> Expr:
    """Apply `rule` to every node, operands first."""
    if old := expression.operands:
        new = tuple([rewrite(operand, rule) for operand in old])
        if new != old:  # nodes compare by identity
            expression = replace(expression, operands=new)
    return rule(expression)


def rewrite_statements(block: Block, rule: StatementRule) -> Block:
    """Replace every statement with what `rule` returns, inner ones first.

    A statement that is removed takes its comments with it.
    """

    def visit(inner: Block) -> Block:
        result: list[Stmt] = []
        is_removed = False
        for old in inner:
            if is_removed and isinstance(old, tree.Comment) and old.trailing:
                continue
            new = rule(with_blocks(old, visit))
            is_removed = not new and not isinstance(old, tree.Comment)
            while is_removed and result and _describes_the_next(result[-1]):
                result.pop()
            result += new
        return _keep(inner, result)

    return visit(block)


def uncommented(block: Block) -> Block:
    return rewrite_statements(block, lambda s: () if isinstance(s, tree.Comment) else (s,))


def _describes_the_next(statement: Stmt) -> bool:
    return isinstance(statement, tree.Comment) and bool(statement.lines) and not statement.trailing


def map_block_expressions(block: Block, change: ExpressionRule) -> Block:
    """Apply `change` to the whole expression of each statement."""
    return rewrite_statements(block, lambda statement: (with_expression(statement, change),))


def rewrite_block(block: Block, rule: ExpressionRule) -> Block:
    return map_block_expressions(block, lambda expression: rewrite(expression, rule))


def map_declarations(module: Module, change: Callable[[Declaration], Declaration]) -> Module:
    declarations = _keep(module.declarations, list(map(change, module.declarations)))
    is_same = declarations is module.declarations
    return module if is_same else replace(module, declarations=declarations)


def expand_declarations(
    module: Module, change: Callable[[Declaration], Iterable[Declaration]]
) -> Module:
    """Replace each declaration with any number of them."""
    declarations = (new for old in module.declarations for new in change(old))
    return replace(module, declarations=tuple(declarations))


def map_roots(module: Module, replacements: Mapping[Any, tree.Symbol]) -> Module:
    return replace(module, roots=tuple(replacements.get(root, root) for root in module.roots))


def map_functions(module: Module, change: Callable[[Function], Function]) -> Module:
    return map_declarations(module, lambda d: change(d) if isinstance(d, Function) else d)


def with_body(function: Function, body: Block) -> Function:
    return function if body is function.body else replace(function, body=body)


def map_statements(
    module: Module, rule: Callable[[_Stmt], Sequence[Stmt]], *classes: type[_Stmt]
) -> Module:
    """Apply `rule` to the statements of these classes. It may be tried twice on one."""

    def guarded(statement: Stmt) -> Sequence[Stmt]:
        return rule(statement) if isinstance(statement, classes) else (statement,)

    def visit(function: Function) -> Function:
        if all(tuple(rule(each)) == (each,) for each in find(function, *classes)):
            return function
        return with_body(function, rewrite_statements(function.body, guarded))

    return map_functions(module, visit)


def map_whole_expressions(
    module: Module, change: ExpressionRule, concerns: Callable[[Function], bool]
) -> Module:
    """Apply `change` to initialisers, and to the statements of functions that it `concerns`."""

    def visit(declaration: Declaration) -> Declaration:
        if isinstance(declaration, Function) and concerns(declaration):
            return with_body(declaration, map_block_expressions(declaration.body, change))
        if isinstance(declaration, tree.Global) and declaration.value:
            value = change(declaration.value)
            return declaration if value is declaration.value else replace(declaration, value=value)
        return declaration

    return map_declarations(module, visit)


def rewrite_function(
    function: Function, rule: Callable[[_Expr], Expr], *classes: type[_Expr]
) -> Function:
    """Apply `rule` to the expressions of these classes. It may be tried twice on one."""
    if all(rule(node) is node for node in find(function, *classes)):
        return function
    return with_body(function, rewrite_block(function.body, _only(rule, classes)))


def map_expressions(module: Module, rule: Callable[[_Expr], Expr], *classes: type[_Expr]) -> Module:
    """Like `rewrite_function`, for every function and initialiser."""
    change = partial(rewrite, rule=_only(rule, classes))
    module = map_whole_expressions(module, change, lambda _: False)
    return map_functions(module, lambda function: rewrite_function(function, rule, *classes))


def _only(rule: Callable[[_Expr], Expr], classes: tuple[type[_Expr], ...]) -> ExpressionRule:
    return lambda node: rule(node) if isinstance(node, classes) else node


def substitution(replacements: Mapping[Variable, Expr]) -> ExpressionRule:
    """A rule that puts expressions in the place of variables."""
    return lambda e: replacements.get(e.variable, e) if isinstance(e, tree.Name) else e


def renaming(replacements: Mapping[Variable, Variable]) -> ExpressionRule:
    """A rule that puts other variables in the place of some. Errors still point at the names."""

    def rule(node: Expr) -> Expr:
        if isinstance(node, tree.Name) and node.variable in replacements:
            return nodes.name(replacements[node.variable], node.span)
        return node

    return rule


def clone(block: Block, given: Mapping[Variable, Expr] = {}, **changes: Any) -> Block:
    """Copy a block with variables of its own, so that it can stand beside the original.

    It reads `given` expressions in place of outer variables. `changes` apply to the new variables.
    """
    declared = [s.variable for s in statements(block) if isinstance(s, tree.Declare)]
    fresh = {variable: replace(variable, **changes) for variable in declared}
    rename, substitute = renaming(fresh), substitution(given)

    def copy(statement: Stmt) -> Block:
        statement = with_expression(
            statement, partial(rewrite, rule=lambda e: substitute(rename(e)))
        )
        if isinstance(statement, tree.Declare):
            return (tree.Declare(fresh[statement.variable], statement.value),)
        return (statement,)

    return rewrite_statements(block, copy)
