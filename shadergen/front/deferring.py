"""Read only as much of the noise library as a source uses.

The library has hundreds of functions, and a source uses a few dozen. So each function is deferred:
the preprocessor and the parser see one token for it, the checker gets its header if the source can
reach its name, and its body only once a call has resolved to that overload.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from shadergen.front import syntax
from shadergen.front.lexer import Token, tokenize
from shadergen.front.parser import parse_whole
from shadergen.front.search import is_noise_library
from shadergen.support.spans import SourceFile, Span

# A function and its comment, between blank lines. One with a directive in its body does not match,
# and is read like any other code.
_FUNCTION = re.compile(
    r"(?<=\n\n)((?://.*\n)*)\w+ (\w+)\([^;{}#]*\) (\{)\n(?:(?:[^}\n#@][^\n#@]*)?\n)*\}(?=\n)"
)
# Of a comment, only the function that a directive names counts as a word.
_WORD = re.compile(r"// @\w+ |//.*|([A-Za-z_]\w*)")


class Outline(NamedTuple):
    """What is known of a deferred function without parsing it."""

    # Its name, and that of the gradient that it may declare.
    names: tuple[str, ...]
    words: frozenset[str]
    body_start: int


@lru_cache(maxsize=64)
def library_tokens(file: SourceFile, defers: bool) -> list[Token]:
    """Tokenize a file of the library. If it `defers`, each function is one token."""
    tokens, end = [], 0
    for match in _FUNCTION.finditer(file.text) if defers else ():
        span = Span(file, *match.span())
        tokens += tokenize(file, end, span.start)
        tokens += Token("blank", "", span, True), Token("deferred", "", span, True)
        end = span.end
    return tokens + tokenize(file, end)


@lru_cache(maxsize=2048)
def outline(span: Span) -> Outline:
    match = _FUNCTION.match(span.file.text, span.start)
    assert match
    names = (match[2], f"{match[2]}Grad") if "@gradient\n" in match[1] else (match[2],)
    return Outline(names, frozenset(_WORD.findall(match[0])), match.start(3))


def with_reachable_headers(
    unit: list[syntax.Declaration], names: Iterable[str]
) -> Iterator[syntax.Declaration]:
    """Give the deferred functions that `names` can reach their headers, and drop the others."""
    pending, mentions = list(names), defaultdict(list)
    # A comment that stands alone goes with the next declaration, so one that may follow it stays.
    pinned = set()
    for before, item in zip([None, *unit], unit, strict=False):
        if isinstance(item, Token):
            pending += re.findall(r"\w+", item.text)
        elif isinstance(item, syntax.Deferred):
            known, inside = outline(item.span), before and is_noise_library(before.span.file.path)
            if not inside or isinstance(before, syntax.Trivia):
                pinned.add(item)
                pending += known.words
            for name in known.names:
                mentions[name].append(known.words)
    for name in pending:
        pending += set().union(*mentions.pop(name)) if name in mentions else ()
    reached = set(pending)
    for item in unit:
        if not isinstance(item, syntax.Deferred):
            yield item
        elif item in pinned:
            yield parse_function(item.span)
        elif outline(item.span).names[0] in reached:
            yield parse_function(item.span, outline(item.span).body_start)


@lru_cache(maxsize=2048)
def parse_function(span: Span, header_end: int | None = None) -> syntax.Function:
    """Parse a deferred function. With `header_end`, its body stays deferred."""
    tokens = tokenize(span.file, span.start, header_end or span.end)
    (function,) = parse_whole([*tokens, Token("symbol", ";", span)])
    assert isinstance(function, syntax.Function)
    return function._replace(body=function.body or syntax.Deferred(span))
