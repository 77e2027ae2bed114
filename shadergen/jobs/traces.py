"""Ask what one pixel of a job computes, by drawing its sheet; see `lower/tracing/sheet.py`."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shadergen.compile.driver import compiling
from shadergen.compile.lowering import checked_module
from shadergen.compile.targets import find_target
from shadergen.ir.arithmetic import narrow
from shadergen.ir.host_inputs import ORIGIN, RESOLUTION
from shadergen.ir.program import Program
from shadergen.ir.tree import Callee, Expr
from shadergen.ir.types import VEC4, Value
from shadergen.jobs.devices import with_workarounds
from shadergen.jobs.execution import loop_was_cut, redrawing
from shadergen.jobs.job import Job, Texels
from shadergen.lower.tracing import fragments
from shadergen.lower.tracing.budget import left_untraced
from shadergen.lower.tracing.recording import Plan
from shadergen.lower.tracing.sheet import ASKED, QUESTIONS, SIDE, WHERE, Sheet, joined, make_sheet
from shadergen.lower.tracing.sites import Site
from shadergen.run.draws import Draw
from shadergen.support.contents import KERNEL
from shadergen.support.errors import UsageError
from shadergen.support.sizes import Size
from shadergen.support.stages import NATIVE

# The queries of tape.glsl. Those after FIRST ask for a site's later values.
LAST, FIRST_NAN, FIRST_FAULT, FIRST = range(4)
FINITE, INFINITE, NAN = range(3)
_NEVER = 2**31 - 1


class Record(NamedTuple):
    """One value of a site."""

    site: Site
    value: Value
    # When it was noted, by a clock that counts all the values of the pixel.
    time: int
    # Which of the site's values it is, from 1.
    number: int
    # The turns of the loops and the numbers of the calls that led to it, innermost first.
    path: tuple[int, ...]

    @property
    def fault(self) -> int:
        return fault_of(self.value)


def fault_of(value: Value) -> int:
    return max(NAN if math.isnan(each) else int(math.isinf(each)) for each in value)


@dataclass(frozen=True)
class _SheetJob(Job):
    """Its size is that of the traced job, at which the passes are drawn; the picture's is not."""

    def draws(self, slab: range, output: Path, offset: int = 0) -> list[Draw]:
        own = {RESOLUTION.role: (SIDE, SIDE), ORIGIN.role: (0, 0)}
        entries = self.shader.reflection["uniforms"]
        changes = {each["name"]: own[each["role"]] for each in entries if each.get("role") in own}
        return [
            draw._replace(extent=(SIDE, SIDE), margin=0, uniforms=draw.uniforms | changes)
            for draw in super().draws(slab, output, offset)
        ]


class Tape:
    """Answers questions about one pixel of one sheet."""

    def __init__(
        self, sheet: Sheet, pixel: Size, draw: Callable[[Mapping[str, Value]], Texels]
    ) -> None:
        self.sites, self.callers, self.opaque = sheet.sites, sheet.callers, sheet.opaque
        self._pixel, self._draw = pixel, draw

    def ask(self, sites: range, queries: range, until: int = _NEVER) -> list[list[Record | None]]:
        """Return each site's answer to each query, of the values before the time `until`."""
        answers: list[list[Record | None]] = [[] for _ in sites]
        for start in range(0, len(queries), QUESTIONS):
            some = queries[start : start + QUESTIONS]
            step = QUESTIONS // len(some)
            for first in range(0, len(sites), step):
                rows = sites[first : first + step]
                words = self._words((rows.start, len(rows), some.start, len(some)), until)
                for n, site in enumerate(rows):
                    own = words[n * len(some) : (n + 1) * len(some)]
                    answers[first + n] += (_record(self.sites[site], each) for each in own)
        return answers

    def _words(self, asked: Value, until: int) -> list[list[int]]:
        sheet = self._draw({ASKED.name: asked, WHERE.name: (*self._pixel, until)})
        x, y = (each % 2 for each in self._pixel)
        quads = np.nan_to_num(sheet[::-1][y::2, x::2]).astype("u4").reshape(-1, 4)
        high = quads[:, 3:] >> np.array([0, 8, 16], "u4") << 24
        words = (quads[:, :3] | high).reshape(-1, 12)[: asked[1] * asked[3]]
        if not words[:, -1].all():
            raise loop_was_cut("pixel")
        listed: list[list[int]] = words.tolist()
        return listed


def _record(site: Site, words: list[int]) -> Record | None:
    time, number, _ = words[9:]
    if not number:
        return None
    type_ = site.type if site.type.kind in ("scalar", "vector") else VEC4
    letter = {"float": "f", "int": "i"}.get(type_.scalar, "I")
    value = struct.unpack(f"<4{letter}", struct.pack("<4I", *words[:4]))[: type_.rows]
    path = struct.unpack("<8H", struct.pack("<4I", *words[4:8]))
    return Record(site, tuple(narrow(each, type_.scalar) for each in value), time, number, path)


def can_trace(program: Program) -> bool:
    return program.content is not KERNEL and program.content.stage is not NATIVE


class Tracer:
    """Makes the sheets of one pixel. `at` is its index in the job's output, as x, y and z.

    Values are shown on all `lines`, or on those that it has; elsewhere they are only watched.
    """

    def __init__(self, job: Job, at: Size, lines: Collection[int] | None) -> None:
        if find_target(job.target).is_twin:
            raise UsageError(f"{job.target} is a CPU twin, which a debugger can step through")
        self.job, self.program = job, job.program
        self._pixel = (at[0], job.size[1] - 1 - at[1] if job.program.content.is_upright else at[1])
        with compiling(job.program.path):
            if job.program.content.stage:
                self.program = fragments.one_fragment(job.program, _inputs(job, at), self._pixel)
            layer = (*at, 0)[2]
            self._module = joined(checked_module(self.program), self.program, job.size, layer)
            plan = Plan(lambda span: lines is None or (bool(lines) and span.place.line in lines))
            sites = make_sheet(self._module, self.program, plan).sites
        wanted = [site for site in sites if lines and site.name]
        self._plan = plan._replace(untraced=left_untraced(self._module, sites, wanted))

    @property
    def untraced(self) -> frozenset[Callee]:
        return self._plan.untraced

    def opening(self, callee: Callee) -> Tracer:
        """Return a tracer that shows nothing, and also watches one of the untraced functions."""
        other = copy(self)
        other._plan = Plan(lambda _: False, self.untraced - {callee})
        return other

    @contextmanager
    def tape(self, explained: Expr | None = None) -> Iterator[Tape]:
        with compiling(self.program.path):
            sheet = make_sheet(self._module, self.program, self._plan._replace(explained=explained))
        job = self.job
        settings = job.time, job.values, job.textures, job.timeout
        drawn = _SheetJob(sheet.program, job.target, job.size[:2], "rgba32f", *settings)
        with redrawing(with_workarounds(drawn)) as draw:
            yield Tape(sheet, self._pixel, draw)


def _inputs(job: Job, at: Size) -> list[int]:
    """Return the words of the fragment shader's inputs, at one pixel of a mesh."""
    for runs_main in (True, False):
        program, count = fragments.drawing_inputs(job.program, runs_main=runs_main)
        words: list[int] = []
        with redrawing(with_workarounds(replace(job, program=program, is_watched=False))) as draw:
            while len(words) < count and words[:1] in ([], [fragments.COVERED]):
                halves = draw({fragments.PAIR.name: (len(words) // 2,)})[at[1], at[0]].astype("u4")
                words += (halves[:2] | halves[2:] << 16).tolist()
        if words[0] == fragments.COVERED:
            return words
    raise UsageError(f"no triangle of {job.program.name} covers the pixel {at[0]},{at[1]}")
