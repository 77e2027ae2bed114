"""Write the functions that `@gradient` promises.

float bump(vec2 p) { return exp(-dot(p, p)); }
->    float bumpGrad(vec2 p, out vec2 gradient) {
          float expValue = exp(-dot(p, p));
          gradient = expValue * -(2.0 * p);
          return expValue;
      }
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from shadergen.analysis.effects import GLOBAL_STORAGE, Effects
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    clone,
    function_writes,
    renaming,
    rewrite,
    rewrite_block,
    rewrite_statements,
    with_body,
    with_expression,
    with_operands,
    written_places,
)
from shadergen.ir.tree import Block, Callee, Declaration, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, VOID, gradient_type
from shadergen.lower.gradients.bodies import BodyWriter
from shadergen.lower.gradients.expressions import Carried
from shadergen.lower.gradients.influence import RESULT, Influence, Leaf
from shadergen.lower.gradients.logarithms import keep_logarithms
from shadergen.lower.gradients.operations import Operations
from shadergen.lower.gradients.overflow import Overflow
from shadergen.lower.gradients.storage import leaf_order
from shadergen.lower.gradients.tangents import STILL, Shape, Tangent
from shadergen.lower.helpers import Helpers
from shadergen.lower.sequencing import Abilities, Sequencer

_STATEMENTS_ONLY = Abilities(side_effects=False, lazy_conditional=False, short_circuits=False)


def write_gradients(module: Module, roots: Collection[Callee], *, across_texels: bool) -> Module:
    """With `across_texels`, a texture's slope is the difference between neighbouring texels."""
    writer = _Writer(module, across_texels)
    for callee in roots:
        writer.function(callee)
    declarations: list[Declaration] = []
    for item in module.declarations:
        if isinstance(item, Function):
            declarations += (writer.functions[item.callee], *writer.added.pop(item.callee, ()))
        else:
            declarations.append(item)
    declarations += (function for rest in writer.added.values() for function in rest)
    return writer.helpers.add_to(replace(module, declarations=tuple(declarations)))


class _Writer:
    def __init__(self, module: Module, across_texels: bool) -> None:
        self.functions = {function.callee: function for function in module.functions}
        self.authored: Collection[Callee] = {
            f.callee for f in module.functions if not f.differentiates
        }
        # New functions, by the one that each comes from.
        self.added: dict[Callee, list[Function]] = {}
        self.helpers = Helpers()
        self._across_texels = across_texels
        self._effects = Effects(module)
        self.influence = Influence(self.sequenced, self._effects)
        self.overflow = Overflow(self.sequenced)
        self._sequenced: dict[Callee, Function] = {}
        self._gradients: dict[tuple[Callee, int], Callee] = {}
        self._carrying: dict[object, tuple[Callee, Sequence[Carried]]] = {}

    def function(self, callee: Callee) -> Function:
        if callee not in self.functions:
            self._know(self.helpers.function(callee))
        if original := (promised := self.functions[callee]).differentiates:
            self.overflow.study(original)
            written = self._write_gradient(original, 0, callee)
            self._know(replace(written, above=promised.above, is_internal=promised.is_internal))
        return self.functions[callee]

    def _know(self, function: Function) -> None:
        self.functions[function.callee] = function
        self._know_helpers()
        self._effects.add(function)

    def _know_helpers(self) -> None:
        for helper in self.helpers.functions:
            self._effects.add(helper)

    def sequenced(self, callee: Callee) -> Function:
        """A call that writes anything is the whole value of its statement."""

        def bound(node: Expr) -> Expr:
            is_call = isinstance(node, (tree.Call, tree.Builtin)) and node.type is not VOID
            writes = isinstance(node, tree.Call) and self._effects.of_function(node.callee).writes
            if not is_call or not (writes or written_places(node)):
                return node
            result = nodes.temporary("result", node.type)
            return tree.Let(node.type, node.span, (node, nodes.name(result)), (result,))

        def isolate(statement: Stmt) -> Block:
            def change(root: Expr) -> Expr:
                inner = with_operands(root, [rewrite(each, bound) for each in root.operands])
                is_whole = isinstance(statement, tree.Evaluate) and isinstance(root, tree.Call)
                return inner if is_whole or isinstance(statement, tree.Declare) else bound(inner)

            return (with_expression(statement, change),)

        if callee not in self._sequenced:
            function = keep_logarithms(self.function(callee), self.helpers)
            self._know_helpers()
            function = with_body(function, rewrite_statements(function.body, isolate))
            self._sequenced[callee] = Sequencer(self._effects, _STATEMENTS_ONLY).function(function)
        return self._sequenced[callee]

    def gradient(self, callee: Callee, position: int) -> Callee:
        """The function that also gives the gradient by that argument."""
        if position == 0 and (known := self.function(callee).gradient):
            return self.function(known).callee
        if (callee, position) not in self._gradients:
            slope = gradient_type(callee.returns, callee.types[position])
            header = _extended(callee, "Grad", [Variable("gradient", slope, "out")])
            self._add(callee, self._write_gradient(callee, position, header), "and its gradient")
            self._gradients[callee, position] = header
        return self._gradients[callee, position]

    def carrying(
        self, callee: Callee, axes: int, given: Mapping[Leaf, Shape], wanted: frozenset[Leaf]
    ) -> tuple[Callee, Sequence[Carried]]:
        """A function that takes those tangents after its arguments, and gives the wanted ones."""
        key = callee, axes, frozenset(given.items()), wanted
        if key not in self._carrying:
            self._carrying[key] = self._write_carrying(callee, axes, given, wanted)
        return self._carrying[key]

    def _write_carrying(
        self, callee: Callee, axes: int, given: Mapping[Leaf, Shape], wanted: frozenset[Leaf]
    ) -> tuple[Callee, Sequence[Carried]]:
        function, operations = self.sequenced(callee), self._operations(axes)
        writer = BodyWriter(function, wanted, given, self, operations)
        body = writer.write()
        if wanted.isdisjoint(writer.shapes):
            return callee, ()
        carried = []
        extra: dict[Variable, Variable] = {}
        for leaf in _outer_leaves(writer):
            direction = (
                "in" if leaf not in wanted else "out" if leaf[0].storage == "out" else "inout"
            )
            carried.append(Carried(leaf, writer.shapes[leaf], direction))
            extra |= {v: replace(v, storage=direction) for v in writer.variables(leaf)}
        header = _extended(callee, "Dual", list(extra.values()))
        written = _copied(function, header, extra, body)
        self._add(callee, written, "and how its results change along each axis")
        return header, carried

    def _write_gradient(self, callee: Callee, position: int, header: Callee) -> Function:
        function = self.sequenced(callee)
        argument, result = (function.parameters[position], ()), (RESULT, ())
        operations = self._operations(axes := callee.types[position].rows)
        seed = Tangent(Shape.SCALED if axes > 1 else Shape.FULL, (nodes.literal(FLOAT, 1),))
        given: dict[Leaf, Shape] = {argument: seed.shape, result: Shape.FULL}
        writer = BodyWriter(function, frozenset({result}), given, self, operations)
        gradient = Variable("gradient", header.types[-1], "out", synthetic=True)
        whole = nodes.name(gradient)
        lanes = nodes.parts(whole) if gradient.type.kind == "matrix" else [whole]
        writer.fixed[result] = Tangent(Shape.FULL, tuple(lanes))
        if argument[0] not in function_writes(function):
            writer.fixed[argument] = seed
        body = writer.write()
        starts: list[Stmt] = []
        for leaf in (leaf for leaf in _outer_leaves(writer) if leaf not in writer.fixed):
            tangent = seed if leaf == argument else STILL
            values = operations.as_shape(writer.type_of(leaf), tangent, writer.shapes[leaf])
            starts += map(tree.Declare, writer.variables(leaf), values)
        return _copied(function, header, {gradient: gradient}, (*starts, *body))

    def _operations(self, axes: int) -> Operations:
        return Operations(axes, self.helpers, across_texels=self._across_texels)

    def _add(self, original: Callee, function: Function, about: str) -> None:
        function = replace(function, above=(f" {original.name}, {about}.",), is_internal=True)
        self.added.setdefault(original, []).append(function)
        self._know(function)


def _outer_leaves(writer: BodyWriter) -> list[Leaf]:
    """Those with a tangent that are not the function's locals."""
    outer = ("in", "out", "inout", *GLOBAL_STORAGE)
    return sorted((leaf for leaf in writer.shapes if leaf[0].storage in outer), key=leaf_order)


def _extended(callee: Callee, ending: str, extra: Sequence[Variable]) -> Callee:
    types = (*callee.types, *(variable.type for variable in extra))
    directions = (*callee.directions, *(variable.storage for variable in extra))
    return Callee(callee.name + ending, callee.returns, types, directions, callee.span, True)


def _copied(
    function: Function, header: Callee, extra: Mapping[Variable, Variable], body: Block
) -> Function:
    """With variables of its own. `extra` turns those of the body into further parameters."""
    parameters = {parameter: replace(parameter) for parameter in function.parameters} | dict(extra)
    body = clone(rewrite_block(body, renaming(parameters)))
    return Function(header, tuple(parameters.values()), body, iterations=function.iterations)
