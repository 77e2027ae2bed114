"""HLSL for Shader Model 5."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.target import Target
from shadergen.emit import wgsl
from shadergen.emit.hlsl import HlslPrinter
from shadergen.lower import missing_builtins, samplings, sequencing
from shadergen.lower.aggregates import declare_aggregates, return_arrays_as_parameters
from shadergen.lower.constant_comparisons import fold_comparisons
from shadergen.lower.constant_initialisers import fold_initialisers, is_portable_constant
from shadergen.lower.constructors import simplify_constructors
from shadergen.lower.exceptional_constants import fold_exceptional
from shadergen.lower.fall_through import remove_fall_through
from shadergen.lower.hashes import order_hash_sums
from shadergen.lower.indexed_stores import spell_out_indexed_stores
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.matrices import lower_matrices
from shadergen.lower.operators import lower_operators
from shadergen.lower.switch_chains import avoid_inner_jumps
from shadergen.lower.uniform_storage import store_as_std140
from shadergen.lower.viewport import add_viewport_origin
from shadergen.lower.zeroes import zero_unset_variables
from shadergen.support.contents import FIELD
from shadergen.support.stages import COMPUTE, FRAGMENT, LIBRARY

# Before 2021, HLSL evaluates both sides of `?:`, `&&` and `||`.
_EXPRESSIONS = sequencing.Abilities(
    side_effects=False, lazy_conditional=False, short_circuits=False
)
HLSL_PASSES: tuple[Pass, ...] = (
    zero_unset_variables,
    fold_exceptional,
    order_hash_sums,
    missing_builtins.lower_rare_builtins,
    missing_builtins.lower_for_hlsl,
    partial(lower_matrices, non_square=True),
    partial(lower_operators, unsigned_shift_counts=False),
    partial(simplify_constructors, matrix_from_scalars=True),
    partial(fold_initialisers, is_allowed=is_portable_constant),
    return_arrays_as_parameters,
    declare_aggregates,
    partial(sequencing.sequence, abilities=_EXPRESSIONS),
    fold_comparisons,
    spell_out_indexed_stores,
    partial(simplify_headers, lists=True),
    remove_fall_through,
    avoid_inner_jumps,
)

TARGET = Target(
    "hlsl",
    "hlsl",
    dict.fromkeys((COMPUTE, FRAGMENT, LIBRARY), ".hlsl"),
    samplings.Abilities(implicit_level=False),
    (add_viewport_origin, store_as_std140, *HLSL_PASSES),
    HlslPrinter,
    runtime="hlsl",
    validator="glslang-hlsl",
    library_host="{}void main() {{}}\n",
    computes=(FIELD,),
    top_down=True,
    bindings=(wgsl.UNIFORM_BINDING, wgsl.OUTPUT_BINDING),
    shares_uniforms=False,
)
