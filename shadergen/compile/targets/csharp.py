"""A CPU twin in C#, for Unity and Godot."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.twins import scalar_passes, twin_target
from shadergen.emit.twins.csharp import CsharpPrinter
from shadergen.lower.final_returns import add_final_returns
from shadergen.lower.kept_arrays import keep_arrays
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.scalars import has_only_scalars
from shadergen.lower.single_precision import round_to_single
from shadergen.lower.temporaries import tidy_temporaries

_PASSES: tuple[Pass, ...] = (
    *scalar_passes(has_only_scalars, signed_wraps=True),
    partial(round_to_single, takes_doubles=False),  # Unity's Mono computes floats as doubles
    partial(add_final_returns, follows_loops=True),
    tidy_temporaries,
    partial(simplify_headers, lists=False),
    keep_arrays,
)

TARGET = twin_target("csharp", ".cs", _PASSES, CsharpPrinter)
