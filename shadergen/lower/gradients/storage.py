"""Keep the variables that hold the tangents of one function's variables."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.traversal import (
    variables_in,
    with_operands,
)
from shadergen.ir.tree import Expr, Stmt, Variable
from shadergen.ir.types import FLOAT, Type
from shadergen.lower.gradients.influence import (
    RESULT,
    Leaf,
    Path,
    leaf_types,
    locate,
    wanted_in,
)
from shadergen.lower.gradients.operations import Operations
from shadergen.lower.gradients.tangents import STILL, Shape, Tangent, Tangents


class TangentStorage:
    def __init__(
        self,
        returns: Type,
        useful: Collection[Leaf],
        given: Mapping[Leaf, Shape],
        operations: Operations,
    ) -> None:
        self._returns, self._useful, self._do = returns, useful, operations
        self.shapes = dict(given)
        # What stands for a tangent in place of variables of its own.
        self.fixed: dict[Leaf, Tangent] = {}
        self._variables: dict[tuple[Leaf, Shape], tuple[Variable, ...]] = {}
        # Those that a call fills, and that nothing changes afterwards.
        self._received: set[Variable] = set()

    def type_of(self, leaf: Leaf) -> Type:
        whole = self._returns if leaf[0] is RESULT else leaf[0].type
        return leaf_types(whole)[leaf[1]]

    def variables(self, leaf: Leaf) -> tuple[Variable, ...]:
        shape = self.shapes.get(leaf, Shape.NONE)
        if (leaf, shape) not in self._variables:
            variable, words = leaf[0], [leaf[0].name]
            type_ = self._returns if variable is RESULT else variable.type
            for position in leaf[1]:
                words.append(type_.fields[position].name)
                type_ = type_.parts[position]
            self._variables[leaf, shape] = self._fresh(words, type_, shape)
        return self._variables[leaf, shape]

    def _fresh(self, words: Sequence[str], type_: Type, shape: Shape) -> tuple[Variable, ...]:
        types = self._do.lane_types(type_, shape)
        endings = ["dx", "dy", "dz", "dw"]
        if len(types) == 1:
            endings = ["grad" if type_ is FLOAT and self._do.axes > 1 else "rate"]
        names = (joined(*words, ending, like=words[0]) for ending in endings)
        return tuple(map(nodes.temporary, names, types))

    def _tangent(self, leaf: Leaf) -> Tangent:
        if leaf not in self.shapes:
            return STILL
        lanes = tuple(map(nodes.name, self.variables(leaf)))
        return self.fixed.get(leaf) or Tangent(self.shapes[leaf], lanes)

    def _widen(self, leaf: Leaf, shape: Shape) -> None:
        if shape > self.shapes.get(leaf, Shape.NONE):
            self.shapes[leaf] = shape

    def _stores(self, leaf: Leaf, tangent: Tangent | None) -> Iterator[tuple[Expr, Expr]]:
        self._widen(leaf, (tangent or STILL).shape)
        shape, places = self._tangent(leaf)
        lanes = self._do.as_shape(self.type_of(leaf), tangent or STILL, shape) if places else ()
        return zip(places, lanes, strict=True)

    def _store(self, place: Expr, tangents: Tangents) -> None:
        variable, start, steps = locate(place)
        if not steps:
            paths = wanted_in(place, self._useful)
            self._assign(
                [s for p in paths for s in self._stores((variable, start + p), tangents.get(p))]
            )
        elif (leaf := (variable, start)) in self.shapes or moves(tangents):
            self._widen(leaf, Shape.FULL)
            places = self._tangent(leaf).lanes
            for step in steps:
                places = tuple(with_operands(step, (each, *step.operands[1:])) for each in places)
            lanes = self._do.whole_along_axes(place.type, tangents)
            self._assign(list(zip(places, lanes, strict=True)))

    def _assign(self, stores: Sequence[tuple[Expr, Expr]]) -> None:
        self._do.lines += all_at_once(stores, lambda value: self._do.declared(value, "rate"))


def all_at_once(stores: Sequence[tuple[Expr, Expr]], hold: Callable[[Expr], Expr]) -> list[Stmt]:
    """Store the values so that no store changes what a later one reads. `hold` declares a value."""
    changed: set[Variable | None] = set()
    settled = []
    for place, value in stores:
        if (variable := nodes.variable_of(place)) is None or variable is not nodes.variable_of(
            value
        ):
            is_stale = not changed.isdisjoint(variables_in(value))
            settled.append((place, hold(value) if is_stale else value))
            changed.add(nodes.root_variable(place))
    return [assignment(place, value, True) for place, value in settled]


def leaf_order(leaf: Leaf) -> tuple[bool, int, str, Path]:
    """Return a sort key that gives the same order in every run."""
    return leaf[0] is RESULT, leaf[0].span.start, leaf[0].name, leaf[1]


def moves(tangents: Tangents) -> bool:
    return any(tangent is not STILL for tangent in tangents.values())


def assignment(place: Expr, value: Expr, may_compound: bool) -> Stmt:
    """Build an assignment. With `may_compound`, `x = x + y` is written as `x += y`."""
    if may_compound and isinstance(value, tree.Binary):
        left, right = value.operands
        if left is place or (
            nodes.variable_of(place) and nodes.variable_of(left) is nodes.variable_of(place)
        ):
            return nodes.assign(place, right, value.operator)
        is_scaled = value.operator == "*" and "matrix" not in (left.type.kind, right.type.kind)
        if (
            is_scaled
            and nodes.variable_of(place)
            and nodes.variable_of(right) is nodes.variable_of(place)
        ):
            return nodes.assign(place, left, "*")
    return nodes.assign(place, value)
