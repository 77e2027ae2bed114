"""Read PNG and JPEG files with JavaScript's decoders, in place of OpenImageIO."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from shadergen.support.sizes import parse_size
from shadergen.textures.marks import FIELD_KEY
from shadergen.textures.readers import Contents, image_contents

_PNG, _JPEG = b"\x89PNG", b"\xff\xd8"
_FIELD_MARK = re.compile(rb"(....)tEXt(%b\0)" % FIELD_KEY.encode(), re.DOTALL)


def read_image(path: Path, host: Any) -> Contents:
    from pyodide.ffi import to_js

    if not (content := path.read_bytes()).startswith((_PNG, _JPEG)):
        raise ValueError("of the image formats, the npm package reads only PNG and JPEG")
    if is_png := content.startswith(_PNG):
        parse_size(struct.unpack_from(">2I", content, 16), 2)
    image = host.decodeImage(to_js(content), "png" if is_png else "jpeg")
    if image.fault:
        raise ValueError(image.fault)
    dtype = f"<u{image.data.BYTES_PER_ELEMENT}"
    pixels = np.frombuffer(image.data.to_bytes(), dtype).reshape(image.height, image.width, 4)
    mark = b""
    if found := _FIELD_MARK.search(content):
        mark = content[found.end() : found.start(2) + int.from_bytes(found[1])]
    names = tuple("RGBA"[: image.channels])
    return image_contents(pixels[..., : image.channels], names, mark.decode("latin-1"))
