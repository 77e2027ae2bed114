"""Resolve the names in expressions and give every node its type."""

import math
from collections.abc import Sequence
from dataclasses import replace

from shadergen.front import mentions, syntax, type_rules
from shadergen.front.lexer import parse_number
from shadergen.front.log import Log, ReportedError
from shadergen.front.scopes import Scopes
from shadergen.ir import builtins, nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.interface import INPUTS
from shadergen.ir.traversal import rewrite
from shadergen.ir.tree import Callee, Expr, Variable
from shadergen.ir.types import BOOL, INT, VOID, Type, array, is_open_ended, vector
from shadergen.support import limits
from shadergen.support.errors import SourceError, suggestion
from shadergen.support.spans import Span
from shadergen.support.stages import COMPUTE, Stage

# A longer chain of operators is cut into pieces, or it would overflow the stacks of the
# compilers downstream, and our own.
_LONGEST_CHAIN = 48
_MOST_SAMPLERS = 32


class ExpressionChecker:
    def __init__(self, scopes: Scopes, log: Log) -> None:
        self.log = log
        self.scopes = scopes
        self.declarations: list[tree.Declaration] = []
        self._aliases: dict[tuple[str, str], Variable] = {}
        # The stage that the source is written for, if it is a kernel or a part of a program.
        self.stage: Stage | None = None
        # The samplers and images that are elements or fields, by the whole and its subscript.
        self._opaque_parts: dict[tuple[Variable, str], Variable] = {}
        self._is_in_buffer = False

    def expression(self, node: syntax.Expr) -> Expr:
        match node:
            case syntax.Name() | syntax.Member() | syntax.Index():
                return _require_whole(self._part(node))
            case syntax.Number():
                return self._number(node)
            case syntax.Chain():
                return self._chain(node)
            case syntax.Call():
                return self._call(node)
            case syntax.Assign():
                return self._assign(node)
            case syntax.Unary():
                return self._unary(node)
            case syntax.Conditional():
                return self._conditional(node)
            case syntax.Comma():
                items = tuple(self.operands(*node.items))
                return tree.Comma(items[-1].type, node.span, items)
            case syntax.Braces():
                raise node.span.error("a list in braces needs a type; use a constructor")

    def operands(self, *written: syntax.Expr) -> list[Expr]:
        """Check every operand, even if an earlier one has an error."""
        checked = []
        for node in written:
            try:
                checked.append(self.expression(node))
            except SourceError as error:
                self.log.add(error)
        if len(checked) < len(written):
            raise ReportedError
        return checked

    def constant_integer(self, node: syntax.Expr, purpose: str) -> int:
        expression = self.expression(node)
        value = constant_value(expression)
        if value is None or expression.type.kind != "scalar" or not expression.type.is_integer:
            raise node.span.error(f"{purpose} must be a constant integer")
        return int(value[0])

    def array_of(self, element: Type, length: int, span: Span) -> Type:
        if element.kind == "array" and self.stage is not COMPUTE:
            raise span.error("only kernels have arrays of arrays; wrap the inner one in a struct")
        if not (element.size or element.shape):
            raise span.error(f"arrays of {element} are not supported")
        if length < 1:
            raise span.error("an array needs at least one element")
        most = limits.BUFFER_BYTES // 4 if self._is_in_buffer else limits.ARRAY_COMPONENTS
        most = _MOST_SAMPLERS if element.shape else most
        if length * max(element.size, 1) > most:
            raise span.error(
                f"an array may hold {most:,} {element.kind if element.shape else 'number'}s at most"
            )
        return array(element, length)

    def arrays_of(
        self, base: Type, sizes: Sequence[syntax.Expr | None], inferred: Sequence[int], span: Span
    ) -> Type:
        """Apply the sizes, the outermost first. An empty one takes that of `inferred`."""
        for depth, size in reversed(list(enumerate(sizes))):
            if not size and depth >= len(inferred):
                raise span.error("this array needs a size")
            length = self.constant_integer(size, "an array's size") if size else inferred[depth]
            is_open = self._is_in_buffer and not (size or depth) and base.size
            base = array(base, 0) if is_open else self.array_of(base, length, span)
        return base

    def _part(self, node: syntax.Expr) -> Expr:
        """Check what a part is taken of. It may be something that cannot be used as a whole."""
        match node:
            case syntax.Name():
                return self._name(node)
            case syntax.Member():
                return self._member(node)
            case syntax.Index():
                return self._index(node)
        return self.expression(node)

    def _opaque_part(self, whole: Expr, subscript: str, span: Span) -> Expr | None:
        variable = nodes.variable_of(whole)
        part = variable and self._opaque_parts.get((variable, subscript))
        return nodes.name(part, span) if part else None

    def _name(self, node: syntax.Name) -> Expr:
        if node.text in ("true", "false"):
            return nodes.literal(BOOL, node.text == "true", node.span)
        meaning = self.scopes.find(node.text)
        if isinstance(meaning, Variable):
            mentions.note(node.span, meaning)
            return nodes.name(meaning, node.span)
        if isinstance(meaning, tree.Member):
            mentions.note(node.span, meaning.operands[0].type.fields[meaning.position])
        if isinstance(meaning, Expr):
            return rewrite(meaning, lambda part: replace(part, span=node.span))
        if meaning is None:
            raise self.scopes.undeclared("variable", node.text, node.span)
        what = "type" if isinstance(meaning, Type) else "function"
        raise node.span.error(f"'{node.text}' is a {what}, not a value")

    def _number(self, node: syntax.Number) -> Expr:
        number = parse_number(node.text, node.span)
        if not node.alias:
            return number
        # `#define STEPS 96` becomes a constant, so that its name reaches the output.
        key = (node.alias, node.text)
        if key not in self._aliases:
            span = node.span.definition or node.span
            variable = Variable(node.alias, number.type, "const", span, (number.value,), True)
            self._aliases[key] = variable
            self.declarations.append(tree.Global(variable, number, known=variable.constant))
        return nodes.name(self._aliases[key], node.span)

    def _chain(self, node: syntax.Chain) -> Expr:
        result, *rights = self.operands(node.first, *[right for _, right in node.rest])
        variables, values = [], []
        for count, ((operator, _), right) in enumerate(zip(node.rest, rights, strict=True), 1):
            if count % _LONGEST_CHAIN == 0:
                variables.append(nodes.temporary("partial", result.type))
                values.append(result)
                result = nodes.name(variables[-1], result.span)
            result = type_rules.binary(operator, result, right)
        if values:
            return tree.Let(result.type, node.span, (*values, result), tuple(variables))
        return result

    def _unary(self, node: syntax.Unary) -> Expr:
        operand = self.expression(node.operand)
        result = type_rules.unary(node.operator, operand, node.span)
        if node.operator not in ("++", "--"):
            return result
        type_rules.require_writable(operand)
        return tree.Increment(operand.type, node.span, (operand,), node.operator[0], node.postfix)

    def _assign(self, node: syntax.Assign) -> Expr:
        target, value = self.operands(node.target, node.value)
        type_rules.require_writable(target)
        if node.operator:
            combined = type_rules.binary(node.operator, target, value)
            if combined.type is not target.type:
                raise node.span.error(
                    f"'{node.operator}=' gives {combined.type}, which does not fit {target.type}"
                )
            value = combined.operands[1]
        else:
            value = type_rules.coerce(value, target.type, "the assigned value")
        return tree.Assign(target.type, node.span, (target, value), node.operator)

    def _conditional(self, node: syntax.Conditional) -> Expr:
        condition, yes, no = self.operands(node.condition, node.yes, node.no)
        condition = type_rules.coerce(condition, BOOL, "a condition")
        yes, no = type_rules.balance(yes, no)
        if yes.type is not no.type or yes.type.shape:
            raise node.span.error(f"'?:' cannot choose between {yes.type} and {no.type}")
        return tree.Conditional(yes.type, node.span, (condition, yes, no))

    def _member(self, node: syntax.Member) -> Expr:
        base, (_, name, span, *_) = self._part(node.base), node.name
        if sampler := self._opaque_part(base, f".{name}", node.span):
            return sampler
        if base.type.kind == "struct":
            names = [field.name for field in base.type.fields]
            if name not in names:
                # Inputs has some fields only if the source names them.
                names += INPUTS if base.type.name == "Inputs" and name not in INPUTS else ()
                raise span.error(f"{base.type} has no field '{name}'{suggestion(name, names)}")
            mentions.note(span, base.type.fields[names.index(name)])
            return replace(nodes.part(base, names.index(name)), span=node.span)
        if base.type.kind in ("scalar", "vector") and len(name) <= 4:
            for alphabet in ("xyzw", "rgba", "stpq"):
                if set(name) <= set(alphabet[: base.type.rows]):
                    components = [alphabet.index(letter) for letter in name]
                    return replace(nodes.swizzle(base, components, alphabet), span=node.span)
        raise span.error(f"{base.type} has no component '{name}'")

    def _index(self, node: syntax.Index) -> Expr:
        base = self._part(node.base)
        if base.type.item is None:
            raise node.span.error(f"{base.type} cannot be indexed")
        if node.subscript is None:
            raise node.span.error("expected an index between '[' and ']'")
        subscript = self.expression(node.subscript)
        if subscript.type.kind != "scalar" or not subscript.type.is_integer:
            raise subscript.span.error(f"an index must be int or uint, not {subscript.type}")
        known = constant_value(subscript)
        if known and not 0 <= known[0] < (base.type.length or math.inf):
            raise subscript.span.error(f"index {known[0]} is outside {base.type}")
        if base.type.element.shape:
            if not (known and (part := self._opaque_part(base, f"[{known[0]}]", node.span))):
                raise subscript.span.error(
                    f"an array of {base.type.element} takes a constant index"
                )
            return part
        if isinstance(base, tree.Swizzle):
            # `v.zyx[i]` is `v[ivec3(2, 1, 0)[i]]`, which every target can also write to.
            order = nodes.from_value(vector("int", base.type.rows), base.components)
            base, subscript = base.operands[0], nodes.index(order, subscript)
        return tree.Index(base.type.element, node.span, (base, subscript))

    def _call(self, node: syntax.Call) -> Expr:
        callee = node.callee
        if isinstance(callee, syntax.Member) and callee.name.text == "length":
            return self._length(node, self._part(callee.base))
        name, sizes = callee, []
        while isinstance(name, syntax.Index):
            sizes.append(name.subscript)
            name = name.base
        if not isinstance(name, syntax.Name):
            raise callee.span.error("only functions and types can be called")
        if not self.scopes.is_declared(name.text):
            what = "function" if name is callee else "type"
            self.log.add(self.scopes.undeclared(what, name.text, name.span))
        arguments = self.operands(*node.arguments)
        meaning = self.scopes.find(name.text)
        if isinstance(meaning, Type):
            mentions.note(name.span, meaning)
            if not arguments:
                raise node.span.error(f"{meaning} needs at least one value")
            given = [len(arguments), *lengths_of(arguments[0].type)]
            meaning = self.arrays_of(meaning, sizes[::-1], given, callee.span)
            return type_rules.construct(meaning, arguments, node.span)
        if isinstance(callee, syntax.Index):
            raise self.scopes.undeclared("type", name.text, name.span)
        own = meaning if isinstance(meaning, list) else []
        if own or name.text in builtins.NAMES:
            call = self._overload(name.text, own, arguments, node.span)
            if isinstance(call, tree.Call):
                mentions.note(name.span, call.callee)
            return call
        if isinstance(meaning, Variable | Expr):
            raise name.span.error(f"'{name.text}' is a variable here, not a function")
        raise self.scopes.undeclared("function", name.text, name.span)

    def _overload(self, name: str, own: list[Callee], arguments: list[Expr], span: Span) -> Expr:
        """Call the best of the source's `own` functions of this name and the built-in ones."""
        candidates, given = [*own, *builtins.overloads(name)], tuple(a.type for a in arguments)
        if self.log.lacks_text and own and all(each.types != given for each in candidates):
            raise ReportedError  # the missing text may have had that overload
        callee = type_rules.choose_overload(name, candidates, given, span)
        operands = []
        for argument, type_, way in zip(arguments, callee.types, callee.directions, strict=True):
            if way != "in":
                type_rules.require_writable(argument)
            operands.append(type_rules.coerce(argument, type_, "the argument"))
        if callee in own:
            return tree.Call(callee.returns, span, tuple(operands), callee)
        return tree.Builtin(callee.returns, span, tuple(operands), callee.name)

    def _length(self, node: syntax.Call, base: Expr) -> Expr:
        if is_open_ended(base.type) and base.type.item and not node.arguments:
            return tree.Builtin(INT, node.span, (base,), builtins.ARRAY_LENGTH)
        if node.arguments or base.type is VOID or not base.type.length:
            raise node.span.error(f"{base.type} has no such length() method")
        length = nodes.literal(INT, base.type.length, node.span)
        if not nodes.may_write(base):
            return length
        return tree.Comma(INT, node.span, (base, length))


def lengths_of(type_: Type) -> list[int]:
    """Return the sizes of an array of arrays, the outermost first."""
    return [type_.length, *lengths_of(type_.element)] if type_.kind == "array" else []


def _require_whole(value: Expr) -> Expr:
    if is_open_ended(value.type) or (value.type.item and value.type.base.shape):
        raise value.span.error(f"{value.type} cannot be used as a whole; take a part of it")
    return value
