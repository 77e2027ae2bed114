"""Write docs/noise-functions.md and its pictures from the library's own comments.

python -m scripts.noise_reference
"""

import re
import tempfile
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

import shadergen
from scripts.noise_catalog import Entry, entries, stated_range

DOCS = Path(__file__).resolve().parent.parent / "docs"
SIDE = 112
INTRODUCTION = """# Noise functions

Generated from the library's comments by `make docs`. [The noise library](noise.md) explains the
arguments. `vecN` and `ivecN` stand for each size that a function lists. Each picture shows six
cells a side: a gradient or a vector as colour, anything else from black to white over its range.
A `Grad` form, in the second picture, returns the same value and also writes the gradient.
"""
LOOKS = {"octaves": 4, "gain": 0.5, "jitter": 1, "amplitude": 0.15}


def by_name() -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries():
        groups.setdefault(entry.name, []).append(entry)
    return groups


def merged(texts: list[str]) -> str:
    """One text for all sizes: where only numbers differ, they are listed together."""
    pieces = [re.split(r"(\d+(?:\.\d+)?|\bone\b|\bthree\b)", text) for text in dict.fromkeys(texts)]
    if len({len(each) for each in pieces}) > 1:
        return " ".join(dict.fromkeys(texts))
    return "".join("/".join(dict.fromkeys(column)) for column in zip(*pieces, strict=True))


def sections() -> dict[str, list[Entry]]:
    """The entries under each heading. A `Grad` form goes under the function that it extends."""
    grouped: dict[str, list[Entry]] = {}
    for name, group in by_name().items():
        extended = re.match(r"(\w+) and its gradient\. Range:", _comment(group))
        grouped.setdefault(extended[1] if extended else name, []).extend(group)
    return grouped


def _comment(group: list[Entry]) -> str:
    return merged([entry.comment for entry in group if entry.comment])


def page() -> str:
    lines = [INTRODUCTION]
    for file, named in groupby(sections().items(), lambda section: section[1][0].file):
        lines.append(f"## `#include <shadergen/noise/{file}>`\n")
        for name, unsorted in named:
            group = sorted(unsorted, key=lambda entry: entry.name != name)
            sizes = sorted({entry.dimensions for entry in group})
            about, _, facts = _comment(by_name()[name]).partition(" Range:")
            names = dict.fromkeys(entry.name for entry in group)
            pictures = " ".join(f"![{each}](images/noise/{each}.png)" for each in names)
            lines.append(f"### {name}\n\n{pictures}\n\n{about}\n")
            lines.append(
                f"Range:{facts}" + f" Sizes: {', '.join(map(str, sizes))}." * (len(sizes) > 1)
            )
            forms = dict.fromkeys(_generic(entry, len(sizes) > 1) for entry in group)
            lines.append("\n```glsl\n" + "\n".join(forms) + "\n```\n")
    return "\n".join(lines)


def _generic(entry: Entry, has_sizes: bool) -> str:
    if not has_sizes or "p" not in entry.parameters:
        return entry.signature
    return re.sub(rf"(vec|mat|Cell){entry.dimensions}", r"\1N", entry.signature)


def picture(group: list[Entry]) -> Image.Image:
    entry = next((e for e in group if e.dimensions == 2 and "period" not in e.parameters), group[0])
    call, returns = entry.call(**LOOKS), entry.returns
    low, high = stated_range(entry.name) or (0, 1)
    if "gradient" in entry.parameters:
        slope = "gradient" if returns.rows == 1 else "gradient[0]"
        color = f"({call}, vec3(0.5 + 0.5 * {slope} / (1.5 + length({slope})), 0.5))"
    elif entry.name == "drift":
        color = "vec3(drift(uint(at.x * 4.0), fract(at.x * 4.0), at.y / 6.0, 8).rest / 8.0 + 0.5)"
    elif entry.name == "remap":
        color = "vec3(remap(perlin(at.xy), -0.2, 0.4, 0.0, 1.0))"
    elif entry.name == "domainWarp":
        color = f"vec3(worley({call}))"
    elif entry.name == "nearestCell":
        color = f"vec3(0.5 + 0.5 * {call}.offset, {call}.id)"
    elif entry.name == "curl":
        color = f"vec3(0.5 + {call} / 9.0, 0.5)"
    else:
        scale = 2.0**32 if returns.scalar == "uint" else high - low
        value = f"({returns.with_scalar('float')}({call}) - float({low})) / {float(scale)}"
        color = f"vec3({value}{', 0.5' * (returns.rows == 2)})"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "picture.glsl")
        source.write_text(
            "#include <shadergen/noise.glsl>\nvec4 field(vec2 uv) {"
            f"vec4 at = vec4(6.0 * uv, 0.3, 0.6);"
            f"{entry.parameters.get('gradient', 'vec2')} gradient;"
            f"return vec4(clamp({color}, 0.0, 1.0), 1.0); }}"
        )
        texels = shadergen.bake(source, size=SIDE)
    return Image.fromarray(np.rint(texels[::-1, :, :3] * 255).astype(np.uint8)).quantize(128)


if __name__ == "__main__":
    (DOCS / "noise-functions.md").write_text(page(), encoding="utf-8")
    (DOCS / "images/noise").mkdir(parents=True, exist_ok=True)
    for name, group in by_name().items():
        picture(group).save(DOCS / f"images/noise/{name}.png", optimize=True)
