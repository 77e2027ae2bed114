"""Describe a library: a source with no entry point, whose functions other shaders call."""

import math
from collections.abc import Collection, Sequence

from shadergen.front.dialects.dialect import PICTURE_SIZE
from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.interface import Interface
from shadergen.ir.traversal import declaration_expressions
from shadergen.ir.tree import Callee, Declaration, Symbol
from shadergen.support.spans import SourceFile


def exports(
    declarations: Sequence[Declaration],
    private: Collection[Callee],
    only: Sequence[str],
    file: SourceFile,
) -> tuple[Symbol, ...]:
    """Return the exported functions, and then the constants of the files that they are in.

    The functions are those that `only` names, else the source's own, else all that it includes.
    """
    public = [
        item.callee
        for item in declarations
        if isinstance(item, tree.Function) and item.callee not in private
    ]
    own = [callee for callee in public if callee.span.file is file]
    functions = [callee for callee in public if callee.name in only] or own or public
    files = {callee.span.file for callee in functions}
    constants = (
        item.variable
        for item in declarations
        if isinstance(item, tree.Global)
        and item.variable.span.file in files
        and item.variable.constant
        and all(map(math.isfinite, item.variable.constant))
    )
    return (*functions, *constants)


def describe(used: Sequence[Declaration], log: Log) -> Interface:
    """Refuse `in` and `out` variables, which nothing fills or reads without an entry point."""
    for declaration in used:
        for node in declaration_expressions(declaration):
            if isinstance(node, tree.Name) and node.variable.storage in ("input", "output"):
                name = node.variable.name
                log.error(node.span, f"a library cannot use '{name}'; pass it as a parameter")
    return Interface("library", PICTURE_SIZE)
