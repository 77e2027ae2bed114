"""The job of a kernel: a compute shader with buffers and images of its own."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shadergen.ir.dependencies import used_symbols
from shadergen.ir.program import Program
from shadergen.ir.tree import Memory
from shadergen.ir.types import is_open_ended
from shadergen.jobs.job import Texels
from shadergen.jobs.named import NamedJob, write_piece
from shadergen.project.settings import Bound, Zeros
from shadergen.run.draws import Dispatch, Draw, Piece, Storage
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.sizes import Size, SizeLike

if TYPE_CHECKING:
    from shadergen.jobs.buffers import Contents
    from shadergen.jobs.request import Request
    from shadergen.textures.arrays import Array, Arrays

# A shader numbers its invocations with 32 bits.
_MOST_INVOCATIONS = 2**32
# A result of this many bytes is mapped from its file, and not copied. That keeps the file open.
_WORTH_MAPPING = 2**22


@dataclass(frozen=True)
class KernelJob(NamedJob):
    takes = ("groups",)

    groups: Size = (1, 1, 1)
    # By the names of `interface.arrays`.
    contents: Mapping[str, Contents] = field(default_factory=dict)
    written: Sequence[str] = ()

    def with_inputs(self, request: Request, bound: Bound) -> KernelJob:
        groups = _parse_groups(1 if request.groups is None else request.groups, self.program)
        _require_all(self.program, bound.arrays)
        memories = _memories(self.program)
        written = [
            m.name for m in memories if m.name in bound.arrays and "readonly" not in m.qualifiers
        ]
        if not written:
            raise UsageError(f"{self.program.name} writes no buffer or image, so it has no result")
        # What the kernel never uses need not be set, but still has to be bound.
        settings = {
            m.name: Zeros((4,) * (_zeros_for(m) != "zeros")) for m in memories
        } | bound.arrays
        contents = {each.name: _contents(each, settings[each.name]) for each in memories}
        return replace(self, groups=groups, contents=contents, written=written)

    @property
    def texels_held(self) -> int:
        return super().texels_held + sum(each.length for each in self.contents.values()) // 16

    @property
    def _entries(self) -> list[dict[str, Any]]:
        return [*self.shader.reflection["buffers"], *self.shader.reflection["images"]]

    def draws(self, slab: range, output: Path, offset: int = 0) -> list[Draw]:
        storage = {}
        for number, entry in enumerate(self._entries):
            given = None if "role" in entry else self.contents[entry["parameter"]]
            file = output.with_suffix(f".before{number}")
            if given is None or given.stored is None:
                file.touch()
                os.truncate(file, length := given.length if given else entry["size"])
                initial = Piece(file, 0, length)
            else:
                initial = write_piece(given.stored, file)
            result = None if entry["access"] == "read" else output.with_suffix(f".after{number}")
            storage[entry["name"]] = Storage(initial, result, given.size if given else ())
        draw = self._draw(self.shader, self.groups, output)
        return [draw._replace(dispatch=Dispatch(self.groups, storage))]

    def _size_of(self, name: str) -> Size:
        return self.contents[name].size if name in self.contents else super()._size_of(name)

    def _results(self, draw: Draw) -> dict[str, Path]:
        """Return the files that the runtime wrote, by the resource's role or else its name."""
        assert draw.dispatch
        files = ((each, draw.dispatch.storage[each["name"]].result) for each in self._entries)
        return {f"<{e['role']}>" if "role" in e else e["parameter"]: f for e, f in files if f}

    def read(self, slab: range, draws: Sequence[Draw]) -> Texels:
        if self.checks_loops:
            return _read_bytes(self._results(draws[0])["<loop_check>"]).view("<u4")
        return super().read(slab, draws)

    def arrays(self, draws: Sequence[Draw]) -> Arrays:
        import numpy as np

        from shadergen.textures.arrays import as_bytes

        files = self._results(draws[0])

        def stored(name: str) -> Array:
            given = self.contents[name]
            if name in files:
                return _read_bytes(files[name])
            is_zero = given.stored is None
            return np.zeros(given.length, "u1") if is_zero else as_bytes(np.array(given.stored))

        return {name: self.contents[name].restore(stored(name)) for name in self.written}

    @property
    def steps(self) -> dict[str, float]:
        return {name: each.step for name, each in self.contents.items()}


def _read_bytes(file: Path) -> Array:
    import numpy as np

    # Windows cannot delete a file that is mapped.
    is_mapped = os.name != "nt" and file.stat().st_size >= _WORTH_MAPPING
    return np.asarray(np.memmap(file, mode="c")) if is_mapped else np.fromfile(file, np.uint8)


def _memories(program: Program) -> list[Memory]:
    return [each for each in program.interface.arrays.values() if isinstance(each, Memory)]


def _contents(memory: Memory, setting: Any) -> Contents:
    if memory.layout:
        from shadergen.jobs.buffers import buffer_contents

        return buffer_contents(memory.name, memory.layout, setting)
    from shadergen.jobs.images import image_contents

    return image_contents(memory, setting)


def _zeros_for(memory: Memory) -> str:
    """Return the form of the setting that fills a buffer or an image with zeros."""
    if memory.layout:
        return "zeros:N" if is_open_ended(memory.layout.type) else "zeros"
    return "zeros:WxH" if memory.variable.type.axes == 2 else "zeros:WxHxD"


def _require_all(program: Program, given: Mapping[str, Any]) -> None:
    used = used_symbols(program.module, program.module.roots)
    missing = [m for m in _memories(program) if m.name not in given and m.variable in used]
    if missing:
        names = " and ".join(f"the {each.variable.storage} '{each.name}'" for each in missing)
        first = missing[0].name
        raise UsageError(
            f"{program.name} needs {names}; use --set {first}=FILE.npy, "
            f"or {first}={_zeros_for(missing[0])}"
        )


def _parse_groups(groups: SizeLike, program: Program) -> Size:
    text = ",".join(map(str, groups)) if isinstance(groups, Iterable) else str(groups)
    text = groups if isinstance(groups, str) else text
    words = re.split(r"\s*[,xX\u00d7]\s*", text.strip())
    if len(words) > 3 or not all(re.fullmatch("[0-9]{1,20}", word) for word in words):
        raise UsageError(f"bad groups '{text}': write X, or X,Y, or X,Y,Z")
    counts = (*map(int, words), 1, 1)[:3]
    if not all(1 <= count <= limits.GROUPS for count in counts):
        fault = "too many" if all(counts) else "bad"
        raise UsageError(f"{fault} groups '{text}': each axis takes from 1 to {limits.GROUPS:,}")
    if (total := math.prod((*counts, *program.interface.workgroup_size))) > _MOST_INVOCATIONS:
        raise UsageError(
            f"too many groups '{text}': they are {total:,} invocations, "
            f"and the limit is {_MOST_INVOCATIONS:,}"
        )
    return counts
