"""Differentiate whole expressions, and the calls in them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import row_of
from shadergen.ir.naming import joined
from shadergen.ir.traversal import (
    with_operands,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Callee, Expr, Function
from shadergen.ir.types import FLOAT, VOID
from shadergen.lower.gradients import rules
from shadergen.lower.gradients.influence import (
    RESULT,
    Influence,
    Leaf,
    Path,
    followed,
    leaf_types,
)
from shadergen.lower.gradients.operations import Operations
from shadergen.lower.gradients.overflow import Overflow
from shadergen.lower.gradients.storage import TangentStorage, leaf_order, moves
from shadergen.lower.gradients.tangents import STILL, Shape, Tangent, Tangents, part
from shadergen.lower.simplify.rules import is_all


class Carried(NamedTuple):
    """A tangent that goes into or out of a function, after its own arguments."""

    leaf: Leaf
    shape: Shape
    direction: str


class Library(Protocol):
    influence: Influence
    overflow: Overflow
    # The functions whose bodies are the source's own, and not still to be written.
    authored: Collection[Callee]

    def sequenced(self, callee: Callee) -> Function: ...

    def gradient(self, callee: Callee, position: int) -> Callee: ...

    def carrying(
        self, callee: Callee, axes: int, given: Mapping[Leaf, Shape], wanted: frozenset[Leaf]
    ) -> tuple[Callee, Sequence[Carried]]: ...


class ExpressionWriter(TangentStorage):
    def __init__(
        self,
        function: Function,
        wanted: frozenset[Leaf],
        given: Mapping[Leaf, Shape],
        library: Library,
        operations: Operations,
    ) -> None:
        useful = library.influence.on(function.callee, wanted)
        super().__init__(function.callee.returns, useful, given, operations)
        self._function, self._library = function, library

    def _forward(self, node: Expr, paths: Collection[Path]) -> tuple[Expr, Tangents]:
        """Return what replaces the node, and the tangents of its parts in `paths`."""
        match node:
            case tree.Name(variable=variable):
                return node, {path: self._tangent((variable, path)) for path in paths}
            case tree.Call():
                return self._call(node, paths)
            case tree.Builtin(name="modf", operands=(number, whole)):
                number, tangents = self._forward(number, paths)
                kept = {path: self._pinned(tangent) for path, tangent in tangents.items()}
                self._store(whole, {})
                return with_operands(node, (number, whole)), kept
            case tree.Builtin(name="distance", operands=ends) if paths:
                way = nodes.builtin("length", FLOAT, nodes.binary("-", *ends))
                value, tangents = self._forward(way, paths)
                return value if moves(tangents) else node, tangents
            # As in the distance to a box: where `max` gives 0, the length's slope is 0 already.
            case tree.Builtin(name="length", operands=(tree.Builtin(name="max") as outside,)) if (
                paths and is_all(outside.operands[1], 0)
            ):
                way, tangents = self._forward(outside.operands[0], paths)
                outside = replace(outside, operands=(way, outside.operands[1]))
                return self._combine(with_operands(node, [outside]), [tangents], paths)
        if not paths or not node.operands:
            return node, {}
        duals = list(map(self._forward, node.operands, followed(node, paths)))
        operands = [tangents for _, tangents in duals]
        for n in rules.flattened_operands(node):
            if operands[n] and self._library.overflow.is_steep(node.operands[n]):
                operands[n] = {(): self._do.finite(operands[n][()])}
        return self._combine(with_operands(node, [value for value, _ in duals]), operands, paths)

    def _pinned(self, tangent: Tangent) -> Tangent:
        lanes = tuple(self._do.declared(lane, "rate") for lane in tangent.lanes)
        return tangent._replace(lanes=lanes) if lanes else STILL

    def _combine(
        self, node: Expr, operands: Sequence[Tangents], paths: Collection[Path]
    ) -> tuple[Expr, Tangents]:
        do, tangents = self._do, [each.get((), STILL) for each in operands]
        if not any(map(moves, operands)):
            return node, {}
        match node:
            case tree.Member():
                return node, part(operands[0], node.position)
            case tree.Construct() if node.type.kind == "struct":
                return node, {
                    (n, *p): t for n, each in enumerate(operands) for p, t in each.items()
                }
            case tree.Construct() if node.type.kind == "array":
                items = [do.whole_along_axes(node.type.element, each) for each in operands]
                lanes = [nodes.construct(node.type, *lane) for lane in zip(*items, strict=True)]
                return node, {(): do.from_axes(node.type, lanes)}
            case tree.Index(operands=(base, subscript)):
                subscript = do.held(subscript, "index")
                lanes = [nodes.index(e, subscript) for e in do.along_axes(base.type, tangents[0])]
                return nodes.index(base, subscript), do.parts_from_axes(node.type, lanes)
            case tree.Builtin() if helper := row_of(node).differentiated_as:
                call = do.helpers.call(helper, *node.operands)
                assert isinstance(call, tree.Call)
                return self._carry(call, operands, frozenset({(RESULT, ())}))
        value, tangent = do.operation(node, tangents)
        return value, {(): tangent}

    def _call(self, call: tree.Call, paths: Collection[Path]) -> tuple[Expr, Tangents]:
        influence = self._library.influence
        if not (wanted := influence.outputs(call, paths, self._useful)):
            return call, {}
        duals = list(map(self._forward, call.operands, influence.inputs(call.callee, wanted)))
        call = replace(call, operands=tuple(value for value, _ in duals))
        return self._carry(call, [tangents for _, tangents in duals], wanted)

    def _carry(
        self, call: tree.Call, arguments: Sequence[Tangents], wanted: frozenset[Leaf]
    ) -> tuple[Expr, Tangents]:
        do, function = self._do, self._library.sequenced(call.callee)
        pairs = zip(function.parameters, arguments, strict=True)
        given = {(p, path): tangent for p, each in pairs for path, tangent in each.items()}
        inside = self._library.influence.on(call.callee, wanted)
        given |= {leaf: self._tangent(leaf) for leaf in inside if leaf[0].storage in GLOBAL_STORAGE}
        given = {leaf: tangent for leaf, tangent in given.items() if tangent is not STILL}
        if (position := self._chain_position(function, given, wanted)) is not None:
            gradient = self._library.gradient(call.callee, position)
            name = joined(call.callee.name, "slope", like=call.callee.name)
            self._received.add(slope := nodes.temporary(name, gradient.types[-1]))
            do.lines.append(tree.Declare(slope, None))
            made = nodes.call(gradient, *call.operands, nodes.name(slope))
            value = do.declared(made, f"{call.callee.name}Value")
            if call.type is FLOAT:
                return value, {(): do.chained(nodes.name(slope), *given.values())}
            ways = do.along_axes(call.callee.types[position], *given.values())
            rates = [nodes.binary("*", nodes.name(slope), way) for way in ways]
            return value, {(): do.from_axes(call.type, rates)}

        callee = call.callee
        carried: Sequence[Carried] = ()
        if given:
            shapes = {leaf: tangent.shape for leaf, tangent in given.items()}
            callee, carried = self._library.carrying(callee, do.axes, shapes, wanted)
        # Where the caller keeps each variable that the call may write.
        own = {
            p: nodes.variable_of(a) for p, a in zip(function.parameters, call.operands, strict=True)
        }
        homes = {leaf: (own.get(leaf[0]) or leaf[0], leaf[1]) for leaf in wanted}
        extra: list[Expr] = []
        results: dict[Leaf, Tangent] = {leaf: STILL for leaf in wanted if leaf[0].storage == "out"}
        for leaf, shape, direction in carried:
            type_ = leaf_types(call.type if leaf[0] is RESULT else leaf[0].type)[leaf[1]]
            if direction != "in" and leaf[0] is not RESULT:
                self._widen(homes[leaf], shape)
                if self.shapes[homes[leaf]] is shape:
                    extra += self._tangent(homes[leaf]).lanes
                    results.pop(leaf, None)
                    continue
            lanes = do.as_shape(type_, given.get(leaf, STILL), shape)
            if direction != "in":
                fresh = self._fresh([call.callee.name], type_, shape)
                self._received.update(fresh)
                starts = [lane if direction == "inout" else None for lane in lanes]
                do.lines += map(tree.Declare, fresh, starts)
                results[leaf] = Tangent(shape, lanes := tuple(map(nodes.name, fresh)))
            extra += lanes
        value = nodes.call(callee, *call.operands, *extra)
        stored = sorted((leaf for leaf in results if leaf[0] is not RESULT), key=leaf_order)
        if carried or any(homes[leaf] in self.shapes for leaf in stored):
            value = self._made(value, f"{call.callee.name}Value")
        self._assign([s for leaf in stored for s in self._stores(homes[leaf], results[leaf])])
        return value, {leaf[1]: tangent for leaf, tangent in results.items() if leaf[0] is RESULT}

    def _made(self, call: Expr, hint: str) -> Expr:
        if call.type is not VOID:
            return self._do.declared(call, hint)
        self._do.lines.append(tree.Evaluate(call))
        return nodes.zero(FLOAT)

    def _chain_position(
        self, function: Function, given: Collection[Leaf], wanted: frozenset[Leaf]
    ) -> int | None:
        """Return the one moving argument, if the chain rule can use the callee's own gradient."""
        if len(given) != 1 or wanted != {(RESULT, ())}:
            return None
        ((variable, _),) = given
        if variable.storage != "in" or variable.type.kind not in ("scalar", "vector"):
            return None
        position = function.parameters.index(variable)
        is_known = position == 0 and function.gradient
        if function.callee.returns is not FLOAT:
            return 0 if is_known and function.gradient in self._library.authored else None
        return position if is_known or variable.type.rows <= self._do.axes else None
