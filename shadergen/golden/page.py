"""The report as one HTML file, with its pictures, style and script inside."""

import base64
import hashlib
import io
import tempfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from shadergen.golden.compare import compare, errors, in_255ths
from shadergen.golden.results import (
    DIFF_GAIN,
    FAILED,
    NOT_RUN,
    PASSED,
    Evidence,
    Report,
    Result,
    boosted_diff,
)
from shadergen.support import templates
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing
from shadergen.support.paths import display
from shadergen.support.sizes import atlas_tiles
from shadergen.textures.images import write_png
from shadergen.textures.texels import Texels, to_atlas, to_floats, to_format

_MARK = b'<meta name="generator" content="shadergen">'
_ORDER = (FAILED, NOT_RUN, PASSED)


def write_page(path: Path, report: Report) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if _MARK not in file.read(1024):
                raise UsageError(f"{display(path)} is not a report; choose another --report folder")
    cases: dict[str, list[Result]] = {}
    for result in report.results:
        cases.setdefault(result.case, []).append(result)
    rows = sorted(cases.values(), key=lambda row: min(_ORDER.index(r.status) for r in row))
    with tempfile.TemporaryFile("w+", encoding="ascii") as urls, replacing(path) as scratch:
        pictures = _Pictures(urls)
        details = [[_details(result, pictures) for result in row] for row in rows]
        urls.seek(0)
        parts = templates.stream(
            "pages/report.html",
            report=report,
            rows=rows,
            data={"results": details, "drivers": dict(report.drivers)},
            urls=map(str.strip, urls),
            unused=list(map(display, report.unused)),
            gain=DIFF_GAIN,
        )
        with scratch.open("w", encoding="utf-8", errors="replace", newline="") as page:
            page.writelines(parts)


class _Pictures:
    """Each distinct picture is stored once: most targets draw the very same pixels."""

    def __init__(self, urls: IO[str]) -> None:
        self._urls = urls
        self._numbers: dict[tuple[tuple[int, ...], bytes], int] = {}

    def add(self, texels: Texels) -> int:
        pixels = to_format(to_atlas(texels), "rgba8")
        key = pixels.shape, hashlib.sha256(pixels.tobytes()).digest()
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            write_png(png := io.BytesIO(), pixels)
            self._urls.write(f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}\n")
        return self._numbers[key]


def _details(result: Result, pictures: _Pictures) -> dict[str, Any]:
    details = {key: getattr(result, key) for key in ("case", "target", "status", "message")}
    if not (evidence := result.evidence):
        return details
    expected, actual = evidence.expected() if evidence.expected else None, evidence.actual()
    size = actual.shape[-2::-1]
    # A field may hold any numbers; those beyond 0 to 1 are scaled to fit.
    finite = (values := to_floats(actual if expected is None else expected))[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=1))

    def views(texels: Texels) -> dict[str, int]:
        if evidence.is_picture:
            return {"rgb": pictures.add(texels)}
        scaled = (to_floats(texels) - low) / (high - low)
        return {"rgb": pictures.add(scaled[..., :3]), "alpha": pictures.add(scaled[..., 3:])}

    details |= {"size": size, "columns": atlas_tiles(size)[0] if len(size) == 3 else 1}
    details |= {"actual": views(actual), "figures": []}
    if expected is not None:
        details |= {"expected": views(expected), **_figures(evidence, expected, actual)}
        details["diff"] = {"rgb": pictures.add(boosted_diff(expected, actual)[..., :3])}
    if (low, high) != (0, 1):
        details["figures"].append(("Shown from black to white", f"{low:.4g} to {high:.4g}"))
    return details


def _figures(evidence: Evidence, expected: Texels, actual: Texels) -> dict[str, Any]:
    found = compare(expected, actual, evidence.tolerance, evidence.outliers)
    place = found.worst[:-1]

    def color(texels: Texels) -> str:
        return "  ".join(f"{value:.4g}" for value in texels[place].tolist())

    allowed = f", {evidence.outliers:.2%} allowed" if evidence.outliers else ""
    allowed += f", {found.forgiven} forgiven on edges" * bool(found.forgiven)
    coordinates = ", ".join(f"{axis} {n}" for axis, n in zip("xyz", place[::-1], strict=False))
    figures = [
        ("Largest error", f"{in_255ths(found.largest)} in {'RGBA'[found.worst[-1]]}"),
        ("Mean error", in_255ths(float(errors(expected, actual).mean()))),
        (
            "Tolerance",
            in_255ths(evidence.tolerance) + " of the range" * (expected.dtype.kind == "f"),
        ),
        ("Pixels beyond it", f"{found.pixels_off:,} of {found.pixels:,}{allowed}"),
    ]
    if not found.largest:
        return {"figures": figures}
    figures.append(("Worst pixel", coordinates))
    figures += [("Expected there", color(expected)), ("Actual there", color(actual))]
    return {"figures": figures, "worst": place[::-1]}
