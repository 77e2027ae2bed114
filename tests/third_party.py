"""Call every function of npm's glsl-noise and lygia on all targets. Not a part of `make test`.

    python -m tests.third_party [PART OF A FILE NAME ...]

The packages go to a temporary folder; nothing of them belongs in this repository.
"""

import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.peers import install_packages, pasted
from shadergen import SourceError
from shadergen.compile.driver import load_program
from tests.helpers.reference import render_untranslated
from tests.helpers.targets import TARGETS, TOLERANCE, Trial, draw_everywhere

FOLDERS = ["glsl-noise", *(f"lygia/{name}" for name in "generative math sdf space color".split())]
BAND, HEIGHT = 16, 16


def argument(type_, salt):
    if type_.kind == "sampler":
        return "given" + type_.name[7:]
    if type_.kind != "scalar":
        parts = (argument(part, salt * 3 + n) for n, part in enumerate(type_.parts))
        return f"{type_}({', '.join(parts)})"
    # In steps of 1/256, so that every target starts from the same bits.
    phase = f"dot(uv, vec2({1 + salt % 3}.25, {1 + salt % 5}.75)) + {salt}.0"
    wave = f"(floor(135.0 + 100.0 * sin({phase})) / 256.0)"
    return {"float": wave, "bool": f"({wave} > 0.5)"}.get(
        type_.scalar, f"{type_}(1.0 + 3.0 * {wave})"
    )


def shown(text, type_):
    if type_.kind in ("scalar", "vector"):
        return f"result += vec4({text}{', 0' * (4 - type_.rows)});"
    accessors = [f".{field.name}" for field in type_.fields] or [
        f"[{n}]" for n in range(type_.length)
    ]
    return " ".join(shown(text + a, part) for a, part in zip(accessors, type_.parts, strict=True))


def caller(callees):
    """One band of the picture for each function."""
    lines = ["uniform sampler2D given2D; uniform sampler3D given3D; uniform samplerCube givenCube;"]
    lines.append("void mainImage(out vec4 fragColor, in vec2 fragCoord) {")
    lines.append(f"vec2 uv = fract(fragCoord / {BAND}.0); vec4 result = vec4(0.0);")
    for band, callee in enumerate(callees):
        lines.append(f"if (int(fragCoord.x) / {BAND} == {band}) {{")
        names = []
        for n, type_ in enumerate(callee.types):
            names.append(argument(type_, n + 1) if type_.kind == "sampler" else f"argument{n}")
            lines += [f"{type_} {names[-1]} = {argument(type_, n + 1)};"] * bool(type_.size)
        call = f"{callee.name}({', '.join(names)});"
        lines.append(
            f"{callee.returns} value = {call} {shown('value', callee.returns)}"
            if callee.returns.size
            else call
        )
        outputs = zip(names, callee.types, callee.directions, strict=True)
        lines += [*(shown(name, type_) for name, type_, way in outputs if way != "in"), "}"]
    return "\n".join([*lines, "fragColor = 0.5 + result / (2.0 + 2.0 * abs(result));", "}"])


def bind_units(_context, program):
    for unit, name in enumerate(("given2D", "given3D", "givenCube")):
        if program.get(name, None) is not None:
            program[name].value = unit + 8


def untranslated(text, size):
    for version in ("300 es", "450"):
        try:
            return render_untranslated(text, size, version=version, prepare=bind_units)
        except Exception:  # moderngl raises nothing more specific
            continue
    return None


def prepare(path, root):
    """The file's functions and their trial; None if OpenGL itself does not take the file."""
    try:
        text = pasted(path)
    except FileNotFoundError:
        return None
    empty = "\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(0.0); }"
    if untranslated(text + empty, (1, 1)) is None:
        return None
    source = path.with_name(f"{path.stem}-caller.frag")
    source.write_text(f'#include "{path.name}"{empty}')
    functions = load_program(source, {}, [root]).module.functions
    callees = [f.callee for f in functions if f.callee.span.file.path == path]
    source.write_text(f'#include "{path.name}"\n{caller(callees)}')
    size = (BAND * max(1, len(callees)), HEIGHT)
    expected = untranslated(f"{text}\n{caller(callees)}", size)
    return None if expected is None else (callees, Trial(source, expected, size, include=(root,)))


def wrong_targets(row, expected, band):
    columns = np.s_[:, band * BAND : (band + 1) * BAND]
    defined = np.isfinite(expected[columns])
    return {
        target: drawn if isinstance(drawn, str) else "different pixels"
        for target, drawn in row.items()
        if isinstance(drawn, str)
        or not (abs(drawn - expected)[columns][defined] <= TOLERANCE).all()
    }


def survey(root, patterns):
    for folder in FOLDERS:
        counts, prepared = Counter(), {}
        for path in sorted((root / folder).rglob("*.glsl")):
            if patterns and not any(pattern in str(path) for pattern in patterns):
                continue
            try:
                prepared[path] = prepare(path, root)
            except SourceError as error:
                counts["files refused"] += 1
                print(error)
        counts["files that OpenGL refuses"] = sum(entry is None for entry in prepared.values())
        prepared = {path: entry for path, entry in prepared.items() if entry and entry[0]}
        rows = draw_everywhere([trial for _, trial in prepared.values()])
        for (path, (callees, trial)), row in zip(prepared.items(), rows, strict=True):
            for band, callee in enumerate(callees):
                wrong = wrong_targets(row, trial.expected, band)
                counts.update(["functions", *(t for t in TARGETS if t not in wrong)])
                if wrong:
                    print(f"{path.relative_to(root)} {callee.name}{callee.types}: {wrong}")
        print(f"== {folder}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as temporary:
        survey(install_packages(Path(temporary).resolve()), sys.argv[1:])
