"""Write ES modules that draw with WebGL 2, which can also compute any field in the browser."""

from shadergen.compile.targets import find_target
from shadergen.drops import web

ENGINE = web.bare_api(
    find_target("gles300"),
    host="gl",
    texture_type="WebGLTexture",
    generator=lambda asset, target: asset.field.shader(target) if asset.field else None,
    runtime=("webgl-floats",),
)
