"""Parse expressions. This is also the cursor over the tokens, which the other parsers extend."""

from collections import deque
from collections.abc import Callable
from typing import TypeVar

from shadergen.front import syntax
from shadergen.front.lexer import TRIVIA, Token
from shadergen.front.log import Log, ReportedError
from shadergen.ir.nodes import PRECEDENCE
from shadergen.support import limits
from shadergen.support.errors import SourceError

_Item = TypeVar("_Item")
_ASSIGNMENTS = frozenset("= += -= *= /= %= <<= >>= &= ^= |=".split())
_PREFIXES = frozenset("+ - ! ~ ++ --".split())
KEYWORDS = frozenset(
    """break case const continue default discard do else for highp if in inout lowp mediump out
    precision return struct switch uniform while""".split()
)


class ExpressionParser:
    def __init__(self, tokens: list[Token], log: Log) -> None:
        self.log = log
        self.tokens: list[Token] = []
        # Unclaimed comments and blank lines, each with the position of the token after it.
        self.trivia: deque[tuple[int, Token]] = deque()
        for token in tokens:
            if token.kind in TRIVIA:
                self.trivia.append((len(self.tokens), token))
            elif token.kind in ("stray", "string") or len(token.text) > limits.TOKEN_LENGTH:
                # A run of them, such as a word in another script, is one mistake.
                if not self.tokens or self.tokens[-1].kind != "broken":
                    log.add(_stray(token))
                self.tokens.append(Token("broken", "", token.span))
            else:
                self.tokens.append(token)
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        if token.kind != "end":
            self.position += 1
            self.token = self.tokens[self.position]
        return token

    def seek(self, position: int) -> None:
        self.position, self.token = position, self.tokens[position]

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.advance()
        return True

    def expect(self, text: str) -> Token:
        if self.token.text != text:
            raise self.expected(f"'{text}'")
        return self.advance()

    def expected(self, what: str) -> SourceError:
        """Make the error for a missing token; if a line has just ended, it points there."""
        if self.token.kind == "broken":
            return ReportedError()
        found = "the end of the input" if self.token.kind == "end" else f"'{self.token.text}'"
        span = self.token.span
        if self.position:
            last = self.tokens[self.position - 1].span
            if last.file is not span.file or "\n" in span.file.text[last.end : span.start]:
                span = last.after()
        return span.error(f"expected {what} before {found}")

    def identifier(self) -> Token:
        if self.token.kind != "name" or self.token.text in KEYWORDS:
            raise self.expected("a name")
        return self.advance()

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            message = f"the code nests more than {limits.NESTING} deep"
            raise self.log.fatal(self.token.span.error(message))

    def separated(self, parse: Callable[[], _Item]) -> list[_Item]:
        """separated: item (',' item)*"""
        items = [parse()]
        while self.accept(","):
            items.append(parse())
        return items

    def listed(self, parse: Callable[[], _Item]) -> list[_Item]:
        """listed: 'void'? | separated, before a ')'"""
        if self.token.text == ")" or (self.peek(1).text == ")" and self.accept("void")):
            return []
        return self.separated(parse)

    def parenthesised(self) -> syntax.Expr:
        self.expect("(")
        inner = self.expression()
        self.expect(")")
        return inner

    def expression(self) -> syntax.Expr:
        """expression: assignment (',' assignment)*"""
        items = self.separated(self.assignment)
        if len(items) == 1:
            return items[0]
        return syntax.Comma(items[0].span.through(items[-1].span), items)

    def assignment(self) -> syntax.Expr:
        """assignment: binary ('?' expression ':' assignment | assignment-operator assignment)?"""
        self.descend()
        result = self._binary(1)
        if self.accept("?"):
            yes = self.expression()
            self.expect(":")
            no = self.assignment()
            result = syntax.Conditional(result.span.through(no.span), result, yes, no)
        elif self.token.text in _ASSIGNMENTS:
            operator = self.advance().text
            value = self.assignment()
            result = syntax.Assign(result.span.through(value.span), operator[:-1], result, value)
        self.depth -= 1
        return result

    def _binary(self, lowest: int) -> syntax.Expr:
        """binary: unary (binary-operator binary)*, by precedence climbing"""
        first = self._unary()
        rest = []
        while (level := PRECEDENCE.get(self.token.text, 0)) >= lowest:
            rest.append((self.advance().text, self._binary(level + 1)))
        return syntax.Chain(first.span.through(rest[-1][1].span), first, rest) if rest else first

    def _unary(self) -> syntax.Expr:
        """unary: prefix-operator unary | postfix"""
        if self.token.text not in _PREFIXES:
            return self._postfix()
        self.descend()
        operator = self.advance()
        operand = self._unary()
        self.depth -= 1
        return syntax.Unary(operator.span.through(operand.span), operator.text, operand)

    def _postfix(self) -> syntax.Expr:
        """postfix: primary ('(' listed ')' | '[' expression? ']' | '.' name | '++' | '--')*"""
        result = self._primary()
        depth = self.depth
        while self.token.text in ("(", "[", ".", "++", "--"):
            self.descend()
            opening = self.advance()
            if opening.text == "(":
                self.depth -= 1  # each argument counts the call itself
                arguments = self.listed(self.assignment)
                self.depth += 1
                result = syntax.Call(result.span.through(self.expect(")").span), result, arguments)
            elif opening.text == "[":
                subscript = None if self.token.text == "]" else self.expression()
                result = syntax.Index(result.span.through(self.expect("]").span), result, subscript)
            elif opening.text == ".":
                name = self.identifier()
                result = syntax.Member(result.span.through(name.span), result, name)
            else:
                result = syntax.Unary(result.span.through(opening.span), opening.text, result, True)
        self.depth = depth
        return result

    def _primary(self) -> syntax.Expr:
        """primary: name | number | '(' expression ')'"""
        token = self.token
        if token.kind == "name" and token.text not in KEYWORDS:
            return syntax.Name(self.advance().span, token.text)
        if token.kind == "number":
            return syntax.Number(self.advance().span, token.text, token.alias)
        if token.text != "(":
            raise self.expected("an expression")
        return self.parenthesised()


def _stray(token: Token) -> SourceError:
    if len(token.text) > limits.TOKEN_LENGTH:
        return token.span.error(f"this is longer than {limits.TOKEN_LENGTH} characters")
    if token.kind == "string":
        return token.span.error("GLSL has no strings")
    if token.text == "\0":
        raise token.span.error("this is not UTF-8 text; save the file as UTF-8")
    return token.span.error(f"unexpected character {token.text!r}")
