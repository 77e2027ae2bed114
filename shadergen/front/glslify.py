"""Read `#pragma glslify:`, and make the tokens that give a module a scope of its own."""

import re
from typing import NamedTuple

from shadergen.front.lexer import Token
from shadergen.front.macros import take_arguments
from shadergen.support.spans import Span

_REQUIRE = re.compile(
    r"""(?:(\w+)\s*=\s*)?(require|import)\s*\(\s*(['"]?)([^'",()]+?)\3\s*(,.*)?\)\s*;?""", re.DOTALL
)
_EXPORT = re.compile(r"export\s*\(\s*(\w+)\s*\)\s*;?")
_USAGE = "write '#pragma glslify: NAME = require(PATH)' or '#pragma glslify: export(NAME)'"


class Export(NamedTuple):
    name: str
    span: Span


class Require(NamedTuple):
    # What the module's export is to be called; empty if its text is just included.
    name: str
    path: str
    span: Span
    # What the module's free names stand for: `require(./march, scene = mine, steps = 50)`.
    bindings: tuple[tuple[Token, tuple[Token, ...]], ...]


def read_pragma(tokens: list[Token]) -> Export | Require:
    """Parse the tokens after `#pragma`, the first of which is `glslify`."""
    span = tokens[0].span.through(tokens[-1].span)
    text = re.sub(r"^glslify\s*:\s*", "", span.text)
    if exported := _EXPORT.fullmatch(text):
        return Export(exported[1], span)
    if not (required := _REQUIRE.fullmatch(text)):
        raise span.error(_USAGE)
    opening = [token.text for token in tokens].index("(")
    arguments, _ = take_arguments(tokens[opening - 1], tokens[opening:][::-1])
    for argument in arguments[1:]:
        if len(argument) < 3 or argument[0].kind != "name" or argument[1].text != "=":
            raise span.error("after the path, require() takes NAME = VALUE")
    bindings = tuple((name, tuple(value)) for name, _, *value in arguments[1:])
    return Require(required[1] or "", required[4], span, bindings)


def edge(span: Span, *words: object) -> Token:
    """Make a token: `enter INNER=OUTER...`, `leave NUMBER EXPORT` or `name NUMBER ALIAS`."""
    return Token("module", " ".join(map(str, words)), span, True)
