"""Turn Vulkan GLSL into MSL, by way of SPIR-V and spirv-cross, and give back what those lose."""

import re
import zlib

from shadergen.emit.placement import Placement
from shadergen.ir.arithmetic import float_text
from shadergen.support.spirv import to_spirv
from shadergen.support.stages import Stage
from shadergen.support.tools import SPIRV_CROSS

# spirv-cross keeps only what main() reaches. So a library's wrapper calls every function from a
# main() that is then cut off, with stand-in arguments whose names start with this.
SCAFFOLD = "shadergenScaffold"
_COMMENTED = re.compile(r"^((?://.*\n)+)\w\S* (\w+)\(", re.MULTILINE)
_FUNCTION = re.compile(r"^static inline __attribute__.*\n.*?(\w+)\(", re.MULTILINE)
_LONG_NUMBER = re.compile(r"(?<![\w.])\d+\.\d{7,}(?:e[-+]?\d+)?")
# What spirv-cross defines for itself, up to a closing brace at the margin.
_OWN_DEFINITION = re.compile(r"^(?://.*\n)*template ?<.*\n(?:.*\n)*?};?\n", re.MULTILINE)


def to_msl(code: str, stage: Stage, placement: Placement) -> str:
    options = ("--msl", "--msl-version", "20100", "--msl-decoration-binding")
    text = SPIRV_CROSS.run("-", *options, given=to_spirv(code, stage))
    text = _LONG_NUMBER.sub(lambda number: _shortest(number[0]), text)
    if SCAFFOLD in code:
        text = _fit_for_hosts(text[: text.rindex("fragment void main0(")], placement.prefix)
    return _with_comments(text, code)


def _shortest(number: str) -> str:
    text = float_text(float(number))
    return text if "." in text or "e" in text else number


def _fit_for_hosts(text: str, prefix: str) -> str:
    """Keep a library's templates and tables from clashing with those of another library."""
    text = "\n".join(line for line in text.splitlines() if SCAFFOLD not in line).strip() + "\n"
    for name in set(re.findall(r"^constant .* (_\d+)\b", text, re.MULTILINE)):
        text = re.sub(rf"\b{name}\b", f"{prefix}table{name}", text)

    def once(definition: re.Match[str]) -> str:
        guard = f"SHADERGEN_HAS_{zlib.crc32(definition[0].encode()):08X}"
        return f"#ifndef {guard}\n#define {guard}\n{definition[0]}#endif\n"

    return _OWN_DEFINITION.sub(once, text)


def _with_comments(text: str, code: str) -> str:
    """Put the comments back. Overloads are reordered, so all theirs go above the first."""
    comments: dict[str, dict[str, None]] = {}
    for comment, name in _COMMENTED.findall(code):
        comments.setdefault(name, {})[comment] = None
    return _FUNCTION.sub(lambda head: "".join(comments.pop(head[1], ())) + head[0], text)
