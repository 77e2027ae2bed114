"""Leave only `while` loops, and `for` loops that count up to a fixed end, as GDScript has.

do { ... } while (a);    ->    while (true) { ...; if (!a) break; }
"""

from dataclasses import replace

from shadergen.analysis.bounds import Bounds
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    clone,
    expressions,
    find,
    map_functions,
    rewrite_statements,
    with_body,
    written_variables,
)
from shadergen.ir.tree import Block, Function, Module, Stmt
from shadergen.lower.flow import end_each_round_with


def use_while_loops(module: Module) -> Module:
    return map_functions(module, lambda f: _convert(f) if find(f, tree.Loop) else f)


def _convert(function: Function) -> Function:
    counters = Bounds(function).counters

    def rule(loop: Stmt) -> Block:
        if not isinstance(loop, tree.Loop):
            return (loop,)
        match loop:
            case tree.Loop(
                start=(tree.Declare(variable=counter),),
                value=tree.Binary(operands=(_, tree.Literal() | tree.Name() as end)),
            ) if counter in counters:
                last = getattr(end, "variable", None)
                is_global = last is not None and last.storage == "global"
                if not is_global and last not in written_variables(expressions(loop.body)):
                    return (loop,)
        ending, test = loop.step, loop.value
        if loop.keyword == "do" and test:
            leave: Block = (tree.Jump("break"),)
            is_once = isinstance(test, tree.Literal) and not test.value
            ending, test = leave if is_once else (tree.If(nodes.unary("!", test), leave),), None
        body = end_each_round_with(loop.body, lambda: clone(ending))
        return (
            *loop.start,
            replace(loop, keyword="while", start=(), value=test, step=(), body=body),
        )

    return with_body(function, rewrite_statements(function.body, rule))
