"""Drop what the roots do not use, and put every declaration after those that it needs.

No target then needs prototypes, which Godot and WGSL lack.
"""

from dataclasses import replace

from shadergen.ir import tree
from shadergen.ir.dependencies import Dependencies, symbol_of
from shadergen.ir.tree import Declaration, Module, Symbol
from shadergen.ir.types import Type
from shadergen.support.spans import SourceFile


def prune(module: Module) -> Module:
    dependencies = Dependencies(module.declarations)
    # A parameter stays settable even if this variant of the source does not read it.
    parameters = [u.variable for u in module.uniforms if not u.variable.synthetic]
    used = set(dependencies.closure([*module.roots, *parameters]))
    in_source_order = [symbol for symbol in dependencies.declared if symbol in used]
    comments = _surviving_comments(module, used)
    declarations: list[Declaration] = []
    for symbol in dependencies.closure(in_source_order):
        declarations += (*comments.get(symbol, ()), dependencies.declared[symbol])
    return replace(module, declarations=tuple(declarations))


def _surviving_comments(module: Module, used: set[Symbol]) -> dict[Symbol, list[tree.Comment]]:
    """Attach each comment to the next declaration, and a file's opening ones to its first used."""
    attached: dict[Symbol, list[tree.Comment]] = {}
    openings: dict[SourceFile, list[tree.Comment]] = {}
    begun: set[SourceFile] = set()
    waiting: list[tree.Comment] = []
    for declaration in module.declarations:
        if isinstance(declaration, tree.Comment):
            file = declaration.span.file
            (waiting if file in begun else openings.setdefault(file, [])).append(declaration)
            continue
        symbol = symbol_of(declaration)
        assert symbol is not None
        file = (symbol.fields[0].span if isinstance(symbol, Type) else symbol.span).file
        begun.add(file)
        if symbol in used:
            attached[symbol] = openings.pop(file, []) + waiting
        waiting = []
    return attached
