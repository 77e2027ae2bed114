"""Find the variables whose values flow into the results that are to be differentiated.

Only those need derivatives, and only there is it an error that there is none.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from shadergen.analysis.effects import Effects
from shadergen.ir import tree
from shadergen.ir.builtins import STEPWISE, has_trait
from shadergen.ir.traversal import function_statements, own_expression
from shadergen.ir.tree import GLOBAL_STORAGE, Callee, Expr, Function, Variable
from shadergen.ir.types import VOID, Type

# The positions of fields, from a struct down to a part that is no struct.
Path = tuple[int, ...]
Leaf = tuple[Variable, Path]
# Stands for what a function returns.
RESULT = Variable("result", VOID, "out")


@cache
def leaf_types(type_: Type) -> dict[Path, Type]:
    if type_.kind != "struct":
        return {(): type_}
    parts = enumerate(type_.parts)
    return {(n, *path): leaf for n, part in parts for path, leaf in leaf_types(part).items()}


def locate(place: Expr) -> tuple[Variable, Path, list[Expr]]:
    """Split `s.list[i].x` into `s`, the path to `list`, and the further steps, innermost first."""
    steps: list[Expr] = []
    while not isinstance(place, tree.Name):
        steps.insert(0, place)
        place = place.operands[0]
    path: Path = ()
    while steps and isinstance(step := steps[0], tree.Member):
        path += (step.position,)
        del steps[0]
    return place.variable, path, steps


def wanted_in(place: Expr, useful: Collection[Leaf]) -> list[Path]:
    """The parts of a value that matter once it is stored there."""
    variable, start, steps = locate(place)
    paths = leaf_types(place.type)
    return [path for path in paths if (variable, start if steps else start + path) in useful]


def followed(node: Expr, paths: Collection[Path]) -> list[list[Path]]:
    """For each operand of anything but a call, the parts that flow into these parts of it."""
    whole = [list(leaf_types(operand.type)) if paths else [] for operand in node.operands]
    match node:
        case tree.Member():
            return [[(node.position, *path) for path in paths]]
        case tree.Construct() if node.type.kind == "struct":
            return [[p[1:] for p in paths if p[0] == n] for n in range(len(whole))]
        case tree.Index() | tree.Builtin(name="modf"):
            return [whole[0], []]
        case tree.Conditional():
            return [[], *whole[1:]]
        case tree.Construct() if node.type.is_integer:
            pairs = zip(whole, node.operands, strict=True)
            return [parts if operand.type.is_integer else [] for parts, operand in pairs]
    is_step = node.type.scalar == "bool" or has_trait(node, STEPWISE)
    return [[] for _ in whole] if is_step else whole


class Influence:
    def __init__(self, function_of: Callable[[Callee], Function], effects: Effects) -> None:
        """The functions have their side effects in statements of their own."""
        self._function_of, self._effects = function_of, effects
        self._known: dict[tuple[Callee, frozenset[Leaf]], frozenset[Leaf]] = {}

    def on(self, callee: Callee, wanted: frozenset[Leaf]) -> frozenset[Leaf]:
        """Return all that flows into `wanted`: parts of its result, outputs and written globals."""
        if (callee, wanted) not in self._known:
            function, useful, count = self._function_of(callee), set(wanted), 0
            if function.gradient and wanted:
                useful.add((function.parameters[0], ()))
            while count < (count := len(useful)):
                for statement in reversed(function_statements(function)):
                    useful.update(list(self._feeding(statement, useful)))
            self._known[callee, wanted] = frozenset(useful)
        return self._known[callee, wanted]

    def outputs(
        self, call: tree.Call, paths: Collection[Path], useful: Collection[Leaf]
    ) -> frozenset[Leaf]:
        """What the caller wants of a call, in the callee's terms."""
        wanted = {(RESULT, path) for path in paths}
        parameters = self._function_of(call.callee).parameters
        for parameter, argument in zip(parameters, call.operands, strict=True):
            if parameter.storage != "in":
                wanted.update((parameter, path) for path in wanted_in(argument, useful))
        if writes := self._effects.of_function(call.callee).writes:
            wanted.update(leaf for leaf in useful if leaf[0] in writes)
        return frozenset(wanted)

    def inputs(self, callee: Callee, wanted: frozenset[Leaf]) -> list[list[Path]]:
        """For each argument, the parts that flow into what is wanted."""
        useful = self.on(callee, wanted)
        return [
            [path for path in leaf_types(p.type) if (p, path) in useful and p.storage != "out"]
            for p in self._function_of(callee).parameters
        ]

    def _feeding(self, statement: tree.Stmt, useful: set[Leaf]) -> Iterator[Leaf]:
        value = own_expression(statement)
        match statement:
            case tree.Declare(variable=variable) if value:
                paths = [path for path in leaf_types(value.type) if (variable, path) in useful]
            case tree.Jump() if value:
                paths = [path for path in leaf_types(value.type) if (RESULT, path) in useful]
            case tree.Evaluate(tree.Assign(operands=(place, value))):
                paths = wanted_in(place, useful)
            case _:
                paths = []
        return self._sources(value, paths, useful) if value else iter(())

    def _sources(self, node: Expr, paths: Collection[Path], useful: set[Leaf]) -> Iterator[Leaf]:
        if isinstance(node, tree.Name):
            yield from ((node.variable, path) for path in paths)
            return
        if not isinstance(node, tree.Call):
            parts = followed(node, paths)
        elif wanted := self.outputs(node, paths, useful):
            parts = self.inputs(node.callee, wanted)
            inside = self.on(node.callee, wanted)
            yield from (leaf for leaf in inside if leaf[0].storage in GLOBAL_STORAGE)
        else:
            return
        for operand, own in zip(node.operands, parts, strict=True):
            if own:
                yield from self._sources(operand, own, useful)
