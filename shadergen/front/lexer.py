"""Split text into tokens. Comments and blank lines are tokens too, since they reach the output."""

import re
from bisect import bisect_right
from typing import NamedTuple

from shadergen.support import limits
from shadergen.support.spans import SourceFile, Span


class Token(NamedTuple):
    kind: str  # name, number, string, symbol, comment, blank, stray, broken, module or end
    text: str
    span: Span
    starts_line: bool = False
    # The macros that produced this token, and so may not expand it again.
    expanded_by: frozenset[str] = frozenset()
    # The macro of which this number is the whole body, as in `#define STEPS 96`.
    alias: str = ""
    # In a macro's expansion: the offset in the file whose line `__LINE__` gives.
    line_at: int = 0


TRIVIA = frozenset({"comment", "blank"})

# Code pasted from web pages brings no-break and zero-width spaces.
_TOKEN = re.compile(
    r"""(?P<space>[ \t\n\r\f\v\u00a0\u200b\ufeff]*)(?:
      (?P<name>[A-Za-z_]\w*)
    | (?P<number>0[xX]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*)
    | (?P<comment>//[^\n]*|/\*.*?\*/)
    | (?P<unclosed>/\*)
    | (?P<symbol><<=|>>=|\+\+|--|<<|>>|&&|\|\||\^\^|\#\#|[-+*/%&|^<>=!]=
                 |[-+*/%&|^<>=!~?:;,.(){}\[\]\#])
    | (?P<string>"[^"\n]*")
    | (?P<stray>.)
    | (?P<end>\Z))""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)


def tokenize(file: SourceFile) -> list[Token]:
    text, splices = _join_continued_lines(file.text)
    tokens: list[Token] = []
    starts_line = True
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or "end"
        if kind == "end":
            break
        start, end = match.span(kind)
        if splices:
            start += 2 * bisect_right(splices, start)
            end += 2 * bisect_right(splices, end - 1)
        span = Span(file, start, end)
        if kind == "unclosed":
            raise span.error("this comment is never closed with */")
        if len(tokens) > limits.TOKENS:
            raise span.error(f"the source has more than {limits.TOKENS:,} tokens")
        if "\n" in (space := match[1]):
            starts_line = True
            if space.count("\n") > 1:
                tokens.append(Token("blank", "", span, True))
        tokens.append(Token(kind, match[kind], span, starts_line))
        # A directive may follow a comment on its line.
        starts_line = starts_line and kind == "comment"
    return tokens


def _join_continued_lines(text: str) -> tuple[str, list[int]]:
    """Remove each backslash-newline, and return the offsets in the result where they were."""
    pieces = text.split("\\\n")
    splices, offset = [], 0
    for piece in pieces[:-1]:
        offset += len(piece)
        splices.append(offset)
    return "".join(pieces), splices
