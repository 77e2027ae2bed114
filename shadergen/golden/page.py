"""Write the report as one HTML file that contains its pictures, style and script."""

import base64
import hashlib
import io
import os
import tempfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from shadergen.golden import results
from shadergen.golden.compare import ROUNDING, compare, errors, in_255ths
from shadergen.golden.results import Evidence, Report, Result, boosted_diff, nan_marked
from shadergen.support import templates
from shadergen.support.files import replacing
from shadergen.support.paths import display, source_name
from shadergen.support.shells import shell_line
from shadergen.support.sizes import atlas_tiles
from shadergen.support.stages import NATIVE
from shadergen.textures.images import write_png
from shadergen.textures.texels import Texels, to_atlas, to_floats, to_format

_ORDER = (results.FAILED, results.NOT_RUN, results.PASSED)


def write_page(path: Path, report: Report) -> None:
    cases = (list(row.values()) for row in report.rows.values())
    rows = sorted(cases, key=lambda row: min(_ORDER.index(r.status) for r in row))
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
            unused=[_unused(path, report) for path in report.unused],
        )
        with scratch.open("w", encoding="utf-8", errors="replace", newline="") as page:
            page.writelines(parts)


def _unused(golden: Path, report: Report) -> dict[str, str]:
    """Say what to do about a golden that no case uses, and give the command that deletes it."""
    advice = "If its case is gone or has another name, delete it"
    for library in (each for each in report.libraries if source_name(each) == golden.stem):
        advice = f"{display(library)} has no entry point. Give it one again, or delete the golden"
    command = shell_line(["del" if os.name == "nt" else "rm", display(golden)])
    return {"path": display(golden), "advice": advice, "command": command}


class _Pictures:
    """Stores each distinct picture once, since most targets draw identical pixels."""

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
    told = ("case", "target", "status", "message", "advice", "command")
    details = {key: vars(result)[key] for key in told}
    if not result.is_of_pixels and result.error is not None:
        details["figures"] = [("Largest error", f"{result.error:.3g} of the usual range")]
    if not (evidence := result.evidence):
        return details
    expected, actual = evidence.expected() if evidence.expected else None, evidence.actual()
    # A field may hold any numbers; those beyond 0 to 1 are scaled to fit.
    finite = (values := to_floats(actual if expected is None else expected))[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=1))
    low, high = (0, 1) if evidence.content.is_displayed else (low, high)

    def views(name: str, texels: Texels) -> dict[str, Any]:
        scaled = (to_floats(texels) - low) / (high - low)
        rgb = nan_marked(scaled)[..., : 3 + evidence.content.is_displayed]
        alpha = scaled[..., 3:]
        alpha = nan_marked(alpha)[..., :3] if np.isnan(alpha).any() else alpha
        return _picture(name, texels) | {"rgb": pictures.add(rgb), "alpha": pictures.add(alpha)}

    details |= {"actual": views(evidence.names[1], actual), "figures": []}
    if expected is not None:
        details["expected"] = views(evidence.names[0], expected)
        expected = expected if expected.shape == actual.shape else None
    if expected is not None:
        diff = boosted_diff(expected, actual, evidence.tolerance)
        details["diff"] = _picture("Difference", diff) | {"rgb": pictures.add(diff[..., :3])}
    if (is_nan := np.isnan(actual)).any():
        pixels = is_nan.any(axis=-1)
        place = tuple(map(int, np.unravel_index(pixels.argmax(), pixels.shape)))
        figures = [("NaN pixels, in magenta", f"{pixels.sum():,} of {pixels.size:,}")]
        figures += _pixel("First of them", place, evidence, expected, actual)
        details |= {"figures": figures, "worst": place[::-1], "view": _view(is_nan)}
    elif expected is not None:
        details |= _figures(evidence, expected, actual)
    if evidence.output:
        details["figures"].insert(0, ("Output", evidence.output))
    if (low, high) != (0, 1):
        details["figures"].append(("Shown from black to white", f"{low:.4g} to {high:.4g}"))
    return details


def _picture(name: str, texels: Texels) -> dict[str, Any]:
    """Describe a picture, or a volume whose slices lie in `columns` columns."""
    size = texels.shape[-2::-1]
    return {"name": name, "size": size, "columns": atlas_tiles(size)[0] if len(size) == 3 else 1}


def _figures(evidence: Evidence, expected: Texels, actual: Texels) -> dict[str, Any]:
    found = compare(expected, actual, evidence.tolerance, evidence.outliers)
    error = errors(expected, actual)
    allowed = f", {evidence.outliers:.2%} allowed" if evidence.outliers else ""
    allowed += f", {found.forgiven} forgiven on edges" * bool(found.forgiven)
    unit = " of the usual range" * (expected.dtype.kind == "f")
    figures = [
        ("Largest error", f"{in_255ths(found.largest)}{unit} in {'RGBA'[found.worst[-1]]}"),
        ("Mean error", in_255ths(float(error.mean())) + unit),
        ("Tolerance", in_255ths(evidence.tolerance) + unit),
        ("Pixels beyond it", f"{found.pixels_off:,} of {found.pixels:,}{allowed}"),
    ]
    if not found.largest:
        return {"figures": figures}
    figures += _pixel("Worst pixel", place := found.worst[:-1], evidence, expected, actual)
    view = _view(error > evidence.tolerance * ROUNDING)
    return {"figures": figures, "worst": place[::-1], "view": view}


def _view(is_wrong: Texels) -> str:
    return "alpha" if is_wrong[..., 3].any() and not is_wrong[..., :3].any() else "rgb"


def _pixel(
    title: str, place: tuple[int, ...], evidence: Evidence, expected: Texels | None, actual: Texels
) -> list[tuple[str, str]]:
    """Describe one pixel's expected and actual values, both in the golden's unit."""
    golden = actual if expected is None else expected
    is_8_bit = evidence.content.is_displayed or golden.dtype == np.uint8

    def color(texels: Texels) -> str:
        values = to_floats(texels[place]) * (255 if is_8_bit else 1)
        words = ("NaN" if np.isnan(value) else f"{value:.5g}" for value in values.tolist())
        return "  ".join(words) + "  (of 255)" * is_8_bit

    coordinates = ", ".join(f"{axis} {n}" for axis, n in zip("xyz", place[::-1], strict=False))
    coordinates += ", from the top left"
    if evidence.content.is_upright and evidence.content.stage is not NATIVE:  # Godot's counts down
        coordinates += f"\nfragCoord is {place[-1] + 0.5}, {len(actual) - place[-2] - 0.5}"
    both = zip(evidence.names, (expected, actual), strict=True)
    there = [(f"{name} there", color(texels)) for name, texels in both if texels is not None]
    return [(title, coordinates), *there]
