"""Compile the GLSL that we add to users' programs, from templates/support/."""

from collections.abc import Iterable, Mapping
from functools import cache

from shadergen.front import syntax
from shadergen.front.checker import Checker
from shadergen.front.lexer import Token, tokenize
from shadergen.front.log import Log
from shadergen.front.parser import parse
from shadergen.front.scopes import Meaning
from shadergen.ir import tree
from shadergen.ir.dependencies import symbol_of
from shadergen.ir.interface import SCENE_INPUTS
from shadergen.support.paths import TEMPLATES
from shadergen.support.spans import SourceFile, Span

SUPPORT = TEMPLATES / "support"


@cache
def parse_snippet(name: str, text: str | None = None) -> list[syntax.Declaration]:
    path = SUPPORT / name
    file = SourceFile(path, path.read_text(encoding="utf-8") if text is None else text)
    with (log := Log()).raising():
        unit = parse([*tokenize(file), Token("end", "", Span(file, 0, 0))], log)
    return [item for item in unit if not isinstance(item, syntax.Trivia)]


def check_snippet(
    unit: list[syntax.Declaration], names: Mapping[str, tree.Symbol]
) -> list[tree.Declaration]:
    """The snippet sees only `names`, so nothing that a user declared can change its meaning."""
    visible = {name: _meaning(symbol) for name, symbol in names.items()}
    with (log := Log()).raising():
        return Checker(visible, log, synthetic=True).check(unit)


def meanings(declarations: Iterable[tree.Declaration]) -> dict[str, Meaning]:
    return {symbol.name: _meaning(symbol) for symbol in filter(None, map(symbol_of, declarations))}


def _meaning(symbol: tree.Symbol) -> Meaning:
    return [symbol] if isinstance(symbol, tree.Callee) else symbol


@cache
def predeclared(*, has_scene: bool) -> list[tree.Declaration]:
    """Without `has_scene`, Inputs is left without the fields that few sources read."""
    unit = parse_snippet("predeclared.glsl")
    inputs = unit[0]
    assert isinstance(inputs, syntax.Variables)
    fields = [
        field
        for field in inputs.type.fields or ()
        if has_scene or field.declarators[0].name not in SCENE_INPUTS
    ]
    return check_snippet([inputs._replace(type=inputs.type._replace(fields=fields)), *unit[1:]], {})
