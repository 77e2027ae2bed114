"""Choose the functions to leave untraced, so that a driver can still compile the sheet.

Drivers inline every call. A hash that is called from 27 places of a noise that is called from 12
would bring 324 copies of each of its notes.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from shadergen.ir import tree
from shadergen.ir.traversal import find
from shadergen.ir.tree import Callee, Module
from shadergen.lower.tracing.sites import Site

# llvmpipe compiles a sheet with this many inlined notes in a few seconds, and twice as many in 30.
MOST_NOTES = 1000


def left_untraced(
    module: Module, sites: Sequence[Site], wanted: Sequence[Site]
) -> frozenset[Callee]:
    """Drop the functions with the most copies first, but none that has a wanted site."""
    copies = _copies(module)
    notes = Counter(site.scope.callee for site in sites if site.scope.callee)
    kept = {site.scope.callee for site in wanted}
    total, dropped = sum(copies[callee] * count for callee, count in notes.items()), set()
    for callee in sorted(notes, key=lambda each: -copies[each]):
        if total > MOST_NOTES and copies[callee] > 1 and callee not in kept:
            dropped.add(callee)
            total -= copies[callee] * notes[callee]
    return frozenset(dropped)


def _copies(module: Module) -> dict[Callee, int]:
    callers: dict[Callee, list[Callee]] = {function.callee: [] for function in module.functions}
    for function in module.functions:
        for call in find(function, tree.Call):
            callers[call.callee].append(function.callee)

    @cache
    def count(callee: Callee) -> int:
        return sum(map(count, callers[callee])) or 1

    return {callee: count(callee) for callee in callers}
