"""HLSL for Shader Model 5, which spirv-cross makes from SPIR-V."""

from dataclasses import replace

from shadergen.compile.targets import spirv
from shadergen.emit import bridge

TARGET = replace(
    spirv.TARGET,
    name="hlsl",
    extensions=dict.fromkeys(("compute", "fragment", "library"), ".hlsl"),
    runtime="hlsl",
    validator="glslang-hlsl",
    library_host="{}void main() {{}}\n",
    translate=bridge.to_hlsl,
    assemble=None,
)
