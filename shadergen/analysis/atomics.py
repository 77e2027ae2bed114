"""Find the integers that a kernel uses atomically, to which WGSL gives a type of their own."""

from collections import Counter

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ARRAY_LENGTH, ATOMIC, has_trait
from shadergen.ir.traversal import find_everywhere, module_expressions
from shadergen.ir.tree import Expr, Module, Variable
from shadergen.ir.types import Type

# A variable that holds such integers, or a struct and the position of such a field.
Holder = Variable | tuple[Type, int]


def holder_of(place: Expr) -> Holder | None:
    """Return the variable or the field in memory that this is, or is an element of."""
    root = nodes.root_variable(place)
    if not root or root.storage not in ("buffer", "shared"):
        return None
    while isinstance(place, tree.Index) and place.operands[0].type.kind == "array":
        place = place.operands[0]
    if isinstance(place, tree.Member):
        return place.operands[0].type, place.position
    return nodes.variable_of(place)


def atomic_calls(module: Module) -> list[tree.Builtin]:
    calls = find_everywhere(module, tree.Builtin)
    return [call for call in calls if has_trait(call, ATOMIC) and call.operands[0].type.scalar]


def atomic_holders(module: Module) -> set[Holder]:
    return set(filter(None, (holder_of(call.operands[0]) for call in atomic_calls(module))))


def whole_values(module: Module) -> list[Expr]:
    """Return the arrays and structs that the code uses as a whole, and not to reach a part."""
    every = list(module_expressions(module))
    selecting = (tree.Index, tree.Member)
    reaching = (e for e in every if isinstance(e, selecting) or nodes.detail(e) == ARRAY_LENGTH)
    bases = Counter(node.operands[0] for node in reaching)
    return list(Counter(node for node in every if node.type.is_aggregate) - bases)


def _holds(type_: Type, struct_: Type) -> bool:
    return type_.base is struct_ or any(_holds(field.type, struct_) for field in type_.base.fields)


def with_loose_atomics(module: Module) -> set[Variable]:
    """Return the memory whose atomic integers are in a vector, or are copied with their neighbours.

    A struct with an atomic field is also of no use anywhere else.
    """
    places = [call.operands[0] for call in atomic_calls(module)]
    wholes = whole_values(module) if places else []
    variables = {name.variable for name in find_everywhere(module, tree.Name)}
    variables |= {each.variable for each in find_everywhere(module, tree.Declare)}
    variables |= {each.variable for each in module.memories}

    def is_loose(place: Expr) -> bool:
        holder = holder_of(place)
        if holder is None or any(holder_of(whole) == holder for whole in wholes):
            return True
        if isinstance(holder, Variable):
            return False
        is_elsewhere = sum(_holds(variable.type, holder[0]) for variable in variables) > 1
        return is_elsewhere or any(_holds(whole.type, holder[0]) for whole in wholes)

    return set(filter(None, map(nodes.root_variable, filter(is_loose, places))))
