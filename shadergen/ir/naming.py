"""Make a name from words, in the style of a name that the author chose."""

import re
import unicodedata
import zlib


def joined(*words: str, like: str) -> str:
    """`localSpeed`, `local_wind_speed` or `LOCAL_MAX`."""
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
    """`sky-clouds` gives `SkyClouds`."""
    title = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))
    return title if title[:1].isalpha() else f"Shader{title}"
