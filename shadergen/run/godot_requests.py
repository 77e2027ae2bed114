"""Describe a picture's draw, and any shader's uniforms and textures, for Godot's runner.gd."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shadergen.ir.host_inputs import time_of
from shadergen.ir.padding import padded, squared
from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Piece, Texture, level_sizes
from shadergen.run.godot_wiring import wiring

Request = dict[str, Any]


def picture_request(draw: Draw, folder: Path) -> Request:
    request = drawing(draw, folder) | {"kind": "picture", "margin": draw.margin}
    request["strips"] = draw.strips
    if draw.passes:
        # Every shader is sent its own values and textures.
        unwired: Request = {"keyboard": [], "shares": {}, "channels": {}}
        wires = [each | unwired for each in wiring(draw.reflection)]
        passes = [_material(each, folder / f"pass{n}") for n, each in enumerate(draw.passes)]
        request |= {"passes": passes, "wiring": wires, "time": time_of(draw.frames - 1)}
        # The picture of a trace has another size than the passes. A cube's pass has its own.
        flat = [each.extent for each in draw.passes if "extent" not in each.reflection]
        request["pass_size"], wires[-1]["sizes"] = (*flat, draw.extent)[0], {}
    return request


def drawing(draw: Draw, folder: Path) -> Request:
    """Describe what every draw has: a material, a size and an output."""
    request = _material(draw, folder / "picture") | {"output": str(draw.output)}
    request |= {"width": draw.extent[0], "height": draw.extent[1]}
    return request | ({"film": draw.film._asdict()} if draw.film else {})


def _material(draw: Draw, stem: Path) -> Request:
    """Describe a shader and its inputs. An unlisted uniform is the wrapper's int."""
    entries = {entry["name"]: entry for entry in draw.reflection["uniforms"]}
    uniforms = []
    for name, numbers in draw.uniforms.items():
        entry = entries.get(name, {"type": "int"})
        type_ = NAMED[entry["type"]]
        value = [float(number) for number in padded(type_, tuple(numbers))]
        uniform: Request = {"name": name, "value": value, "type": squared(type_).name}
        uniform |= {"is_array": "length" in entry, "scope": entry.get("scope", "material")}
        uniforms.append(uniform | {"is_color": entry.get("color", False)})
    textures = [
        _texture(draw.textures[entry["name"]], entry, stem.with_suffix(f".{n}"))
        for n, entry in enumerate(draw.reflection["textures"])
        if entry["name"] in draw.textures and not draw.continues
    ]
    return {"code": draw.code, "uniforms": uniforms, "textures": textures}


def _upside_down(image: bytes, height: int) -> bytes:
    row = len(image) // height
    return b"".join(image[n * row : (n + 1) * row] for n in reversed(range(height)))


def _texture(texture: Texture, entry: dict[str, Any], file: Path) -> Request:
    """Write a texture as an image for each slice and level, or for each face or layer."""
    sizes = list(level_sizes(texture, entry["type"]))
    if entry.get("first_row") == "top":
        turned = map(_upside_down, texture.levels, (height for _, height, _ in sizes))
        texture = texture._replace(levels=tuple(turned))
    in_bytes = _in_bytes(texture) if entry.get("is_imported") else None
    texture = in_bytes or texture
    if entry["type"] == "sampler3D":
        pieces = [
            (size, False, data)
            for size, level in zip(sizes, _slices(texture, entry["type"]), strict=True)
            for data in level
        ]
    else:
        pieces = [(sizes[0], len(sizes) > 1, data) for data in layers_of(texture, entry["type"])]
    file.write_bytes(b"".join(data for _, _, data in pieces))
    images = [
        {"width": size[0], "height": size[1], "mipmaps": mipmaps, "bytes": len(data)}
        for size, mipmaps, data in pieces
    ]
    stored = {"file": str(file), "size": texture.size, "is_8_bit": bool(in_bytes)}
    return entry | stored | {"images": images}


def _in_bytes(texture: Texture) -> Texture | None:
    """Return it in 8 bits if they hold it. Godot decodes only such a texture for `source_color`."""
    import numpy as np

    levels = [255 * np.frombuffer(level, "<f4") for level in texture.levels]
    if not np.allclose(levels[0], levels[0].round().clip(0, 255), rtol=0, atol=1e-4):
        return None
    return texture._replace(levels=tuple(each.round().astype("u1").tobytes() for each in levels))


def _slices(texture: Texture, type_name: str) -> list[list[bytes]]:
    return [
        [level[n * len(level) // depth : (n + 1) * len(level) // depth] for n in range(depth)]
        for level, (_, _, depth) in zip(
            texture.levels, level_sizes(texture, type_name), strict=True
        )
    ]


def layers_of(texture: Texture, type_name: str) -> list[bytes]:
    """Return each face or layer with its mipmaps after it. A volume is one layer."""
    if NAMED[type_name].shape == "3D":
        return [b"".join(texture.levels)]
    return [b"".join(layer) for layer in zip(*_slices(texture, type_name), strict=True)]


def mesh_of(channels: Mapping[str, Piece], indices: Piece, instances: int = 1) -> Request:
    """Describe a mesh by its channels of floats, which have the names that a shader reads."""
    pieces = {**channels, "INDEX": indices}
    arrays = {name: [str(file), offset, length] for name, (file, offset, length) in pieces.items()}
    return {"arrays": arrays, "instances": instances}
