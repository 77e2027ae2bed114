"""Metal's shading language, which spirv-cross makes from SPIR-V. Nothing here runs it."""

from dataclasses import replace

from shadergen.compile.targets import spirv
from shadergen.emit import bridge
from shadergen.emit.vulkan import MetalPrinter
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY, PROGRAM, VERTEX

TARGET = replace(
    spirv.TARGET,
    name="msl",
    can=spirv.TARGET.can._replace(safe_outside=()),
    extensions=dict.fromkeys((COMPUTE, FRAGMENT, LIBRARY), ".metal")
    | {PROGRAM: ".frag.metal", VERTEX: ".vert.metal"},
    runtime="",
    validator="",
    entry_points={
        stage: {each.name: "main0" for each in stage.parts or (stage,)}
        for stage in (COMPUTE, FRAGMENT, PROGRAM)
    },
    printer=MetalPrinter,
    shares_uniforms=False,
    translate=bridge.to_msl,
    assemble=None,
)
