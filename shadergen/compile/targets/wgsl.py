"""WGSL, for WebGPU."""

from functools import partial

from shadergen.analysis.browser_limits import safari_warnings
from shadergen.compile.pipeline import Pass
from shadergen.compile.target import Target
from shadergen.emit import wgsl
from shadergen.lower import missing_builtins, samplings, sequencing
from shadergen.lower.constant_initialisers import (
    fold_initialisers,
    is_portable_constant,
)
from shadergen.lower.constructors import simplify_constructors
from shadergen.lower.depth import limit_depth
from shadergen.lower.exceptional_constants import fold_exceptional
from shadergen.lower.fall_through import remove_fall_through
from shadergen.lower.hashes import order_hash_sums
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.matrices import lower_matrices
from shadergen.lower.operators import lower_operators
from shadergen.lower.parameters import copy_written_parameters
from shadergen.lower.swizzle_stores import split_swizzle_stores
from shadergen.lower.uniform_storage import store_as_std140
from shadergen.lower.viewport import add_viewport_origin
from shadergen.lower.zeroes import zero_unset_variables
from shadergen.support.contents import FIELD
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY

_EXPRESSIONS = sequencing.Abilities(side_effects=False, lazy_conditional=False, longest_choice=20)
_PASSES: tuple[Pass, ...] = (
    partial(zero_unset_variables, short_zeroes=True),
    fold_exceptional,
    order_hash_sums,
    add_viewport_origin,
    store_as_std140,
    missing_builtins.lower_rare_builtins,
    missing_builtins.lower_for_wgsl,
    partial(lower_matrices, non_square=True),
    partial(lower_operators, unsigned_shift_counts=True),
    partial(simplify_constructors, matrix_from_scalars=True),
    limit_depth,
    partial(fold_initialisers, is_allowed=is_portable_constant),
    partial(sequencing.sequence, abilities=_EXPRESSIONS),
    fold_exceptional,
    split_swizzle_stores,
    partial(simplify_headers, lists=False),
    remove_fall_through,
    copy_written_parameters,
)

TARGET = Target(
    "wgsl",
    "wgsl",
    {COMPUTE: ".wgsl", FRAGMENT: ".wgsl", LIBRARY: ".wgsl"},
    samplings.Abilities(implicit_level=False),
    _PASSES,
    wgsl.WgslPrinter,
    runtime="webgpu",
    validator="naga",
    computes=(FIELD,),
    warnings=safari_warnings,
    top_down=True,
    shares_uniforms=False,
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    entry_points={FRAGMENT: {"vertex": "vs_main", "fragment": "fs_main"}},
)
