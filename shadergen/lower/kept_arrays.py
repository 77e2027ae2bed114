"""Give each local array a store that outlives the call, so that no call allocates.

    float weights[4];    ->    float weightsStore[4];  and in the function: weights = weightsStore

GLSL has no recursion, so one store for each is enough.
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.traversal import map_statements
from shadergen.ir.tree import Block, Module, Stmt, Variable


def keep_arrays(module: Module) -> Module:
    stores: list[tree.Global] = []

    def rule(statement: Stmt) -> Block:
        if not (isinstance(statement, tree.Declare) and statement.variable.type.kind == "array"):
            return (statement,)
        array = statement.variable
        store = Variable(
            joined(array.name, "store", like=array.name), array.type, "global", synthetic=True
        )
        stores.append(tree.Global(store, None))
        return (tree.Declare(array, nodes.name(store)),)

    module = map_statements(module, rule, tree.Declare)
    return replace(module, declarations=(*stores, *module.declarations))
