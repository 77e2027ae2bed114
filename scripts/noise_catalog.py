"""Every public function of the noise library, with a sample call. The docs and tests share it."""

import re
from dataclasses import dataclass
from functools import cache

import shadergen
from shadergen.ir.tree import Function
from shadergen.ir.types import Type
from shadergen.support.paths import TEMPLATES

PERIOD = (3, 5, 2, 6)
# What a sample call passes, by the parameter's name.
SAMPLE_ARGUMENTS = {
    "seed": 7,
    "octaves": 2,
    "lacunarity": 2,
    "gain": 0.6,
    "rotation": 0.7,
    "angle": 1.1,
    "amplitude": 0.3,
    "jitter": 0.875,
    "softness": 0.125,
    "metric": 0,
    "result": 2,
    "fromLow": -9,
    "fromHigh": 7,
    "toLow": 1,
    "toHigh": -1,
    "seconds": 31_536_000,
    "subsecond": 0.25,
}


@dataclass(frozen=True)
class Entry:
    function: Function

    @property
    def name(self) -> str:
        return self.function.callee.name

    @property
    def returns(self) -> Type:
        return self.function.callee.returns

    @property
    def parameters(self) -> dict[str, Type]:
        return {parameter.name: parameter.type for parameter in self.function.parameters}

    @property
    def dimensions(self) -> int:
        return self.function.parameters[0].type.rows

    @property
    def file(self) -> str:
        return self.function.callee.span.file.path.name.removesuffix(".jinja")

    @property
    def comment(self) -> str:
        lines = [line.strip() for line in self.function.above]
        if original := self.function.differentiates:
            about = next(e.comment for e in entries() if e.function.callee is original)
            return " ".join([*lines, about[about.index("Range:") :]]) if about else ""
        return " ".join(lines)

    @property
    def signature(self) -> str:
        listed = (
            f"{'out ' * (p.storage == 'out')}{p.type} {p.name}" for p in self.function.parameters
        )
        return f"{self.returns} {self.name}({', '.join(listed)})"

    def call(self, **changed: object) -> str:
        """In terms of `vec4 at`, and of a `gradient` of the right size."""
        values = SAMPLE_ARGUMENTS | changed
        texts = []
        for name, type_ in self.parameters.items():
            if name in ("v", "bits", "cell"):
                texts.append(f"{type_}(ivec4(floor(at)))")
            elif name == "period":
                texts.append(f"{type_}(ivec4{PERIOD})")
            else:
                texts.append(
                    "gradient" if name == "gradient" else f"{type_}({values.get(name, 'at')})"
                )
        return f"{self.name}({', '.join(texts)})"


@cache
def entries() -> list[Entry]:
    (library,) = shadergen.describe([TEMPLATES / "noise.glsl"])
    return [Entry(f) for f in library.module.functions if f.callee in library.module.roots]


def stated_range(name: str) -> tuple[float, float] | None:
    """The range that the function's comment gives, if that is two plain numbers."""
    comment = next(entry.comment for entry in entries() if entry.name == name)
    bounds = re.search(r"Range: \[(-?[\d.]+), ([\d.]+)[\])]", comment)
    return (float(bounds[1]), float(bounds[2])) if bounds else None
