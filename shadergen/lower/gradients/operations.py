"""Differentiate one operator, constructor or built-in function, given its operands' tangents."""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import BILINEAR, has_trait
from shadergen.ir.constants import is_linear_product
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT, vector
from shadergen.lower.gradients import rules
from shadergen.lower.gradients.arithmetic import component, folded, times, total
from shadergen.lower.gradients.tangents import STILL, Algebra, Tangent
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.rules import is_all

# An expression, in which parts may have given way to names, and its tangent.
Dual = tuple[Expr, Tangent]
_ONE = nodes.literal(FLOAT, 1)


class Operations(Algebra):
    def __init__(self, axes: int, helpers: Helpers, *, across_texels: bool) -> None:
        super().__init__(axes)
        self.helpers, self._across_texels = helpers, across_texels

    def operation(self, node: Expr, tangents: Sequence[Tangent]) -> Dual:
        """Differentiate a node, of which at least one operand has a tangent."""
        types = [operand.type for operand in node.operands]
        match node:
            case tree.Builtin():
                return self._builtin(node, tangents)
            case tree.Binary(operator="*") if is_linear_product(*types):
                return self._linear_in_each(node, tangents)
            case tree.Binary():
                return self._by_partials(node, rules.partials(node), tangents)
            case tree.Unary():
                sign = nodes.literal(FLOAT, -1 if node.operator == "-" else 1)
                return node, self.weighted(node.type, [(sign, node.type, tangents[0])])
            case tree.Conditional():
                node = self._holding(node, [0])
                arms = zip(types[1:], tangents[1:], strict=True)
                return node, self.chosen(node.type, node.operands[0], *arms)
            case tree.Construct() if types == [node.type]:
                return node, tangents[0]
        return self._linear(node, tangents)

    def finite(self, tangent: Tangent) -> Tangent:
        """Replace infinity and NaN in a tangent with 0."""
        lanes = (
            self.helpers.call("finiteRate" if lane.type is FLOAT else "finiteRates", lane)
            for lane in tangent.lanes
        )
        return tangent._replace(lanes=tuple(lanes)) if tangent.lanes else STILL

    def _holding(self, node: Expr, positions: Sequence[int]) -> Expr:
        operands = list(node.operands)
        for position in positions:
            operands[position] = self.held(operands[position], _hint(operands[position]))
        return with_operands(node, operands)

    def _linear(self, node: Expr, tangents: Sequence[Tangent]) -> Dual:
        pairs = zip(node.operands, tangents, strict=True)
        rates = [self.along_axes(operand.type, tangent) for operand, tangent in pairs]
        lanes = [folded(_with_lane(node, lane)) for lane in zip(*rates, strict=True)]
        source = node.operands[0].type
        is_resized = isinstance(node, tree.Construct) and source.kind == node.type.kind == "matrix"
        # A larger matrix is filled up from the identity, which does not move.
        if is_resized and not is_all(filler := nodes.construct(node.type, nodes.zero(source)), 0):
            lanes = [nodes.binary("-", lane, folded(filler)) for lane in lanes]
        return node, self.from_axes(node.type, lanes)

    def _linear_in_each(self, node: Expr, tangents: Sequence[Tangent]) -> Dual:
        moving = [n for n, tangent in enumerate(tangents) if tangent is not STILL]
        node = self._holding(node, [1 - n for n in moving])
        left, right = node.operands
        terms = [
            [
                folded(with_operands(node, (left, rate) if n else (rate, right)))
                if not is_all(rate, 0)
                else nodes.zero(node.type)
                for rate in self.along_axes(node.operands[n].type, tangents[n])
            ]
            for n in moving
        ]
        return node, self.from_axes(node.type, list(map(total, zip(*terms, strict=True))))

    def _by_partials(self, node: Expr, texts: Sequence[str], tangents: Sequence[Tangent]) -> Dual:
        types = tuple(operand.type for operand in node.operands)
        moving = (n for n, tangent in enumerate(tangents) if tangent is not STILL)
        partials = {n: self.helpers.formula(texts[n], types, node.type) for n in moving}
        read = {position for formula in partials.values() for position in formula.reads()}
        node = self._holding(node, sorted(read - {len(types)}))
        value = self.held(node, _hint(node)) if len(types) in read else node
        terms = []
        for n, formula in partials.items():
            factor = formula.applied((*node.operands, value))
            is_reciprocal = nodes.operator_of(node) == "/" and n == 0  # reads better as a division
            terms.append((factor if is_reciprocal else folded(factor), types[n], tangents[n]))
        return value, self.weighted(node.type, terms)

    def _builtin(self, node: tree.Builtin, tangents: Sequence[Tangent]) -> Dual:
        name, operands = node.name, node.operands
        if name == "mix" and operands[2].type.scalar == "bool":
            x, y, test = (held := self._holding(node, [2])).operands
            return held, self.chosen(node.type, test, (y.type, tangents[1]), (x.type, tangents[0]))
        if texts := rules.partials(node):
            return self._by_partials(node, texts, tangents)
        if has_trait(node, BILINEAR):
            return self._linear_in_each(node, tangents)
        match name:
            case "min" | "max" | "clamp":
                return self._limited(node, tangents)
            case "transpose":
                return self._linear(node, tangents)
            case "dot":
                return self._dot(node, tangents)
            case "length":
                return self._length(node, tangents[0])
            case "determinant" | "inverse":
                return self._of_matrix(node, tangents[0])
            case "texture" | "textureLod" if self._across_texels and _is_on_a_grid(node, tangents):
                return self._texture(node, tangents[1])
        raise node.span.error(f"{name}() has no derivative here: {rules.why_not(node)}")

    def _limited(self, node: tree.Builtin, tangents: Sequence[Tangent]) -> Dual:
        held = self._holding(node, range(len(tangents)))
        (x, *bounds), type_ = held.operands, node.type
        operators = {"min": ["<="], "max": [">="], "clamp": [">=", "<="]}[node.name]
        tests = [_compared(x, *pair) for pair in zip(operators, bounds, strict=True)]
        result = tangents[0]
        if type_ is FLOAT and list(tangents[1:]) == [STILL, STILL]:
            tests = [nodes.binary("&&", *tests)]
        for test, bound, tangent in zip(tests, bounds, tangents[1:], strict=False):
            result = self.chosen(type_, test, (type_, result), (bound.type, tangent))
        return held, result

    def _dot(self, node: Expr, tangents: Sequence[Tangent]) -> Dual:
        moving = [n for n, tangent in enumerate(tangents) if tangent is not STILL]
        node = self._holding(node, [1 - n for n in moving])
        left, right = node.operands
        if isinstance(left, tree.Name) and nodes.variable_of(right) is left.variable:
            half = self.chained(left, tangents[0])
            return node, self.weighted(FLOAT, [(nodes.literal(FLOAT, 2), FLOAT, half)])
        halves = [self.chained(node.operands[1 - n], tangents[n]) for n in moving]
        return node, self.weighted(FLOAT, [(_ONE, FLOAT, half) for half in halves])

    def _length(self, node: Expr, tangent: Tangent) -> Dual:
        (way,) = (node := self._holding(node, [0])).operands
        value = self.held(node, "size")
        factor = self.helpers.formula("1.0 / max(v, 1e-14)", (), FLOAT).applied([value])
        return value, self.weighted(FLOAT, [(factor, FLOAT, self.chained(way, tangent))])

    def _of_matrix(self, node: tree.Builtin, tangent: Tangent) -> Dual:
        if node.name == "inverse":
            value = self.held(node, "inverted")
            turned = (nodes.binary("*", nodes.binary("*", value, d), value) for d in tangent.lanes)
            return value, self.from_axes(node.type, [nodes.unary("-", each) for each in turned])
        # A determinant is linear in each column.
        (matrix,) = (held := self._holding(node, [0])).operands
        columns, lanes = nodes.parts(matrix), []
        for rate in (self.held(lane, "rate") for lane in tangent.lanes):
            mixed = (
                nodes.construct(matrix.type, *columns[:n], column, *columns[n + 1 :])
                for n, column in enumerate(nodes.parts(rate))
            )
            lanes.append(total(with_operands(node, [each]) for each in mixed))
        return held, self.from_axes(FLOAT, lanes)

    def _texture(self, node: Expr, tangent: Tangent) -> Dual:
        """Take a texture's slope as the difference across one texel."""
        sampler, place, *rest = (node := self._holding(node, range(1, len(node.operands)))).operands
        level = nodes.zero(vector("int", 1))
        whole = nodes.builtin("textureSize", place.type.with_scalar("int"), sampler, level)
        size = self.declared(nodes.convert(whole, "float"), "texels")
        slopes = []
        for axis in range(place.type.rows):
            way = nodes.from_value(
                place.type, tuple(0.5 * (n == axis) for n in range(place.type.rows))
            )
            ahead, behind = (
                with_operands(
                    node, (sampler, nodes.binary(sign, place, nodes.binary("/", way, size)), *rest)
                )
                for sign in "+-"
            )
            change = nodes.binary("*", nodes.binary("-", ahead, behind), component(size, axis))
            slopes.append(self.declared(change, "slope"))
        rates = [self.held(rate, "rate") for rate in self.along_axes(place.type, tangent)]
        lanes = [total(times(component(r, n), s) for n, s in enumerate(slopes)) for r in rates]
        return node, self.from_axes(node.type, lanes)


def _is_on_a_grid(sample: Expr, tangents: Sequence[Tangent]) -> bool:
    return sample.operands[0].type.name != "samplerCube" and all(t is STILL for t in tangents[2:])


def _compared(left: Expr, operator: str, right: Expr) -> Expr:
    if left.type is FLOAT:
        return nodes.binary(operator, left, right)
    function = "lessThanEqual" if operator == "<=" else "greaterThanEqual"
    return nodes.builtin(
        function, left.type.with_scalar("bool"), left, nodes.splat(right, left.type)
    )


def _with_lane(node: Expr, lane: Sequence[Expr]) -> Expr:
    if isinstance(node, tree.Swizzle):
        return nodes.swizzle(lane[0], node.components, node.alphabet)
    return with_operands(node, lane)


def _hint(value: Expr) -> str:
    if isinstance(value, (tree.Builtin, tree.Call)):
        return f"{value.name if isinstance(value, tree.Builtin) else value.callee.name}Value"
    return "holds" if value.type.scalar == "bool" else "term"
