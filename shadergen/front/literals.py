"""Read number literals."""

import math
import re

from shadergen.ir.arithmetic import narrow
from shadergen.ir.tree import Literal
from shadergen.ir.types import FLOAT, INT, UINT
from shadergen.support.spans import Span

_INTEGER = re.compile(r"(?:0[xX](?P<hex>[0-9a-fA-F]+)|(?P<octal>0[0-7]+)|(0|[1-9]\d*))(?P<u>[uU]?)")
_FLOAT = re.compile(
    r"(?=.*[.eE])(?P<whole>\d*)(?:\.(?P<fraction>\d*))?(?:[eE](?P<exponent>[+-]?\d+))?[fF]?"
)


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
    # One spelling that every target reads: `.5f` is `0.5`, `1.e+3` is `1e3`.
    spelling = parts["whole"].lstrip("0") or "0"
    if parts["fraction"] or not parts["exponent"]:
        spelling += f".{parts['fraction'] or 0}"
    if parts["exponent"]:
        spelling += f"e{int(parts['exponent'])}"
    number = narrow(float(spelling), "float")
    in_range = math.isfinite(number) and (number != 0 or spelling == "0.0")
    return Literal(FLOAT, span, (), number, spelling if in_range else "")
