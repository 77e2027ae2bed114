"""The job of a shader in Godot's own language: the scene around it, and its picture."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.ir import camera
from shadergen.jobs.job import Job, Texels
from shadergen.jobs.named import write_piece
from shadergen.run.draws import Attribute, Draw, Geometry
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.reflection import Reflection

if TYPE_CHECKING:
    from shadergen.front.gdshader import GodotShader
    from shadergen.jobs.request import Request
    from shadergen.jobs.shapes import Mesh
    from shadergen.project.settings import Bound

_DARKENING = ("blend_mul", "blend_sub")
# These show nothing where nothing lies behind them.
_NEEDING_SCREEN = (*_DARKENING, "shadow_to_opacity")
# In a smaller viewport, the screen is black to a canvas item of the Compatibility renderer.
_SMALLEST_SCREEN = 41


@dataclass(frozen=True)
class GodotShaderJob(Job):
    takes = ("mesh",)

    program: GodotShader
    mesh: Mesh | None = None

    def with_inputs(self, request: Request, bound: Bound) -> GodotShaderJob:
        from shadergen.front.gdshader import OF_SCREEN, SCREEN, TEXTURE
        from shadergen.jobs.godot_images import card
        from shadergen.jobs.meshes import load_mesh
        from shadergen.textures.sampled import load_texture

        program, words = self.program, self.program.words
        if request.mesh is not None and not program.shader_type.has_mesh:
            raise UsageError(f"only a spatial shader lies on a mesh, and {program.name} is not one")
        reads_screen = "hint_screen_texture" in words and not program.has_linear_light
        least = 2 if program.shader_type.has_mesh else _SMALLEST_SCREEN * reads_screen
        if min(self.size) < least:
            raise UsageError(f"Godot needs at least {least}x{least} pixels for {program.name}")
        unset: dict[str, Path | Texels] = dict(program.global_images)
        if not words.isdisjoint(("TEXTURE", "TEXTURE_PIXEL_SIZE")):
            unset[TEXTURE.name] = card(is_sprite=True)
        if not words.isdisjoint((*OF_SCREEN, *_NEEDING_SCREEN)):
            unset[SCREEN.name] = card(is_sprite=False)
        textures = {
            name: load_texture(program.parameters[name], source)
            for name, source in unset.items()
            if name in program.parameters and name not in self.textures
            if program.scopes[name] in ("scene", "global")
        }
        mesh = load_mesh(request.mesh or "sphere") if program.shader_type.has_mesh else None
        return replace(self, textures={**textures, **self.textures}, mesh=mesh)

    @property
    def _by_channel(self) -> bool:
        return False

    @property
    def _is_hdr(self) -> bool:
        """Without HDR, Mobile has only two bits for a mesh's alpha."""
        is_mobile_mesh = self.program.renderer == "mobile" and self.mesh is not None
        return is_mobile_mesh or self.program.settings["hdr_2d"] == "true"

    def _is_set(self, entry: Reflection) -> bool:
        """Godot gives the other uniforms their defaults, but does not see the project's globals."""
        return entry["name"] in self.values or entry["scope"] == "global"

    def draws(self, slab: range, output: Path, offset: int = 0) -> list[Draw]:
        from shadergen.jobs.godot_images import BORDER, FACES

        (draw,) = super().draws(slab, output, offset)
        program, extent, field_of_view = self.program, self.size, camera.FIELD_OF_VIEW
        if program.shader_type.is_panorama:
            side = min(max(self.size[1], self.size[0] // 2, 16), limits.CUBE_SIDE)
            extent = (side + 2 * BORDER,) * 2
            field_of_view = math.degrees(2 * math.atan(extent[0] / side))
        given = {n: v for n, v in self.values.items() if program.scopes[n] == "scene"}
        view = {each.name: each.default for each in program.shader_type.scene} | given
        lens = (field_of_view, camera.NEAR, camera.FAR)
        seen = {"time": self.time, "eye": camera.EYE, "lens": lens, "faces": FACES, **view}
        seen |= {"is_hdr": self._is_hdr, "dark_lights": _dark_lights(program.words)}
        draw = draw._replace(
            reflection=draw.reflection | {"view": seen},
            textures=dict(self.textures),
            extent=extent,
            margin=0,
            geometry=_geometry(self.mesh, output) if self.mesh else None,
        )
        return [draw]

    def read(self, slab: range, draws: Sequence[Draw]) -> Texels:
        import numpy as np

        from shadergen.jobs.godot_images import panorama, straightened
        from shadergen.textures.texels import linear_to_srgb, srgb_to_linear

        (draw,), program = draws, self.program
        images = np.fromfile(draw.output, "<f2").reshape(-1, *draw.extent[::-1], 4)
        is_sky = program.shader_type.is_panorama
        image = np.nan_to_num(panorama(images, self.size) if is_sky else images[0].astype("f4"))
        image = image.clip(0)
        # The renderers other than Compatibility blend 3D in linear light, and with HDR also 2D.
        is_hdr = program.has_linear_light and self._is_hdr
        is_linear = is_hdr or (program.has_linear_light and self.mesh is not None)
        if is_linear and not is_hdr:
            image[..., :3] = srgb_to_linear(image[..., :3])
        if not program.words.isdisjoint(_DARKENING):
            image[..., 3] = 1  # These modes also lower the screen's alpha, which no window shows.
        if "blend_disabled" not in program.words:
            image = straightened(image)
        if is_linear:
            image[..., :3] = linear_to_srgb(image[..., :3])
        return image


def _dark_lights(words: frozenset[str]) -> int:
    """Count the further lights that a sky takes for granted. Godot leaves a missing one unset."""
    read = {int(word[5]) for word in words if re.fullmatch(r"LIGHT[1-3]_[A-Z]+", word)}
    return max((n for n in read if f"LIGHT{n}_ENABLED" not in words), default=0)


def _geometry(mesh: Mesh, output: Path) -> Geometry:
    """Write a mesh as Godot has one: v grows downwards, and the front is clockwise."""
    from shadergen.ir.godot_channels import USUAL_CHANNELS
    from shadergen.run.godot_programs import as_stored

    attributes = {}
    for usual, values in mesh.attributes.items():
        name = USUAL_CHANNELS[usual].name
        piece = write_piece(as_stored(name, values), output.with_suffix(f".{name}"))
        attributes[name] = Attribute(piece)
    indices = write_piece(mesh.triangles[:, ::-1], output.with_suffix(".indices"))
    return Geometry(attributes, len(mesh.attributes["position"]), indices)
