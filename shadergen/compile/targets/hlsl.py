"""HLSL for Shader Model 5."""

from shadergen.compile.target import Target
from shadergen.compile.targets import spirv
from shadergen.emit import wgsl
from shadergen.emit.hlsl_kernels import HlslKernelPrinter
from shadergen.ir.builtins import Language
from shadergen.lower.legalize.buffers import is_structured
from shadergen.support.contents import FIELD
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY, PROGRAM

# It is run by way of SPIR-V, and so also does without all that that lacks.
_ABILITIES = spirv.TARGET.can._replace(
    language=Language.HLSL,
    lacks_values=("gl_PointSize", "gl_PointCoord", "gl_NumWorkGroups"),
    global_ports=False,
    holds_buffer=is_structured,
    buffer_blocks=False,
    safe_outside=("imageLoad", "imageStore"),
    divergent_barriers=False,
    whole_coordinates=False,
    constant_comparisons=False,
    # Before 2021, HLSL evaluates both sides of `?:`, `&&` and `||`.
    lazy_conditional=False,
    short_circuits=False,
    mixed_operands=False,
    converting_constructors=False,
    aggregate_values=False,
    indexed_stores=False,
    inner_jumps=("return",),
)

TARGET = Target(
    "hlsl",
    "hlsl",
    dict.fromkeys((COMPUTE, FRAGMENT, LIBRARY, PROGRAM), ".hlsl"),
    _ABILITIES,
    HlslKernelPrinter,
    runtime="hlsl",
    validator="glslang-hlsl",
    library_host="{}void main() {{}}\n",
    computes=(FIELD,),
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    shares_uniforms=False,
    entry_points={PROGRAM: {"vertex": "vs_main", "fragment": "fs_main"}},
)
