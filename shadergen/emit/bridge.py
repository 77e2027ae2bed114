"""Turn Vulkan GLSL into HLSL and MSL, by way of SPIR-V and spirv-cross."""

import re

from shadergen.support.spirv import to_spirv
from shadergen.support.tools import SPIRV_CROSS

# spirv-cross keeps only what main() reaches. So a library's wrapper calls every function from a
# main() that is then cut off, with stand-in arguments whose names start with this.
SCAFFOLD = "shadergenScaffold"


def to_hlsl(code: str, stage: str, prefix: str = "") -> str:
    """`prefix` goes before the names that spirv-cross makes up, which differ only within a file."""
    text = SPIRV_CROSS.run("-", "--hlsl", "--shader-model", "50", given=to_spirv(code, stage))
    # spirv-cross prefixes a cbuffer's members, and has no option not to. One that is named like its
    # temporaries keeps the prefix.
    for name in re.findall(r"\bparams_(\w+)\S* : packoffset", text):
        if not re.fullmatch(r"param|\w*_\d+", name):
            text = re.sub(rf"\bparams_{name}\b", name, text)
    if prefix:
        for name in set(re.findall(r"^\w[\w ]* (_\d+|spv\w+)\b", text, re.MULTILINE)):
            text = re.sub(rf"\b{name}\b", prefix + name.lstrip("_"), text)
    return _without_scaffold(text, "void frag_main()") if SCAFFOLD in code else text


def to_msl(code: str, stage: str) -> str:
    options = ("--msl", "--msl-version", "20100", "--msl-decoration-binding")
    text = SPIRV_CROSS.run("-", *options, given=to_spirv(code, stage))
    return _without_scaffold(text, "fragment void main0(") if SCAFFOLD in code else text


def _without_scaffold(text: str, main: str) -> str:
    lines = text[: text.rindex(main)].splitlines()
    return "\n".join(line for line in lines if SCAFFOLD not in line).strip() + "\n"
