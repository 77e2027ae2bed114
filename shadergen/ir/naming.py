"""Make a name from words, in the style of a name that the author chose."""

import re
import unicodedata
import zlib
from collections.abc import Hashable

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import FROM_HOST
from shadergen.ir.tree import Expr


def joined(*words: str, like: str) -> str:
    """Join words in the style of `like`: `localSpeed`, `local_wind_speed` or `LOCAL_MAX`."""
    if like.isupper() and len(like) > 1:
        return "_".join(words).upper()
    if "_" in like.strip("_"):
        return "_".join(word.strip("_") for word in words)
    first, *rest = words
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def in_ascii(name: str) -> str:
    """Drop the accents. Letters of other scripts give way to a checksum, to keep names apart."""
    letters = unicodedata.normalize("NFKD", name)
    plain = letters.encode("ascii", "ignore").decode()
    lost = (c for c in letters if not c.isascii() and unicodedata.category(c)[0] in "LNS")
    if re.search("[A-Za-z0-9]", plain) and all("LATIN" in unicodedata.name(c, "") for c in lost):
        return plain
    checksum = zlib.crc32(unicodedata.normalize("NFC", name).encode(errors="replace"))
    return f"{plain}-{checksum:x}"


def identifier(name: str) -> str:
    """A file's name as one that code can use: `sky-clouds` gives `sky_clouds`."""
    words = re.findall("[A-Za-z0-9]+", in_ascii(name))
    is_legal = words[0][0].isalpha() and words[0] not in ("gl", "GL", "webgl")
    return "_".join(words if is_legal else ["shader", *words])


def class_name(name: str) -> str:
    """Turn a file's name into a class's: `sky-clouds` gives `SkyClouds`."""
    title = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))
    return title if title[:1].isalpha() else f"Shader{title}"


_NOUNS: dict[Hashable, str] = {"+": "total", "-": "gap", "*": "product", "/": "ratio"}
_NOUNS |= {"sin": "sine", "cos": "cosine", "sqrt": "root", "floor": "whole", "fract": "part"}
_NOUNS |= {"min": "least", "max": "most"}


def noun_for(value: Expr) -> str:
    """A name for a temporary that holds this value."""
    if isinstance(value, tree.Call):
        return joined(value.callee.name, "result", like=value.callee.name)
    if isinstance(value, tree.Name):
        return value.variable.name
    if value.type.is_aggregate:
        return "items" if value.type.item else value.type.name[0].lower() + value.type.name[1:]
    if isinstance(value, tree.Swizzle) and value.type.kind == "scalar":
        whole = noun_for(value.operands[0])
        return joined(whole, value.alphabet[value.components[0]], like=whole)
    if isinstance(value, tree.Construct) and value.type.kind == "scalar":
        return joined(value.type.name, inner := noun_for(value.operands[0]), like=inner.lower())
    if nodes.detail(value) == FROM_HOST:
        return noun_for(value.operands[0])
    return _NOUNS.get(nodes.detail(value), "value")
