"""What the four CPU twins have in common."""

from collections.abc import Callable
from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.target import Target
from shadergen.emit.placement import Placement
from shadergen.emit.printer import Printer
from shadergen.ir.tree import Callee, Module
from shadergen.lower import samplings, sequencing
from shadergen.lower.constructors import simplify_constructors
from shadergen.lower.cpu_integers import wrap_integers
from shadergen.lower.cpu_limits import refuse_gpu_features
from shadergen.lower.fall_through import remove_fall_through
from shadergen.lower.field_export import export_field
from shadergen.lower.flow import tidy_flow
from shadergen.lower.folding import convert_fractions
from shadergen.lower.hashes import order_hash_sums
from shadergen.lower.indexed_stores import spell_out_indexed_stores
from shadergen.lower.missing_builtins import lower_rare_builtins
from shadergen.lower.mutable_globals import start_globals_afresh
from shadergen.lower.operators import lower_operators
from shadergen.lower.prune import prune
from shadergen.lower.safe_indices import clamp_indices
from shadergen.lower.scalar_builtins import lower_inverses, lower_scalar_builtins
from shadergen.lower.scalars import split_into_scalars
from shadergen.lower.specialising import specialise_library
from shadergen.lower.temporaries import number_namesakes, tidy_temporaries
from shadergen.lower.zeroes import zero_unset_variables
from shadergen.support.stages import FRAGMENT, LIBRARY


def scalar_passes(
    is_plain: Callable[[Callee], bool], *, signed_wraps: bool, casts_bits: bool = False
) -> tuple[Pass, ...]:
    """`casts_bits`: the language makes a float of its bits at no cost."""
    return (
        refuse_gpu_features,
        zero_unset_variables,
        order_hash_sums,
        lower_rare_builtins,
        lower_inverses,
        partial(lower_operators, unsigned_shift_counts=False),
        partial(simplify_constructors, matrix_from_scalars=True),
        prune,
        start_globals_afresh,
        export_field,
        partial(sequencing.sequence, abilities=sequencing.Abilities(side_effects=False)),
        spell_out_indexed_stores,
        remove_fall_through,
        clamp_indices,
        prune,
        partial(split_into_scalars, is_plain=is_plain),
        lower_scalar_builtins,
        prune,
        specialise_library,
        *([] if casts_bits else [convert_fractions]),
        tidy_flow,
        tidy_temporaries,
        partial(wrap_integers, signed_wraps=signed_wraps),
        prune,
        number_namesakes,
    )


def twin_target(
    name: str,
    extension: str,
    passes: tuple[Pass, ...],
    printer: Callable[[Module, Placement], Printer],
    prefix: str = "",
) -> Target:
    return Target(
        name,
        f"twins/{name}",
        dict.fromkeys((FRAGMENT, LIBRARY), extension),
        samplings.Abilities(),
        passes,
        printer,
        runtime=name,
        validator=name,
        prefix=prefix,
        is_twin=True,
        has_defaults=True,
    )
