"""A CPU twin in GDScript."""

from functools import partial

from shadergen.compile.pipeline import Pass
from shadergen.compile.twins import scalar_passes, twin_target
from shadergen.emit.twins.gdscript import GdscriptPrinter
from shadergen.emit.twins.reserved import GDSCRIPT
from shadergen.ir.tree import Callee
from shadergen.lower.final_returns import add_final_returns
from shadergen.lower.returned_outputs import return_outputs
from shadergen.lower.scalars import takes_signed_scalars
from shadergen.lower.single_precision import round_to_single
from shadergen.lower.switch_chains import switches_to_ifs
from shadergen.lower.temporaries import tidy_temporaries
from shadergen.lower.while_loops import use_while_loops


def _is_plain(export: Callee) -> bool:
    """Inside the script, a call of `hash` would reach Godot's, so such an export gets a facade."""
    return takes_signed_scalars(export) and export.name not in GDSCRIPT.left_to_exports


_PASSES: tuple[Pass, ...] = (
    *scalar_passes(_is_plain, signed_wraps=False),
    round_to_single,
    switches_to_ifs,
    return_outputs,
    partial(tidy_temporaries, pins_results=True),
    use_while_loops,
    partial(add_final_returns, follows_loops=False),
)

TARGET = twin_target("gdscript", ".gd", _PASSES, GdscriptPrinter, prefix="_")
