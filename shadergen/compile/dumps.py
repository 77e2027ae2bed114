"""Write the program as text after each transform, for `build --dump`."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from shadergen.compile.lowering import Step
from shadergen.emit.dump import dump
from shadergen.support.files import write_text

_MARK = "// shadergen: the program after "


def dumping(folder: Path) -> Callable[[Step], None]:
    """Return a function that writes each step to a file. An earlier run's files are removed."""
    for old in folder.glob("[0-9][0-9]-*.txt"):
        if old.is_file() and old.read_bytes().startswith(_MARK.encode()):
            old.unlink()
    numbers = count()

    def write(step: Step) -> None:
        text = f"{_MARK}{step.name}\n\n{dump(step.module)}\n"
        write_text(folder / f"{next(numbers):02}-{step.name}.txt", text)

    return write
