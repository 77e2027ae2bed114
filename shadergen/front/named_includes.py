"""Include a material under a name, so that a source can blend several.

    #include "stone" as rock    ->    rock(i), rock_seed, rock_displacement(i), ...

The preprocessor puts the file between the tokens `open` and `close`, and the checker gives it a
scope of its own. A library file is read once; another scope that includes it gets a `share` token.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from shadergen.front.lexer import Token, tokenize
from shadergen.support.errors import SourceError
from shadergen.support.paths import TEMPLATES
from shadergen.support.spans import SourceFile, Span

MIXING = TEMPLATES / "materials/mixing.glsl"
_SHARED_FOLDERS = frozenset(TEMPLATES / name for name in ("noise", "sky", "materials"))
_FUNCTION = (
    "Material {0}(Inputs i) {{ Material m = blankMaterial(); {0}_material(i, m); return m; }}"
)


def is_shared(path: Path) -> bool:
    """True for a library file, whose names and parameters all materials have in common."""
    return path.parent in _SHARED_FOLDERS


def split_name(tokens: list[Token]) -> tuple[list[Token], Token | None]:
    """Split what follows `#include` into the file and the name after `as`."""
    ends = (n for n, token in enumerate(tokens) if token.kind == "string" or token.text == ">")
    end = next(ends, len(tokens)) + 1
    if not tokens[end:] or tokens[end].text != "as":
        return tokens, None
    if [token.kind for token in tokens[end + 1 :]] != ["name"]:
        raise tokens[end].span.error("'as' takes one name, as in #include \"stone\" as rock")
    return tokens[:end], tokens[-1]


def calling_function(name: Token) -> list[Token]:
    """Define the function that has the material's name. Errors in it point at that name."""
    tokens = tokenize(SourceFile(MIXING, _FUNCTION.format(name.text)))
    return [token._replace(span=name.span) for token in tokens]


def clash_of_materials(
    tokens: Sequence[Token], includes: Mapping[SourceFile, Span]
) -> SourceError | None:
    """Make the error for a plain include that brings a second material() into the source."""
    depth, files = 0, []
    for n, token in enumerate(tokens):
        if token.kind == "module":
            word = token.text.split()[0]
            depth += (word in ("open", "enter")) - (word in ("close", "leave"))
        elif token.text == "material" and not depth and _defines_entry(tokens[n + 1 : n + 12]):
            files.append(token.span.file)
    included = [includes[file] for file in files if file in includes]
    if len(files) < 2 or not included:
        return None
    return included[-1].error(
        f"this makes a second material(); write #include {included[-1].text} as NAME, "
        "and call NAME(i) in your own"
    )


def _defines_entry(following: Sequence[Token]) -> bool:
    words = [token.text for token in following]
    return {"Inputs", "Material", "{"} <= set(words[: (*words, ";").index(";")])
