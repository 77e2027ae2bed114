"""Evaluate the integer expressions of `#if` and `#line`."""

from shadergen.front import syntax
from shadergen.front.expression_parser import ExpressionParser
from shadergen.front.lexer import Token
from shadergen.front.literals import parse_number
from shadergen.front.macros import Macros
from shadergen.ir.arithmetic import scalar_binary
from shadergen.ir.types import FLOAT


def evaluate(directive: Token, tokens: list[Token], macros: Macros, most: int = 1) -> list[int]:
    """From one to `most` expressions, side by side."""
    if not tokens:
        raise directive.span.error(f"#{directive.text} needs a number or an expression")
    expanded = _resolve_defined(macros.expand(_resolve_defined(tokens, macros)), macros)
    parser = ExpressionParser([*expanded, Token("end", "", tokens[-1].span.after())], macros.log)
    expressions = [parser.expression()]
    while parser.token.kind != "end" and len(expressions) < most:
        expressions.append(parser.expression())
    if parser.token.kind != "end":
        raise parser.expected(f"the end of #{directive.text}")
    return list(map(_value, expressions))


def _resolve_defined(tokens: list[Token], macros: Macros) -> list[Token]:
    resolved = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.text == "defined":
            operand = tokens[index : index + 3]
            parenthesised = [part.text for part in operand[::2]] == ["(", ")"]
            name = operand[parenthesised] if operand else None
            if name is None or name.kind != "name":
                raise token.span.error("'defined' needs a macro name")
            index += 3 if parenthesised else 1
            token = Token("number", str(int(name.text in macros)), token.span)
        resolved.append(token)
    return resolved


def _value(expression: syntax.Expr) -> int:
    match expression:
        case syntax.Number():
            number = parse_number(expression.text, expression.span)
            if number.type is not FLOAT:
                return int(number.value)
        case syntax.Name():
            return 0  # an undefined macro, as in desktop GLSL and C
        case syntax.Unary(operator="+" | "-" | "~" | "!"):
            operand = _value(expression.operand)
            return {"+": operand, "-": -operand, "~": ~operand, "!": int(not operand)}[
                expression.operator
            ]
        case syntax.Chain():
            total = _value(expression.first)
            for operator, right in expression.rest:
                total = _apply(operator, total, right)
            return total
    raise expression.span.error(
        "the preprocessor has only integers, and no '?:', ',' or assignment"
    )


def _apply(operator: str, left: int, right: syntax.Expr) -> int:
    if operator == "^^":
        raise right.span.error("the preprocessor has no '^^'; use '!='")
    if operator == "&&":
        return int(bool(left and _value(right)))
    if operator == "||":
        return int(bool(left or _value(right)))
    value = _value(right)
    if operator in "/%" and value == 0:
        raise right.span.error("division by zero in #if")
    wrapped = (int(scalar_binary(operator, left, value)) + 2**63) % 2**64
    return wrapped - 2**63
