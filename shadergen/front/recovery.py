"""Recover from a syntax error, by finding the end of the statement that has it."""

from shadergen.front.expression_parser import KEYWORDS
from shadergen.front.lexer import Token
from shadergen.front.syntax import Broken


def skip_statement(tokens: list[Token], start: int, fault: int) -> tuple[Broken, list[int], int]:
    """Return the statement, the positions of its bodies after the `fault`, and that of its end.

    It ends with the first `;` or body from the fault on, unless `else` or the like follows.
    """
    blocks: list[int] = []
    declared: list[str] = []
    mentioned: list[str] = []
    depth = parentheses = header_semicolons = 0
    is_body = False
    position = start
    while (token := tokens[position]).kind != "end":
        before = tokens[position - 1]
        if token.text == "}" and depth == 0 and position > start:
            break
        if token.text == "{" and depth == 0:
            is_body, header_semicolons = _opens_body(tokens, start, position), 0
            blocks += [position] * (is_body and position >= fault)
        depth += (token.text == "{") - (token.text == "}")
        position += 1
        if depth > 0:
            continue
        if token.kind == "name" and position > start + 1:
            is_type = before.kind == "name" and before.text not in KEYWORDS - {"struct"}
            declared += [token.text] * is_type
        mentioned += [token.text] * (token.kind == "name")
        parentheses += (token.text == "(") - (token.text == ")")
        if token.text == "for":
            header_semicolons = 2
        elif token.text == ";" and header_semicolons:
            header_semicolons -= 1
        elif token.text == ";" and parentheses > 0 and not tokens[position].starts_line:
            continue  # it stands where a comma should
        elif position > fault and (token.text == ";" or (token.text == "}" and is_body) or depth):
            following = tokens[position].text
            if following != "else" and (following, tokens[start].text) != ("while", "do"):
                break
    return Broken(tokens[start].span, declared, mentioned, []), blocks, position


def _opens_body(tokens: list[Token], start: int, position: int) -> bool:
    """True if this '{' opens statements, and not a struct, an interface block or an initialiser."""
    before = [token.text for token in tokens[max(start, position - 2) : position]]
    return not {"struct", "uniform", "buffer", "in", "out"} & set(before) and before[-1:] != ["="]
