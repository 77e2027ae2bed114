"""Make sure that the loop probe, which the entry's template adds, gets to see every long loop."""

import math
from dataclasses import replace

from shadergen.analysis.iterations import rounds_of
from shadergen.ir import nodes, tree
from shadergen.ir.host_inputs import RESOLUTION, SIZE
from shadergen.ir.traversal import map_statements
from shadergen.ir.tree import Block, Expr, Module, Stmt, Variable
from shadergen.ir.types import INT
from shadergen.lower.helpers import Helpers


def output_width(module: Module) -> Expr:
    """A positive float that no optimiser knows."""
    sizes = (u for u in module.uniforms if u.parameter.supplied in (RESOLUTION, SIZE))
    size = next(u.variable for u in sizes if u.variable in module.roots)
    return nodes.convert(nodes.part(nodes.name(size), 0), "float")


def instrument(module: Module, counter: Variable, helpers: Helpers) -> Module:
    intact = nodes.call(helpers.callee("loopsStillRun"), output_width(module))
    count = nodes.name(counter)
    # An optimiser deletes a loop that has no effect, and all that follows one that has no exit.
    keep_alive = (
        nodes.assign(count, nodes.literal(INT, 1), "+"),
        tree.If(nodes.binary("<", count, nodes.zero(INT)), (tree.Jump("break"),)),
    )

    def rule(statement: Stmt) -> Block:
        if isinstance(statement, tree.Loop) and rounds_of(statement, {}) == math.inf:
            return (replace(statement, body=(*keep_alive, *statement.body)),)
        if isinstance(statement, tree.Jump) and statement.keyword == "discard":
            return (tree.If(intact, (statement,)),)  # a pixel whose loops were cut must report it
        return (statement,)

    return map_statements(module, rule)
