"""SPIR-V for Vulkan, which glslang makes from GLSL."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.target import Target
from shadergen.emit import wgsl
from shadergen.emit.vulkan import VulkanPrinter
from shadergen.lower import missing_builtins, samplings, sequencing
from shadergen.lower.constant_initialisers import (
    fold_initialisers,
    is_portable_constant,
)
from shadergen.lower.exceptional_constants import fold_exceptional
from shadergen.lower.fall_through import remove_fall_through
from shadergen.lower.hashes import order_hash_sums
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.matrices import lower_matrices
from shadergen.lower.uniform_storage import store_as_std140
from shadergen.lower.viewport import add_viewport_origin
from shadergen.lower.zeroes import zero_unset_variables
from shadergen.support.contents import FIELD
from shadergen.support.spirv import to_spirv
from shadergen.support.stages import COMPUTE, FRAGMENT

# wgpu reads SPIR-V with naga, so what WGSL lacks is best left out of it as well.
SPIRV_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    fold_exceptional,
    order_hash_sums,
    missing_builtins.lower_rare_builtins,
    missing_builtins.lower_for_spirv,
    partial(lower_matrices, non_square=True),
    partial(fold_initialisers, is_allowed=is_portable_constant),
    partial(sequencing.sequence, abilities=sequencing.Abilities(side_effects=False)),
    partial(simplify_headers, lists=True),
    remove_fall_through,
)

TARGET = Target(
    "spirv",
    "vulkan",
    {COMPUTE: ".spv", FRAGMENT: ".spv"},
    samplings.Abilities(implicit_level=False),
    (add_viewport_origin, store_as_std140, *SPIRV_PASSES),
    VulkanPrinter,
    runtime="webgpu",
    validator="spirv-val",
    computes=(FIELD,),
    top_down=True,
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    assemble=to_spirv,
)
