"""Compile the GLSL that we add to users' programs, from templates/support/."""

from collections.abc import Iterable, Mapping
from functools import cache

from shadergen.front import syntax
from shadergen.front.checker import Checker
from shadergen.front.lexer import tokenize
from shadergen.front.log import Log
from shadergen.front.parser import parse_whole
from shadergen.ir import tree
from shadergen.ir.dependencies import symbol_of
from shadergen.support.paths import TEMPLATES
from shadergen.support.spans import SourceFile

SUPPORT = TEMPLATES / "support"


@cache
def parse_snippet(name: str, text: str | None = None) -> list[syntax.Declaration]:
    path = SUPPORT / name
    file = SourceFile(path, path.read_text(encoding="utf-8") if text is None else text)
    return [item for item in parse_whole(tokenize(file)) if not isinstance(item, syntax.Trivia)]


def check_snippet(
    unit: list[syntax.Declaration], names: Mapping[str, tree.Symbol]
) -> list[tree.Declaration]:
    """Check a snippet that sees only `names`, so that a user's names cannot change its meaning."""
    with (log := Log()).raising():
        return Checker(names, log, synthetic=True).check(unit)


def symbols(declarations: Iterable[tree.Declaration]) -> dict[str, tree.Symbol]:
    return {symbol.name: symbol for symbol in filter(None, map(symbol_of, declarations))}


@cache
def predeclared(left_out: tuple[str, ...]) -> list[tree.Declaration]:
    """Return what every source can use, without these fields of Inputs."""
    unit = parse_snippet("predeclared.glsl")
    inputs = unit[0]
    assert isinstance(inputs, syntax.Variables)
    fields = [each for each in inputs.type.fields or () if each.declarators[0].name not in left_out]
    return check_snippet([inputs._replace(type=inputs.type._replace(fields=fields)), *unit[1:]], {})
