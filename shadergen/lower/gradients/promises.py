"""The transform: find the gradients that a program needs, and have them written."""

from shadergen.ir.dependencies import used_symbols
from shadergen.ir.tree import Module
from shadergen.support.spans import SourceFile


def differentiate(
    module: Module, own: SourceFile | None = None, *, across_texels: bool = False
) -> Module:
    """Write the gradients that are used, and all in the `own` file, so that their faults show."""
    promised = [function.callee for function in module.functions if function.differentiates]
    if promised:
        roots = [*module.roots, *(item.variable for item in module.globals)]
        roots += (callee for callee in promised if callee.span.file is own)
        used = used_symbols(module, roots)
        promised = [callee for callee in promised if callee in used]
    if not promised:
        return module
    from shadergen.lower.gradients.functions import write_gradients

    written = write_gradients(module, promised, across_texels=across_texels)
    # A gradient that its author wrote may call one that is still only promised.
    return differentiate(written, across_texels=across_texels)
