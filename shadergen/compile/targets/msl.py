"""Metal's shading language, which spirv-cross makes from SPIR-V. Nothing here runs it."""

from dataclasses import replace

from shadergen.compile.targets import spirv
from shadergen.emit import bridge
from shadergen.emit.vulkan import MetalPrinter

TARGET = replace(
    spirv.TARGET,
    name="msl",
    extensions=dict.fromkeys(("compute", "fragment", "library"), ".metal"),
    runtime="",
    validator="",
    entry_points={stage: {stage: "main0"} for stage in ("compute", "fragment")},
    printer=MetalPrinter,
    shares_uniforms=False,
    translate=bridge.to_msl,
    assemble=None,
)
