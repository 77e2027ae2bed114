"""What `probe` finds, and how it is written as text and as JSON."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from shadergen.ir.types import Scalar, Value
from shadergen.support.diagnostics import Diagnostic, Place, printable
from shadergen.support.paths import display
from shadergen.support.sizes import Size, format_size


class Frame(NamedTuple):
    """A call of `function` at a place, or else a turn of the loop there, counted from 1."""

    place: Place
    function: str = ""
    turn: int = 0

    def spell(self, beside: Place) -> str:
        is_near = self.place.path == beside.path
        line = f"{'line ' if is_near else f'{display(self.place.path)}:'}{self.place.line}"
        return f"{self.function}() from {line}" if self.function else f"turn {self.turn} of {line}"


class Sample(NamedTuple):
    """One of a reading's values. `number` counts from 1, and the innermost frame is first."""

    number: int
    value: Value
    frames: tuple[Frame, ...]


class Reading(NamedTuple):
    """A variable at one place, or a `return`, `if`, `switch` or `discard`, with `total` values."""

    place: Place
    name: str
    total: int
    samples: tuple[Sample, ...]


@dataclass(frozen=True)
class Probe:
    source: str
    target: str
    at: Size
    size: Size
    time: float
    # By file and line.
    readings: tuple[Reading, ...]
    # What is drawn or baked, unclamped. None if the pixel is discarded.
    result: Value | None
    # Where the first NaN and the first infinity are made, and those that reach the result.
    faults: tuple[Diagnostic, ...]

    def __str__(self) -> str:
        at, size = ",".join(map(str, self.at)), format_size(self.size)
        lines = [f"{self.source} at {at} of {size}, at {self.time:g} s, on {self.target}"]
        for path, in_file in groupby(self.readings, lambda each: each.place.path):
            lines.append(f"\n{display(path)}")
            for number, on_line in groupby(in_file, lambda each: each.place.line):
                readings = list(on_line)
                lines.append(f"{number:5} | {printable(readings[0].place.text or '').strip()}")
                lines += (f"      |     {row}" for each in readings for row in _rows(each))
        lines.append(
            "\ndiscarded" if self.result is None else f"\nresult = {spell_value(self.result)}"
        )
        return "\n".join([*lines, *map(str, self.faults)])

    def as_json(self) -> dict[str, Any]:
        """Return it in what JSON can hold. NaN and the infinities are "NaN", "inf" and "-inf"."""

        def place(of: Place | None) -> dict[str, Any]:
            return {"file": display(of.path), "line": of.line, "column": of.column} if of else {}

        def numbers(value: Value) -> list[Scalar | str]:
            return [each if math.isfinite(each) else spell_value((each,)) for each in value]

        def frame(of: Frame) -> dict[str, Any]:
            return place(of.place) | ({"call": of.function} if of.function else {"turn": of.turn})

        def sample(of: Sample) -> dict[str, Any]:
            frames = list(map(frame, of.frames))
            return {"number": of.number, "value": numbers(of.value), "frames": frames}

        return vars(self) | {
            "readings": [
                place(each.place)
                | {
                    "name": each.name,
                    "total": each.total,
                    "samples": list(map(sample, each.samples)),
                }
                for each in self.readings
            ],
            "result": self.result and numbers(self.result),
            "faults": [place(each.place) | {"message": each.message} for each in self.faults],
        }


def _rows(reading: Reading) -> list[str]:
    rows, last = [], 0
    texts = [f"{reading.name} = {spell_value(each.value)}" for each in reading.samples]
    width = max(map(len, texts))
    for text, sample in zip(texts, reading.samples, strict=True):
        if sample.number > last + 1:
            rows.append(f"... {sample.number - last - 1:,} more")
        frames = spell_frames(sample.frames, reading.place)
        rows.append(f"{text:{width}}   {frames}".rstrip())
        last = sample.number
    return rows


def spell_frames(frames: tuple[Frame, ...], beside: Place) -> str:
    return "in " + ", ".join(frame.spell(beside) for frame in frames) if frames else ""


def spell_value(value: Value) -> str:
    def spelt(number: Scalar) -> str:
        return (
            f"{number:.6g}".replace("nan", "NaN")
            if isinstance(number, float)
            else str(number).lower()
        )

    return spelt(value[0]) if len(value) == 1 else f"({', '.join(map(spelt, value))})"
