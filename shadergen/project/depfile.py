"""Tell Make, Ninja and CMake what a build has read."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shadergen.support.errors import UsageError
from shadergen.support.reads import Stamps

_RULE = re.compile(r"\S.*: \\\n")


def is_depfile_or_none(path: Path) -> bool:
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return bool(_RULE.fullmatch(file.readline(2**20)) or not path.stat().st_size)
    return True


def depfile_text(outputs: Iterable[Path], inputs: Stamps) -> str:
    """Each input is a target too, so that Make carries on once it has been removed."""
    read = [
        _escaped(name) for name in sorted(map(os.path.normpath, inputs)) if Path(name).is_file()
    ]
    read = list(dict.fromkeys(read))
    rule = " \\\n  ".join([f"{' '.join(_escaped(str(path)) for path in outputs)}:", *read])
    return "\n".join([rule, "", *(f"{name}:" for name in read)]) + "\n"


def _escaped(name: str) -> str:
    if found := re.search(r"[\n\r\t;=|]", name):
        raise UsageError(f"a depfile cannot name {name!r}: Make has no way to spell {found[0]!r}")
    posix = name.replace(os.sep, "/")
    return re.sub(r"[ #]|:(?!/)", r"\\\g<0>", posix).replace("$", "$$")
