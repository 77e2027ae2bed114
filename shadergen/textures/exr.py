"""Read what OpenEXR has and other images lack: windows, cubes, and luminance with chroma."""

from pathlib import Path

import numpy as np

from shadergen.support.sizes import parse_size
from shadergen.textures.texels import Texels, interpolate

MAGIC = b"v/1\x01"
# The x and y of red, green, blue and white, unless a file states its own.
_REC_709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)


def in_display_window(pixels: Texels, corner: tuple[int, int], size: tuple[int, int]) -> Texels:
    """Crop or pad the stored pixels, which start at `corner`, to the picture's `size`."""
    if corner == (0, 0) and size == pixels.shape[1::-1]:
        return pixels
    (x, y), (width, height) = corner, parse_size(size, 2)
    picture = np.zeros((height, width, pixels.shape[-1]), pixels.dtype)
    seen = pixels[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    picture[max(y, 0) :, max(x, 0) :][: seen.shape[0], : seen.shape[1]] = seen
    return picture


def cube_faces(column: Texels) -> Texels:
    """Turn a column of OpenEXR's faces into those of graphics APIs, each of which is its mirror."""
    side = column.shape[1]
    if len(column) != 6 * side:
        raise ValueError("it is marked as a cube, but is no column of six square faces")
    faces = column.reshape(6, side, side, -1)
    return np.stack([f[::-1] if n in (2, 3) else f[:, ::-1] for n, f in enumerate(faces)])


def has_chroma(path: Path) -> bool:
    import OpenEXR

    channels = OpenEXR.File(str(path), header_only=True).header()["channels"]
    return {"Y", "RY", "BY"} <= {channel.name for channel in channels}


def read_luminance_and_chroma(path: Path) -> Texels:
    """Read luminance and chroma as RGBA. OpenImageIO refuses chroma of half the resolution."""
    import OpenEXR

    header = OpenEXR.File(str(path), header_only=True).header()
    (start, end), (first, last) = header["dataWindow"], header["displayWindow"]
    width, height = parse_size(tuple(map(int, end - start + 1)), 2)
    channels = OpenEXR.File(str(path), separate_channels=True).channels()

    def plane(name: str) -> Texels:
        channel = channels[name]
        wide = interpolate(channel.pixels, np.arange(width) / channel.xSampling, 1)
        return interpolate(wide, np.arange(height) / channel.ySampling, 0)

    luminance = plane("Y")
    red, blue = ((plane(name) + 1) * luminance for name in ("RY", "BY"))
    weights = _luminance_weights(header.get("chromaticities", _REC_709))
    green = (luminance - weights[0] * red - weights[2] * blue) / weights[1]
    alpha = plane("A") if "A" in channels else np.ones_like(luminance)
    (x, y), (across, down) = map(int, start - first), map(int, last - first + 1)
    return in_display_window(np.stack([red, green, blue, alpha], -1), (x, y), (across, down))


def _luminance_weights(chromaticities: tuple[float, ...]) -> Texels:
    x, y = np.reshape(chromaticities, (4, 2)).T
    colors = np.stack([x, y, 1 - x - y])
    amounts = np.linalg.solve(colors[:, :3], colors[:, 3] / y[3])
    return np.asarray(amounts * y[:3], np.float32)
