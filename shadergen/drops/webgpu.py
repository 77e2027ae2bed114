"""Write ES modules that draw with WebGPU."""

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target
from shadergen.drops import web
from shadergen.drops.contents import Asset
from shadergen.support.stages import COMPUTE, PROGRAM, stage_of


def _generator(asset: Asset, target: Target) -> Shader | None:
    if asset.field is None or asset.layout.mipmaps:  # WebGPU makes no mipmaps
        return None
    shader = asset.field.shader(target)
    # It stores only to textures of four channels, so other formats compile to a wider one.
    has_format = shader.reflection["format"] == asset.field.format
    return shader if has_format and stage_of(shader.reflection).is_dispatched else None


ENGINE = web.bare_api(find_target("wgsl"), "device", "GPUTexture", _generator)
ENGINE = ENGINE._replace(stages=(PROGRAM, COMPUTE))
