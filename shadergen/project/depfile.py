"""Tell Make, Ninja and CMake what a build has read."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shadergen.support.errors import UsageError
from shadergen.support.files import write_text
from shadergen.support.reads import Stamps

_RULE = re.compile(r"\S.*: \\\n")
# No spelling of these suits Make, Ninja and CMake alike, so such an input is named by a link to it.
_AWKWARD = re.compile(r"""[%'"&?*<>^`;=|\\[\]\t\r\n]""")


def is_depfile_or_none(path: Path) -> bool:
    """True if the file is missing, empty, or starts as our depfiles do."""
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return bool(_RULE.fullmatch(file.readline(2**20)) or not path.stat().st_size)
    return True


class Depfile(NamedTuple):
    path: Path
    text: str
    # Maps each link that the text names in place of an input to that input.
    links: dict[Path, str]

    def write(self) -> None:
        write_text(self.path, self.text)
        for link, name in self.links.items():
            link.parent.mkdir(exist_ok=True)
            if not link.is_symlink():
                link.symlink_to(name)


def plan_depfile(path: Path, outputs: Iterable[Path], inputs: Stamps) -> Depfile:
    """Compose a depfile. Each input is also a target, so Make carries on if it is removed."""
    names = sorted(
        {os.path.normpath(Path(name).absolute()) for name in inputs if Path(name).is_file()}
    )
    stand_ins = {
        name: Path(f"{path}.links", hashlib.sha256(os.fsencode(name)).hexdigest()[:16])
        for name in names
        if _AWKWARD.search(name) and os.name != "nt"  # Windows restricts making links
    }
    read = [_escaped(str(stand_ins.get(name, name))) for name in names]
    written = [_escaped(str(output)) for output in outputs]
    # In a target, Make takes % for a pattern. Ninja and CMake would keep the backslash.
    if "MAKELEVEL" in os.environ:
        written = [
            each if Path(each).is_absolute() else each.replace("%", r"\%") for each in written
        ]
    rule = " \\\n  ".join([f"{' '.join(written)}:", *read])
    removable = (name.replace("%", r"\%") + ":" for name in read)
    text = "\n".join([rule, "", *removable]) + "\n"
    return Depfile(path, text, {link: name for name, link in stand_ins.items()})


def _escaped(name: str) -> str:
    if found := re.search(r"[\n\r\t;=|]", name):
        raise UsageError(f"a depfile cannot name {name!r}: Make has no way to spell {found[0]!r}")
    posix = name.replace(os.sep, "/")
    return re.sub(r"[ #]|:(?!/)", r"\\\g<0>", posix).replace("$", "$$")
