"""Check statements. A faulty one is logged and left out, and the next is checked all the same."""

from shadergen.front import syntax, type_rules
from shadergen.front.directives import STATEMENT, Directive
from shadergen.front.log import Log, ReportedError
from shadergen.front.scopes import Scopes
from shadergen.front.variable_checker import VariableChecker
from shadergen.ir import nodes, tree
from shadergen.ir.program import Checkpoint
from shadergen.ir.tree import Block, Expr, Stmt
from shadergen.ir.types import BOOL, INT, NAMED, VOID, Type


class StatementChecker(VariableChecker):
    def __init__(self, scopes: Scopes, log: Log, synthetic: bool) -> None:
        super().__init__(scopes, log, synthetic)
        # The current function's result type; None if its header is faulty.
        self._returns: Type | None = None
        self._enclosing: list[str] = []
        # The checkpoints, each with the number that its `@stage` gives it.
        self.checkpoints: list[tuple[float, Checkpoint]] = []
        self._marks_above: list[Directive] = []
        self._previous: list[Stmt] | None = None

    def _block(self, node: syntax.Block) -> Block:
        with self.scopes.nested():
            return self._body(node)

    def _body(self, node: syntax.Block) -> Block:
        """Check a block in the current scope: a function's or loop's body shares its header's."""
        self._previous = None
        block = tuple([item for child in node.statements for item in self._statement(child)])
        if self._marks_above:
            self._checkpoint(self._marks_above, None)
            self._marks_above = []
        return block

    def _statement(self, node: syntax.Stmt) -> list[Stmt]:
        if isinstance(node, syntax.Trivia):
            return self._comment(node)
        marks, self._marks_above = self._marks_above, []
        checked = []
        with self.log.attempt():
            checked = self._code(node)
        if marks and checked:
            self._checkpoint(marks, checked[0])
        self._previous = checked
        return checked

    def _comment(self, node: syntax.Trivia) -> list[Stmt]:
        lines, marks = self.directives.lines(node.lines, STATEMENT)
        if not node.trailing:
            self._marks_above += marks
        elif marks and self._previous != []:
            self._checkpoint(marks, self._previous[-1] if self._previous else None)
        return [tree.Comment(lines, node.trailing, node.span)] if lines or not node.lines else []

    def _checkpoint(self, marks: list[Directive], statement: Stmt | None) -> None:
        variable = None
        match statement:
            case tree.Declare():
                variable = statement.variable
            case tree.Evaluate(tree.Assign(operands=(place, _))):
                variable = nodes.root_variable(place)
        for _, (number, name), span in marks:
            if statement and variable and variable.type.kind in ("scalar", "vector"):
                self.checkpoints.append((number, Checkpoint(name, statement, variable)))
            else:
                message = "@stage marks a line that declares or assigns a number or a vector"
                self.log.error(span, message)

    def _code(self, node: syntax.Stmt) -> list[Stmt]:
        match node:
            case syntax.Evaluate(expression=syntax.Name(text=text)) if text in NAMED:
                return []  # `float;` declares nothing
            case syntax.Evaluate():
                return list(_separate(self.expression(node.expression)))
            case syntax.Variables():
                self._check_qualifiers(node, "local variable")
                return list(self._variables(node, "local"))
            case syntax.Block():
                return [tree.Scope(self._block(node))]
            case syntax.If():
                arms = [(self._test(test), self._block(body)) for test, body in node.arms]
                otherwise = self._block(node.otherwise) if node.otherwise else ()
                return list(nodes.if_chain(arms, otherwise))
            case syntax.Loop():
                return [self._loop(node)]
            case syntax.Switch():
                return [self._switch(node)]
            case syntax.Jump():
                return self._jump(node)
            case syntax.Broken():
                self._broken(node)
                return []
        if "broken" in self._enclosing:
            raise ReportedError
        raise node.span.error("a case label must stand directly inside a switch")

    def _broken(self, node: syntax.Broken) -> None:
        unknown = [name for name in node.mentioned if not self.scopes.is_declared(name)]
        for name in (*node.declared, *unknown):
            self.scopes.spoil(name)
        self._enclosing += ["loop", "broken"]
        for block in node.blocks:
            self._block(block)
        del self._enclosing[-2:]

    def _test(self, node: syntax.Expr) -> Expr:
        """Check a condition. A faulty one becomes `false`, so that its body is checked too."""
        with self.log.attempt():
            return type_rules.coerce(self.expression(node), BOOL, "a condition")
        return nodes.zero(BOOL)

    def _loop(self, node: syntax.Loop) -> Stmt:
        with self.scopes.nested():
            start = tuple(self._statement(node.start)) if node.start else ()
            condition = None
            if isinstance(node.condition, syntax.Variables):
                # `while (bool more = f())` is `bool more; while (more = f())`.
                for declared in self._variables(node.condition, "local"):
                    start += (tree.Declare(declared.variable, None),)
                    target = nodes.name(declared.variable, node.condition.span)
                    if target.type is BOOL and declared.value and not declared.variable.read_only:
                        condition = nodes.assign(target, declared.value).value
                    else:
                        message = "a condition may declare only a bool with a value"
                        self.log.error(target.span, message)
            elif node.condition:
                condition = self._test(node.condition)
            step = self._statement(syntax.Evaluate(node.span, node.step)) if node.step else []
            self._enclosing.append("loop")
            body = self._body(node.body)
            self._enclosing.pop()
        return tree.Loop(node.keyword, start, condition, tuple(step), body, node.span)

    def _selector(self, node: syntax.Expr) -> Expr:
        with self.log.attempt():
            selector = self.expression(node)
            if selector.type.kind == "scalar" and selector.type.is_integer:
                return selector
            raise selector.span.error(f"a switch needs int or uint, not {selector.type}")
        return nodes.zero(INT)

    def _switch(self, node: syntax.Switch) -> Stmt:
        selector = self._selector(node.selector)
        cases: list[tuple[list[int | None], list[Stmt]]] = []
        seen: set[int | None] = set()
        comments: list[Stmt] = []
        self._enclosing.append("switch")
        with self.scopes.nested():
            for child in node.body.statements:
                if isinstance(child, syntax.Label):
                    if not cases or not all(isinstance(s, tree.Comment) for s in cases[-1][1]):
                        cases.append(([], []))
                    with self.log.attempt():
                        label = child.value and self._label(child.value, selector.type)
                        cases[-1][0].append(label)
                        if label in seen:
                            raise child.span.error("this switch already has that label")
                        seen.add(label)
                    cases[-1][1].extend(comments)
                    comments = []
                elif isinstance(child, syntax.Trivia) and not (cases and child.trailing):
                    comments += self._statement(child)  # they describe whatever comes next
                else:
                    if not cases and not isinstance(child, syntax.Broken):
                        self.log.error(child.span, "expected 'case' or 'default' before this")
                    cases = cases or [([], [])]
                    cases[-1][1].extend([*comments, *self._statement(child)])
                    comments = []
        self._enclosing.pop()
        return tree.Switch(selector, tuple(tree.Case(tuple(a), tuple(b)) for a, b in cases))

    def _label(self, node: syntax.Expr, type_: Type) -> int:
        return int(nodes.literal(type_, self.constant_integer(node, "a case label")).value)

    def _jump(self, node: syntax.Jump) -> list[Stmt]:
        if node.keyword == "break" and not self._enclosing:
            raise node.span.error("'break' is outside any loop or switch")
        if node.keyword == "continue" and "loop" not in self._enclosing:
            raise node.span.error("'continue' is outside any loop")
        if node.value is None:
            if node.keyword == "return" and self._returns not in (VOID, None):
                raise node.span.error(f"this function must return {self._returns}")
            return [tree.Jump(node.keyword, None, node.span)]
        value = self.expression(node.value)
        value = type_rules.coerce(value, self._returns or value.type, "the returned value")
        if value.type is VOID:
            return [*_separate(value), tree.Jump("return", None, node.span)]
        return [tree.Jump("return", value, node.span)]


def _separate(expression: Expr) -> Block:
    """Split `a, b;` into `a; b;`."""
    if isinstance(expression, tree.Comma):
        return tuple(item for operand in expression.operands for item in _separate(operand))
    return (tree.Evaluate(expression),)
