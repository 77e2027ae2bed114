"""Split text into tokens, and read numbers. Comments and blank lines are kept for the output."""

import math
import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from shadergen.ir.arithmetic import narrow
from shadergen.ir.tree import Literal
from shadergen.ir.types import FLOAT, INT, UINT
from shadergen.support import limits
from shadergen.support.spans import SourceFile, Span


class Token(NamedTuple):
    # name, number, string, symbol, comment, blank, stray, broken, module, deferred or end
    kind: str
    text: str
    span: Span
    starts_line: bool = False
    # The macros that produced this token, and so may not expand it again.
    expanded_by: frozenset[str] = frozenset()
    # The name of the macro whose whole body is this number, as in `#define STEPS 96`.
    alias: str = ""
    # For a token that a macro produced, the offset of the line that `__LINE__` reports.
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
_INTEGER = re.compile(r"(?:0[xX](?P<hex>[0-9a-fA-F]+)|(?P<octal>0[0-7]+)|(0|[1-9]\d*))(?P<u>[uU]?)")
_FLOAT = re.compile(
    r"(?=.*[.eE])(?P<whole>\d*)(?:\.(?P<fraction>\d*))?(?:[eE](?P<exponent>[+-]?\d+))?[fF]?"
)


def tokenize(file: SourceFile, first: int = 0, last: int | None = None) -> list[Token]:
    """Tokenize the file, or the part of it between two offsets."""
    # A backslash at the end of a line joins it to the next; spans still count both characters.
    pieces = file.text[first:last].split("\\\n")
    text, splices = "".join(pieces), list(accumulate(map(len, pieces[:-1])))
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
        span = Span(file, first + start, first + end)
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


def parse_number(text: str, span: Span) -> Literal:
    if integer := _INTEGER.fullmatch(text):
        value = int(text.rstrip("uU"), 16 if integer["hex"] else 8 if integer["octal"] else 10)
        if value >= 2**32:
            raise span.error(f"{text} does not fit in 32 bits")
        type_ = UINT if integer["u"] else INT
        wrapped = narrow(value, type_.scalar)
        spelling = f"0x{integer['hex']}" if integer["hex"] and wrapped == value else ""
        return Literal(type_, span, (), wrapped, spelling)
    parts = _FLOAT.fullmatch(text)
    if not parts:
        hint = f"; write {text[:-1]}.0" if re.fullmatch(r"\d+[fF]", text) else ""
        raise span.error(f"'{text}' is not a number{hint}")
    # Choose a spelling that every target reads: `.5f` is `0.5`, `1.e+3` is `1e3`.
    spelling = parts["whole"].lstrip("0") or "0"
    if parts["fraction"] or not parts["exponent"]:
        spelling += f".{parts['fraction'] or 0}"
    if parts["exponent"]:
        spelling += f"e{int(parts['exponent'])}"
    number = narrow(float(spelling), "float")
    in_range = math.isfinite(number) and (number != 0 or spelling == "0.0")
    return Literal(FLOAT, span, (), number, spelling if in_range else "")
