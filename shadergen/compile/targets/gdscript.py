"""A CPU twin in GDScript."""

from dataclasses import replace

from shadergen.compile.target import twin_target
from shadergen.emit.twins.gdscript import GdscriptPrinter
from shadergen.emit.twins.reserved import GDSCRIPT
from shadergen.ir.builtins import Language
from shadergen.ir.tree import Callee
from shadergen.lower.cpu.scalars import takes_signed_scalars


def _is_plain(export: Callee) -> bool:
    """Inside the script, a call of `hash` would reach Godot's, so such an export gets a facade."""
    return takes_signed_scalars(export) and export.name not in GDSCRIPT.left_to_exports


_TWIN = twin_target(
    "gdscript",
    ".gd",
    GdscriptPrinter,
    language=Language.GDSCRIPT,
    is_plain_export=_is_plain,
    single_arithmetic=False,
    single_arguments=False,
    switches=False,
    general_loops=False,
    out_parameters=False,
)
TARGET = replace(_TWIN, prefix="_")
