"""A CPU twin in JavaScript, as an ES module with its types."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.twins import scalar_passes, twin_target
from shadergen.emit.twins.js import JsPrinter
from shadergen.lower.final_returns import add_final_returns
from shadergen.lower.kept_arrays import keep_arrays
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.returned_outputs import return_outputs
from shadergen.lower.scalars import takes_signed_scalars
from shadergen.lower.single_precision import round_to_single
from shadergen.lower.temporaries import tidy_temporaries
from shadergen.lower.unboxed_calls import unbox_calls

_PASSES: tuple[Pass, ...] = (
    *scalar_passes(takes_signed_scalars, signed_wraps=False),
    round_to_single,
    partial(add_final_returns, follows_loops=True),
    return_outputs,
    partial(tidy_temporaries, pins_results=True),
    partial(simplify_headers, lists=False),
    keep_arrays,
    unbox_calls,
)

TARGET = twin_target("js", ".js", _PASSES, JsPrinter)
