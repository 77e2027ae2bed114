"""Let game code call a field at any point, and not only `shade` at a texel.

roots: shade    ->    roots: shade, field
"""

from dataclasses import replace

from shadergen.ir.dependencies import needs
from shadergen.ir.tree import Callee, Module


def export_field(module: Module) -> Module:
    """Not if it has come to take mutable globals, which only `shade` sets up."""
    if module.is_library:
        return module
    entry = next(function for function in module.functions if function.stage)
    called = (symbol for symbol in needs(entry) if isinstance(symbol, Callee))
    fields = (callee for callee in called if callee.name == "field" and len(callee.types) == 1)
    return replace(module, roots=(*module.roots, *fields))
