"""GLSL ES 3.00, for WebGL 2 and OpenGL ES."""

from functools import partial

from shadergen.analysis.browser_limits import angle_warnings
from shadergen.compile.pipeline import Pass
from shadergen.compile.target import Target
from shadergen.emit.glsl import GlslPrinter
from shadergen.lower import samplings, sequencing
from shadergen.lower.constant_initialisers import (
    fold_initialisers,
    is_glsl_constant,
)
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.non_square_constants import fold_non_square_constructors
from shadergen.lower.zeroes import zero_unset_variables
from shadergen.support.stages import FRAGMENT, LIBRARY

_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    fold_non_square_constructors,
    partial(fold_initialisers, is_allowed=is_glsl_constant),
    partial(sequencing.sequence, abilities=sequencing.Abilities()),
    partial(simplify_headers, lists=True),
)

TARGET = Target(
    "gles300",
    "gles300",
    {FRAGMENT: ".frag", LIBRARY: ".glsl"},
    samplings.Abilities(),
    _PASSES,
    GlslPrinter,
    runtime="opengl",
    runtime_feature="es",
    validator="glslang",
    library_host="#version 300 es\n{}void main() {{}}\n",
    vertex_shader=True,
    warnings=angle_warnings,
)
