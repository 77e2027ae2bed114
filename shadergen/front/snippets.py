"""Compile the GLSL that we add to users' programs, from templates/support/."""

from collections.abc import Iterable, Mapping
from functools import cache

from shadergen.files import TEMPLATES
from shadergen.front import syntax, tree
from shadergen.front.checker import check
from shadergen.front.dependencies import symbol_of
from shadergen.front.lexer import Token, tokenize
from shadergen.front.parser import parse
from shadergen.front.scopes import Meaning
from shadergen.front.spans import SourceFile, Span

SUPPORT = TEMPLATES / "support"


@cache
def parse_snippet(name: str, text: str | None = None) -> list[syntax.Declaration]:
    path = SUPPORT / name
    file = SourceFile(path, path.read_text(encoding="utf-8") if text is None else text)
    unit = parse([*tokenize(file), Token("end", "", Span(file, 0, 0))])
    return [item for item in unit if not isinstance(item, syntax.Trivia)]


def check_snippet(
    unit: list[syntax.Declaration], names: Mapping[str, tree.Symbol]
) -> list[tree.Declaration]:
    """The snippet sees only `names`, so nothing that a user declared can change its meaning."""
    return check(unit, {name: _meaning(symbol) for name, symbol in names.items()}, synthetic=True)


def meanings(declarations: Iterable[tree.Declaration]) -> dict[str, Meaning]:
    return {symbol.name: _meaning(symbol) for symbol in filter(None, map(symbol_of, declarations))}


def _meaning(symbol: tree.Symbol) -> Meaning:
    return [symbol] if isinstance(symbol, tree.Callee) else symbol


@cache
def predeclared() -> list[tree.Declaration]:
    return check_snippet(parse_snippet("predeclared.glsl"), {})
