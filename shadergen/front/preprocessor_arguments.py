"""Read the arguments of preprocessor directives: `#version`, `#extension`, `#if` and `#line`."""

from shadergen.front import syntax
from shadergen.front.expression_parser import ExpressionParser
from shadergen.front.lexer import Token, parse_number
from shadergen.front.macros import Macros
from shadergen.ir.arithmetic import BINARY
from shadergen.ir.types import FLOAT

_ES_VERSIONS = ("300", "310", "320")
_OLD_VERSIONS = ("100", "110", "120", "130", "140")
_PROFILED_VERSIONS = ("150", "330", "400", "410", "420", "430", "440", "450", "460")
_VERSIONS = {
    *((number, "es") for number in _ES_VERSIONS),
    *((number,) for number in (*_OLD_VERSIONS, *_PROFILED_VERSIONS)),
    *((number, profile) for number in _PROFILED_VERSIONS for profile in ("core", "compatibility")),
}
_BEHAVIOURS = ("require", "enable", "warn", "disable")
_VENDORS = """AMD AMDX ANDROID ANGLE APPLE ARB ARM ATI EXT GOOGLE HUAWEI IMG INTEL KHR MESA NV NVX
    OES OVR QCOM WEBGL""".split()


def read_version(directive: Token, rest: list[Token]) -> tuple[int, bool]:
    """Return the version's number, and whether it is a version of GLSL ES."""
    words = tuple(token.text for token in rest)
    if words not in _VERSIONS:
        message = "no such version; write '#version 300 es', '#version 450' or the like"
        raise directive.span.error(message)
    return int(words[0]), words[0] in ("100", *_ES_VERSIONS)


def read_extension(directive: Token, rest: list[Token]) -> str:
    words = [token.text for token in rest]
    if len(words) != 3 or rest[0].kind != "name" or words[1] != ":" or words[2] not in _BEHAVIOURS:
        raise directive.span.error(f"write #extension NAME : {' or '.join(_BEHAVIOURS)}")
    if words[0] == "all" and words[2] not in ("warn", "disable"):
        raise rest[2].span.error("'all' extensions can only be warned of or disabled")
    if words[2] == "require" and not words[0].startswith(tuple(f"GL_{v}_" for v in _VENDORS)):
        raise rest[0].span.error(f"there is no extension '{words[0]}'")
    return words[0]


def evaluate(directive: Token, tokens: list[Token], macros: Macros, most: int = 1) -> list[int]:
    """Return the values of the expressions on the line, of which there may be up to `most`."""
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
            results = {"+": operand, "-": -operand, "~": ~operand, "!": int(not operand)}
            return results[expression.operator]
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
    wrapped = (int(BINARY[operator](left, value)) + 2**63) % 2**64
    return wrapped - 2**63
