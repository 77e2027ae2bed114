"""Find the uniforms of a Godot shader, and describe them as parameters.

Nothing here is an error. What cannot be understood is left out, and Godot will judge it.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from shadergen.front.checker import Checker
from shadergen.front.lexer import TRIVIA, Token, tokenize
from shadergen.front.log import Log
from shadergen.front.parser import parse_whole
from shadergen.ir import tree
from shadergen.ir.parameters import Parameter, Range, Sampling
from shadergen.ir.types import NAMED, VEC4, Type, Value
from shadergen.support.errors import SourceError
from shadergen.support.spans import NOWHERE, SourceFile, Span

_CONSTANTS = {"PI": math.pi, "TAU": math.tau, "E": math.e}
_PRECISIONS = ("lowp", "mediump", "highp")
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class GodotUniform(NamedTuple):
    parameter: Parameter
    # What holds its value: "material", "instance" or "global".
    scope: str
    hints: frozenset[str]
    span: Span


class Statement(NamedTuple):
    """A declaration outside any function, with the comment that describes it."""

    tokens: list[Token]
    label: str


def statements(tokens: Sequence[Token]) -> Iterator[Statement]:
    words: list[Token] = []
    depth, label = 0, ""
    for n, token in enumerate(tokens):
        if token.kind in TRIVIA:
            label = token.text if token.text.startswith("/**") and not words else label
            continue
        depth += _BRACKETS.get(token.text, 0)
        if depth == 0 and token.text == ";":
            beside = [
                t.text for t in tokens[n + 1 : n + 2] if t.kind == "comment" and not t.starts_line
            ]
            lines = (label or "".join(beside)).splitlines()
            yield Statement(words, " ".join(filter(None, (s.strip("/* \t") for s in lines))))
        elif depth or token.text != "}" or _is_variable(words):
            words.append(token)
            continue
        words, label = [], ""


def _is_variable(words: list[Token]) -> bool:
    return any(word.text in ("const", "uniform") for word in words[:2])


def find_uniforms(declarations: Sequence[Statement], *, has_mipmaps: bool) -> list[GodotUniform]:
    """`has_mipmaps` says whether a sampler without a filter hint reads them."""
    constants = _Constants()
    found: list[GodotUniform] = []
    for tokens, label in declarations:
        tokens = [token for token in tokens if token.text not in _PRECISIONS]
        match [token.text for token in tokens[:2]]:
            case ["const", _]:
                constants.declare(tokens)
            case ["uniform", _]:
                found += _uniforms(tokens[1:], "material", label, constants, has_mipmaps)
            case [("global" | "instance") as scope, "uniform"]:
                found += _uniforms(tokens[2:], scope, label, constants, has_mipmaps)
    return found


class _Constants:
    """Evaluates constant expressions, which Godot's language shares with GLSL."""

    def __init__(self) -> None:
        self._known: dict[str, tree.Variable] = {}
        for name, number in _CONSTANTS.items():
            self.declare(_tokens(f"const float {name} = {number!r}"))

    def declare(self, tokens: list[Token]) -> None:
        self._known |= {each.variable.name: each.variable for each in self._check(tokens)}

    def value(self, type_: Type, expression: list[Token]) -> Value | None:
        checked = self._check([*_tokens(f"const {type_} value_ ="), *expression])
        return checked[0].known if checked and expression else None

    def type(self, tokens: list[Token]) -> Type | None:
        checked = self._check([*tokens, *_tokens("value_")])
        return checked[0].variable.type if checked else None

    def _check(self, tokens: list[Token]) -> list[tree.Global]:
        with suppress(SourceError), (log := Log()).raising():
            checked = Checker(self._known, log).check(parse_whole([*tokens, *_tokens(";")]))
            return [item for item in checked if isinstance(item, tree.Global)]
        return []


def _tokens(text: str) -> list[Token]:
    return tokenize(SourceFile(NOWHERE.file.path, text))


def _split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """Split at each separator that no bracket encloses."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += _BRACKETS.get(token.text, 0)
        if depth == 0 and token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _uniforms(
    tokens: list[Token], scope: str, label: str, constants: _Constants, has_mipmaps: bool
) -> list[GodotUniform]:
    """Read `TYPE NAME [SIZE] : HINTS = DEFAULT`. An array of samplers gives one for each."""
    head, default, *_ = *_split(tokens, "="), []
    declared, hinted, *_ = *_split(head, ":"), []
    hints = {hint[0].text: _split(hint[2:-1], ",") for hint in _split(hinted, ",") if hint}
    if len(declared) < 2 or (base := NAMED.get(declared[0].text)) is None:
        return []
    is_size_first = declared[1].text == "["
    name = declared[-1 if is_size_first else 1]
    size = declared[1:-1] if is_size_first else declared[2:]
    type_ = constants.type([*_tokens("int" if base.shape else base.name), *size])
    # Godot has no textures of integers.
    if type_ is None or base.texel in ("int", "uint"):
        return []
    parameter = Parameter(name.text, base, (), label, color="source_color" in hints)
    if base.shape:
        filters = [hint for hint in hints if hint.startswith("filter_")]
        is_mipmapped = "mipmap" in filters[0] if filters else has_mipmaps
        parameter = replace(parameter, sampling=Sampling("mipmap" if is_mipmapped else "linear"))
    else:
        value = constants.value(type_, default) or _unset(type_, is_color=parameter.color)
        parameter = _with_range(replace(parameter, type=type_, default=value), hints, constants)
    numbers = range(type_.length if base.shape and size else 0)
    elements = [replace(parameter, name=f"{name.text}[{n}]") for n in numbers]
    return [GodotUniform(p, scope, frozenset(hints), name.span) for p in elements or [parameter]]


def _unset(type_: Type, *, is_color: bool) -> Value:
    """Return what Godot gives a uniform that has no default."""
    base = type_.base
    if base.kind == "matrix":
        return tuple(float(n % base.size % (base.rows + 1) == 0) for n in range(type_.size))
    zero = {"float": 0.0, "bool": False}.get(base.scalar, 0)
    return (0.0, 0.0, 0.0, 1.0) if is_color and type_ is VEC4 else (zero,) * type_.size


def _with_range(
    parameter: Parameter, hints: dict[str, list[list[Token]]], constants: _Constants
) -> Parameter:
    if choices := hints.get("hint_enum"):
        names = ", ".join(token.text[1:-1] for choice in choices for token in choice)
        return replace(parameter, label=f"{parameter.label} {names}".strip())
    bounds = [constants.value(NAMED["float"], each) for each in hints.get("hint_range", ())]
    numbers = [float(f"{bound[0]:.7g}") for bound in bounds if bound]
    is_whole = len(numbers) == len(bounds) in (2, 3)
    return replace(parameter, range=Range(*numbers)) if is_whole else parameter
