"""Write the functions that `@gradient` promises.

float bump(vec2 p) { return exp(-dot(p, p)); }
->    float bumpGrad(vec2 p, out vec2 gradient) {
          float expValue = exp(-dot(p, p));
          gradient = expValue * -(2.0 * p);
          return expValue;
      }
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.signatures import Copies, with_signature
from shadergen.ir.traversal import (
    clone,
    function_writes,
    map_functions,
    renaming,
    rewrite_block,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Block, Callee, Function, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, gradient_type
from shadergen.lower.gradients.bodies import BodyWriter
from shadergen.lower.gradients.expressions import Carried
from shadergen.lower.gradients.influence import RESULT, Influence, Leaf
from shadergen.lower.gradients.logarithms import keep_logarithms
from shadergen.lower.gradients.operations import Operations
from shadergen.lower.gradients.overflow import Overflow
from shadergen.lower.gradients.storage import leaf_order
from shadergen.lower.gradients.tangents import STILL, Shape, Tangent
from shadergen.lower.helpers import Helpers
from shadergen.lower.legalize.sequencing import with_writes_apart
from shadergen.lower.simplify.dead_stores import without_dead_stores


def write_gradients(module: Module, roots: Collection[Callee], *, across_texels: bool) -> Module:
    """Write these gradients. With `across_texels`, a texture's slope comes from its neighbours."""
    writer = _Writer(module, across_texels)
    for callee in roots:
        writer.function(callee)
    module = map_functions(module, lambda function: writer.functions[function.callee])
    return writer.copies.placed_in(writer.helpers.add_to(module))


class _Writer:
    def __init__(self, module: Module, across_texels: bool) -> None:
        self.functions = module.by_callee
        self.authored: Collection[Callee] = {
            f.callee for f in module.functions if not f.differentiates
        }
        self.copies = Copies(module)
        self.helpers = Helpers()
        self._across_texels = across_texels
        self._effects = Effects(module)
        self.influence = Influence(self.sequenced, self._effects)
        self.overflow = Overflow(self.sequenced)
        self._sequenced: dict[Callee, Function] = {}
        self._carrying: dict[object, tuple[Callee, Sequence[Carried]]] = {}

    def function(self, callee: Callee) -> Function:
        if callee not in self.functions:
            self._know(self.helpers.function(callee))
        if original := (promised := self.functions[callee]).differentiates:
            self.overflow.study(original)
            written = replace(self._write_gradient(original, 0), callee=callee)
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
        """Return the function with each call that writes anything in a statement of its own."""

        if callee not in self._sequenced:
            function = keep_logarithms(self.function(callee), self.helpers)
            self._know_helpers()
            self._sequenced[callee] = with_writes_apart(function, self._effects)
        return self._sequenced[callee]

    def gradient(self, callee: Callee, position: int) -> Callee:
        """Return the function that also gives the gradient by the argument at this position."""
        if position == 0 and (known := self.function(callee).gradient):
            return self.function(known).callee
        if position not in self.copies.of(callee):
            self._add(callee, position, self._write_gradient(callee, position), "and its gradient")
        return self.copies.of(callee)[position].callee

    def carrying(
        self, callee: Callee, axes: int, given: Mapping[Leaf, Shape], wanted: frozenset[Leaf]
    ) -> tuple[Callee, Sequence[Carried]]:
        """Return a copy that takes the given tangents after its arguments, and gives the wanted."""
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
        written = self._copied(function, "Dual", extra, body)
        self._add(callee, written.callee, written, "and how its results change along each axis")
        return written.callee, carried

    def _write_gradient(self, callee: Callee, position: int) -> Function:
        function = self.sequenced(callee)
        argument, result = (function.parameters[position], ()), (RESULT, ())
        operations = self._operations(axes := callee.types[position].rows)
        seed = Tangent(Shape.SCALED if axes > 1 else Shape.FULL, (nodes.literal(FLOAT, 1),))
        given: dict[Leaf, Shape] = {argument: seed.shape, result: Shape.FULL}
        writer = BodyWriter(function, frozenset({result}), given, self, operations)
        slope = gradient_type(callee.returns, callee.types[position])
        gradient = Variable("gradient", slope, "out", synthetic=True)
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
        return self._copied(function, "Grad", {gradient: gradient}, (*starts, *body))

    def _copied(
        self, function: Function, ending: str, extra: dict[Variable, Variable], body: Block
    ) -> Function:
        """Make a copy with variables of its own. `extra` turns some into further parameters."""
        self._know_helpers()
        parameters = {parameter: replace(parameter) for parameter in function.parameters} | extra
        body = without_dead_stores(clone(rewrite_block(body, renaming(parameters))), self._effects)
        blank = Function(function.callee, (), (), iterations=function.iterations)
        name = function.callee.name + ending
        return with_signature(blank, parameters.values(), body, name=name, synthetic=True)

    def _operations(self, axes: int) -> Operations:
        return Operations(axes, self.helpers, across_texels=self._across_texels)

    def _add(self, original: Callee, key: Hashable, function: Function, about: str) -> None:
        function = replace(function, above=(f" {original.name}, {about}.",), is_internal=True)
        self.copies.of(original)[key] = function
        self._know(function)


def _outer_leaves(writer: BodyWriter) -> list[Leaf]:
    """Return the parameters, globals and result that have a tangent."""
    outer = ("in", "out", "inout", *GLOBAL_STORAGE)
    return sorted((leaf for leaf in writer.shapes if leaf[0].storage in outer), key=leaf_order)
