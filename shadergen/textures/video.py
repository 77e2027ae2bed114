"""Write MP4 through ffmpeg."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.support import children
from shadergen.support.errors import MissingToolError, warn
from shadergen.support.sizes import Size, format_size
from shadergen.support.tools import FFMPEG
from shadergen.textures.marks import TEXT_MARK

if TYPE_CHECKING:
    from shadergen.textures.texels import Texels

# Every player takes this format. Its colour space is stated twice: newer releases of ffmpeg read
# it only from the frames, and older ones from the options.
_FILTERS = (
    "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=yuv420p,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
)
_ENCODING = f"""-vf {_FILTERS} -c:v libx264 -crf 16 -preset fast -colorspace bt709
    -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv -movflags +faststart
    -f mp4""".split()


def require_ffmpeg() -> str:
    """Return the version of ffmpeg, or raise if it is missing or cannot write H.264."""
    about = FFMPEG.run("-version")
    if "--enable-libx264" not in about:
        raise MissingToolError("this ffmpeg lacks the H.264 encoder libx264")
    return about.partition(" Copyright")[0]


def write_mp4(path: Path, frames: Iterable[Texels], size: Size, fps: float) -> None:
    """Write an MP4. It has no alpha, so the frames are shown over black."""
    import numpy as np

    even = tuple(side + side % 2 for side in size)
    if even != size:
        warn(f"an MP4's sides are even, so the last row or column repeats: {format_size(even)}")
    given = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", format_size(even), "-r", f"{fps:f}")
    command = [FFMPEG.find(), "-v", "error", "-y", *given, "-i", "-", *_ENCODING]
    command += ["-metadata", f"comment={TEXT_MARK.decode()}", f"file:{path}"]
    with (
        tempfile.TemporaryFile() as log,
        children.start(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg,
    ):
        assert ffmpeg.stdin
        try:
            with suppress(BrokenPipeError):
                for frame in frames:
                    shown = (frame[..., :3] * frame[..., 3:].astype(np.uint16) + 127) // 255
                    margins = (0, size[1] % 2), (0, size[0] % 2), (0, 0)
                    ffmpeg.stdin.write(np.pad(shown.astype(np.uint8), margins, "edge").tobytes())
            ffmpeg.communicate()
        finally:
            ffmpeg.kill()
        if ffmpeg.returncode:
            log.seek(0)
            said = log.read().decode(errors="replace").strip().partition("\n")[0]
            raise OSError(f"ffmpeg failed: {said or f'status {ffmpeg.returncode}'}")
