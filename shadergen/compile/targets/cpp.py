"""A CPU twin in C++17."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.twins import scalar_passes, twin_target
from shadergen.emit.twins.cpp import CppPrinter
from shadergen.lower.branchless import avoid_branches
from shadergen.lower.final_returns import add_final_returns
from shadergen.lower.loop_headers import simplify_headers
from shadergen.lower.scalars import has_only_scalars

_PASSES: tuple[Pass, ...] = (
    *scalar_passes(has_only_scalars, signed_wraps=False, casts_bits=True),
    avoid_branches,
    partial(simplify_headers, lists=False),
    partial(add_final_returns, follows_loops=False),
)

TARGET = twin_target("cpp", ".hpp", _PASSES, CppPrinter)
