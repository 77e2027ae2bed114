"""Check declarations and statements, and build the typed tree."""

from collections.abc import Mapping

from shadergen import limits
from shadergen.front import nodes, syntax, tree, type_rules
from shadergen.front.constants import constant_value
from shadergen.front.expression_checker import ExpressionChecker
from shadergen.front.scopes import VERTEX_REFUSAL, Meaning, Scopes
from shadergen.front.tree import Block, Callee, Expr, Stmt, Variable
from shadergen.front.types import BOOL, NAMED, VOID, Field, Type, struct

_GLOBAL_STORAGE = {"uniform": "uniform", "in": "input", "varying": "input", "out": "output"}


def check(
    unit: list[syntax.Declaration], predeclared: Mapping[str, Meaning], *, synthetic: bool = False
) -> list[tree.Declaration]:
    checker = _Checker(Scopes(predeclared), synthetic)
    for declaration in unit:
        checker.declaration(declaration)
    return checker.declarations


class _Checker(ExpressionChecker):
    def __init__(self, scopes: Scopes, synthetic: bool) -> None:
        super().__init__(scopes)
        self._synthetic = synthetic
        self._defined: set[Callee] = set()
        self._returns = VOID
        self._enclosing: list[str] = []

    def declaration(self, node: syntax.Declaration) -> None:
        match node:
            case syntax.Trivia():
                self.declarations.append(tree.Comment(node.lines, span=node.span))
            case syntax.Function():
                self._function(node)
            case syntax.Variables():
                if "attribute" in node.qualifiers:
                    raise node.span.error(VERTEX_REFUSAL)
                storages = [s for word, s in _GLOBAL_STORAGE.items() if word in node.qualifiers]
                above = () if node.type.fields else node.above
                for item in self._variables(node, storages[0] if storages else "global"):
                    known = constant_value(item.value) if item.value else None
                    self.declarations.append(
                        tree.Global(item.variable, item.value, above, node.beside, known)
                    )
                    above = ()

    def _named_type(self, node: syntax.TypeName, above: tuple[str, ...] = ()) -> Type:
        if node.fields is None:
            meaning = self.scopes.find(node.name)
            if not isinstance(meaning, Type):
                raise self.scopes.undeclared("type", node.name, node.span)
            return meaning
        fields: dict[str, Field] = {}
        for group in node.fields:
            base = self._named_type(group.type)
            comment = group.beside or " ".join(line.strip() for line in group.above)
            for declarator in group.declarators:
                type_ = self._sized(base, group.type, declarator)
                if not type_.size or declarator.value:
                    fault = "have an initialiser" if declarator.value else f"be {type_}"
                    raise declarator.span.error(f"a field cannot {fault}")
                if declarator.name in fields:
                    raise declarator.span.error(f"there is already a field '{declarator.name}'")
                fields[declarator.name] = Field(declarator.name, type_, comment, declarator.span)
        result = struct(node.name or "Unnamed", tuple(fields.values()))
        if not 0 < result.size <= limits.ARRAY_COMPONENTS:
            raise node.span.error(f"a struct holds from 1 to {limits.ARRAY_COMPONENTS:,} numbers")
        if node.name:
            self.scopes.declare(node.name, result, node.span)
        self.declarations.append(tree.Struct(result, node.span, above))
        return result

    def _sized(
        self,
        base: Type,
        node: syntax.TypeName,
        declarator: syntax.Declarator | None = None,
        inferred: int | None = None,
    ) -> Type:
        span = (declarator or node).span
        for size in (*node.sizes, *(declarator.sizes if declarator else ())):
            length = self.constant_integer(size, "an array's size") if size else inferred
            if length is None:
                raise span.error("this array needs a size")
            base = self.array_of(base, length, span)
        return base

    def _variables(self, node: syntax.Variables, storage: str) -> list[tree.Declare]:
        base = self._named_type(node.type, node.above)
        declared = []
        for declarator in node.declarators:
            type_, value = self._initialised(base, node.type, declarator)
            name, span = declarator.name, declarator.span
            if type_ is VOID or (type_.kind == "sampler" and storage != "uniform"):
                raise span.error(f"'{name}' cannot be a {storage} variable of type {type_}")
            is_const = "const" in node.qualifiers
            if is_const and value is None:
                raise span.error(f"the constant '{name}' needs a value")
            constant = constant_value(value) if is_const and value else None
            variable = Variable(
                name,
                type_,
                storage if constant is None else "const",
                span,
                constant,
                read_only=is_const or storage in ("uniform", "input"),
                synthetic=self._synthetic and storage != "local",
            )
            self.scopes.declare(name, variable, span)
            declared.append(tree.Declare(variable, value))
        return declared

    def _initialised(
        self, base: Type, node: syntax.TypeName, declarator: syntax.Declarator
    ) -> tuple[Type, Expr | None]:
        if declarator.value is None:
            return self._sized(base, node, declarator), None
        if isinstance(declarator.value, syntax.Braces):
            type_ = self._sized(base, node, declarator, len(declarator.value.items))
            return type_, self._braces(type_, declarator.value)
        value = self.expression(declarator.value)
        type_ = self._sized(base, node, declarator, value.type.length or 1)
        return type_, type_rules.coerce(value, type_, f"the value of '{declarator.name}'")

    def _braces(self, type_: Type, node: syntax.Braces) -> Expr:
        parts = type_.parts
        if len(node.items) != len(parts):
            raise node.span.error(f"{type_} does not take a list of {len(node.items)} value(s)")
        values = [
            self._braces(part, item)
            if isinstance(item, syntax.Braces)
            else type_rules.coerce(self.expression(item), part, f"this part of {type_}")
            for part, item in zip(parts, node.items, strict=True)
        ]
        return type_rules.construct(type_, values, node.span)

    def _function(self, node: syntax.Function) -> None:
        returns = self._sized(self._named_type(node.returns), node.returns)
        if returns.kind == "sampler":
            raise node.span.error("a function cannot return a sampler")
        parameters = tuple(self._parameter(parameter) for parameter in node.parameters)
        callee = self._callee(node, returns, parameters)
        if node.body is None:
            return
        if callee in self._defined:
            passes = "; multi-pass Shadertoys are not supported" if node.name == "mainImage" else ""
            raise node.span.error(f"'{node.name}' is already defined{passes}")
        self._defined.add(callee)
        self._returns = returns
        with self.scopes.nested():
            for parameter, written in zip(parameters, node.parameters, strict=True):
                if written.declarators[0].name:
                    self.scopes.declare(parameter.name, parameter, parameter.span)
            body = self._block(node.body)
        self.declarations.append(tree.Function(callee, parameters, body, node.above))

    def _parameter(self, node: syntax.Variables) -> Variable:
        declarator = node.declarators[0]
        type_ = self._sized(self._named_type(node.type), node.type, declarator)
        direction = "out" if "out" in node.qualifiers else "in"
        if "inout" in node.qualifiers or {"in", "out"} <= node.qualifiers:
            direction = "inout"
        if type_ is VOID or (type_.kind == "sampler" and direction != "in"):
            raise declarator.span.error(f"an {direction} parameter cannot be {type_}")
        name, read_only = declarator.name or "unused", "const" in node.qualifiers
        return Variable(name, type_, direction, declarator.span, read_only=read_only)

    def _callee(
        self, node: syntax.Function, returns: Type, parameters: tuple[Variable, ...]
    ) -> Callee:
        types = tuple(parameter.type for parameter in parameters)
        directions = tuple(parameter.storage for parameter in parameters)
        overloads = self.scopes.globals.get(node.name)
        if not isinstance(overloads, list):
            overloads = []
            self.scopes.declare(node.name, overloads, node.span)
        for earlier in overloads:
            if earlier.types == types:
                if earlier.returns is not returns or earlier.directions != directions:
                    raise node.span.error(f"this does not match the earlier '{node.name}'")
                return earlier
        overloads.append(Callee(node.name, returns, types, directions, node.span, self._synthetic))
        return overloads[-1]

    def _block(self, node: syntax.Block) -> Block:
        with self.scopes.nested():
            return tuple([item for child in node.statements for item in self._statement(child)])

    def _statement(self, node: syntax.Stmt) -> list[Stmt]:
        match node:
            case syntax.Evaluate(expression=syntax.Name(text=text)) if text in NAMED:
                return []  # `float;` declares nothing
            case syntax.Evaluate():
                return list(_separate(self.expression(node.expression)))
            case syntax.Variables():
                if misplaced := node.qualifiers & _GLOBAL_STORAGE.keys():
                    raise node.span.error(f"a local variable cannot be '{min(misplaced)}'")
                return list(self._variables(node, "local"))
            case syntax.Trivia():
                return [tree.Comment(node.lines, node.trailing, node.span)]
            case syntax.Block():
                return [tree.Scope(self._block(node))]
            case syntax.If():
                arms = [(self.condition(test), self._block(body)) for test, body in node.arms]
                return list(
                    nodes.if_chain(arms, self._block(node.otherwise) if node.otherwise else ())
                )
            case syntax.Loop():
                return [self._loop(node)]
            case syntax.Switch():
                return [self._switch(node)]
            case syntax.Jump():
                return self._jump(node)
            case syntax.Label():
                raise node.span.error("a case label must stand directly inside a switch")

    def _loop(self, node: syntax.Loop) -> Stmt:
        with self.scopes.nested():
            start = tuple(self._statement(node.start)) if node.start else ()
            condition = None
            if isinstance(node.condition, syntax.Variables):
                # `while (bool more = f())` is `bool more; while (more = f())`.
                (declared,) = self._variables(node.condition, "local")
                start += (tree.Declare(declared.variable, None),)
                target = nodes.name(declared.variable, node.condition.span)
                if target.type is not BOOL or declared.value is None or declared.variable.read_only:
                    raise target.span.error("a condition may declare only a bool with a value")
                condition = nodes.assign(target, declared.value).value
            elif node.condition:
                condition = self.condition(node.condition)
            step = _separate(self.expression(node.step)) if node.step else ()
            self._enclosing.append("loop")
            body = self._block(node.body)
            self._enclosing.pop()
        return tree.Loop(node.keyword, start, condition, step, body)

    def _switch(self, node: syntax.Switch) -> Stmt:
        selector = self.expression(node.selector)
        if selector.type.kind != "scalar" or not selector.type.is_integer:
            raise selector.span.error(f"a switch needs int or uint, not {selector.type}")
        cases: list[tuple[list[int | None], list[Stmt]]] = []
        seen: set[int | None] = set()
        comments: list[Stmt] = []
        self._enclosing.append("switch")
        with self.scopes.nested():
            for child in node.body.statements:
                if isinstance(child, syntax.Label):
                    label = self._label(child, selector.type)
                    if label in seen:
                        raise child.span.error("this switch already has that label")
                    seen.add(label)
                    if not cases or not all(isinstance(s, tree.Comment) for s in cases[-1][1]):
                        cases.append(([], []))
                    cases[-1][0].append(label)
                    cases[-1][1].extend(comments)
                    comments = []
                elif isinstance(child, syntax.Trivia) and not (cases and child.trailing):
                    comments += self._statement(child)  # they describe whatever comes next
                elif cases:
                    cases[-1][1].extend([*comments, *self._statement(child)])
                    comments = []
                else:
                    raise child.span.error("expected 'case' or 'default' before this")
        self._enclosing.pop()
        return tree.Switch(selector, tuple(tree.Case(tuple(a), tuple(b)) for a, b in cases))

    def _label(self, node: syntax.Label, type_: Type) -> int | None:
        if node.value is None:
            return None
        return int(nodes.literal(type_, self.constant_integer(node.value, "a case label")).value)

    def _jump(self, node: syntax.Jump) -> list[Stmt]:
        if node.keyword == "break" and not self._enclosing:
            raise node.span.error("'break' is outside any loop or switch")
        if node.keyword == "continue" and "loop" not in self._enclosing:
            raise node.span.error("'continue' is outside any loop")
        if node.value is None:
            if node.keyword == "return" and self._returns is not VOID:
                raise node.span.error(f"this function must return {self._returns}")
            return [tree.Jump(node.keyword, None, node.span)]
        value = type_rules.coerce(self.expression(node.value), self._returns, "the returned value")
        if value.type is VOID:
            return [*_separate(value), tree.Jump("return", None, node.span)]
        return [tree.Jump("return", value, node.span)]


def _separate(expression: Expr) -> Block:
    """`a, b;` is `a; b;`."""
    if isinstance(expression, tree.Comma):
        return tuple(item for operand in expression.operands for item in _separate(operand))
    return (tree.Evaluate(expression),)
