"""Find the lanes that are needed of each variable and each function's result.

Only those are computed. The search goes backwards, from each function that is filtered.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from shadergen.analysis.origins import is_in_noise_library, is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import STEPWISE, has_trait
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import function_statements, own_expression
from shadergen.ir.tree import Callee, Expr, Function, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.filtering.bends import is_square
from shadergen.lower.filtering.branches import keeps_a_record
from shadergen.lower.filtering.edges import can_blend, soften_edge
from shadergen.lower.filtering.noises import is_hash, is_noise, scaled_hash
from shadergen.lower.filtering.operations import RULES
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    COVER,
    LOST,
    NO_LANES,
    RAW,
    SLOPES,
    SQUARED,
    STEPS,
    VARIANCE,
    WIDTH,
    Lane,
    constant,
    widened,
)
from shadergen.lower.gradients.influence import Path, leaf_types, locate

# The lanes that are needed of each part of a value.
Wants = Mapping[Path, Lane]
# A part of a variable, or of what a function returns.
Holder = tuple[Variable | Callee, Path]

# The functions of templates/support/footprint.glsl that read a lane, and those that give some.
READERS = {"lostSlopes": SLOPES, "lostVariance": LOST, "wholeVariance": VARIANCE}
ACROSS_PIXEL, WITHIN_PIXEL = "acrossPixel", "withinPixel"
# The library's rotation of an octave, which leaves a round spread as it is.
ROTATION = "turnOctave"


def is_mark(callee: Callee) -> bool:
    return callee.synthetic and callee.name in (*READERS, ACROSS_PIXEL, WITHIN_PIXEL)


def is_rotation(call: tree.Call, wanted: Lane) -> bool:
    is_ours = call.callee.name == ROTATION and is_in_noise_library(call.callee.span)
    return is_ours and not wanted & STEPS


class Demands:
    def __init__(self, functions: Mapping[Callee, Function], active: Collection[Callee]) -> None:
        """Spreads are followed through all these functions, and the `active` ones are filtered."""
        self._functions, self._active = functions, active
        self._lanes: dict[Holder, Lane] = defaultdict(lambda: NO_LANES)
        before = None
        while before != (before := dict(self._lanes)):
            for function in reversed(list(functions.values())):
                for statement in reversed(function_statements(function)):
                    if root := followed_expression(statement):
                        self._visit(root, self.of_statement(statement, function), function)

    def of(self, holder: Variable | Callee, start: Path = ()) -> Wants:
        type_ = holder.type if isinstance(holder, Variable) else holder.returns
        paths = (path for path in leaf_types(type_) if path[: len(start)] == start)
        return {path[len(start) :]: self._lanes[holder, path] for path in paths}

    def of_place(self, place: Expr) -> Wants:
        variable, start, steps = locate(place)
        if not steps:
            return self.of(variable, start)
        # A component is stored beside others, so it must not be rounded off.
        return {(): widened(self._lanes[variable, start])} if place.type.scalar else {}

    def of_statement(self, statement: Stmt, function: Function) -> Wants:
        match statement:
            case tree.Declare():
                return self.of(statement.variable)
            case tree.Jump():
                return self.of(function.callee)
            case tree.Evaluate(tree.Assign(operands=(place, _))):
                return self.of_place(place)
            case tree.If() if function.callee in self._active and not is_library_noise(function):
                return {(): RAW if keeps_a_record(statement) else COVER | LOST}
        return {}

    def _visit(self, node: Expr, wants: Wants, function: Function) -> None:
        if isinstance(node, tree.Name):
            self._ask(node.variable, wants)
        if isinstance(node, tree.Call) and node.callee in self._functions:
            self._ask(node.callee, {} if is_rotation(node, wants.get((), NO_LANES)) else wants)
            for parameter, given in zip(
                self._functions[node.callee].parameters, node.operands, strict=True
            ):
                self._ask(parameter, self.of_place(given) if parameter.storage != "in" else {})
        for operand, own in zip(
            node.operands, self.of_operands(node, wants, function), strict=True
        ):
            self._visit(operand, own, function)

    def _ask(self, holder: Variable | Callee, wants: Wants) -> None:
        for path, lanes in wants.items():
            self._lanes[holder, path] |= lanes

    def of_operands(self, node: Expr, wants: Wants, function: Function) -> list[Wants]:
        count, wanted = len(node.operands), wants.get((), NO_LANES)
        is_active = function.callee in self._active
        match node:
            case tree.Member():
                return [{(node.position, *path): lanes for path, lanes in wants.items()}]
            case tree.Construct() if node.type.kind == "struct":
                return [{p[1:]: v for p, v in wants.items() if p[:1] == (n,)} for n in range(count)]
            case tree.Call(callee=callee) if callee in self._functions and not is_rotation(
                node, wanted
            ):
                return [
                    self.of(p) if p.storage != "out" else {}
                    for p in self._functions[callee].parameters
                ]
            case tree.Call():
                first = self._of_first_argument(node, wanted, is_active=is_active)
                return [{(): first if n == 0 else NO_LANES} for n in range(count)]
            case tree.Index():
                return [{(): widened(wanted)}, {(): RAW | wanted & BY_CELL}]
            case tree.Conditional():
                blends = is_active and can_blend(node, wanted)
                return [{(): COVER | LOST if blends else wanted & BY_CELL}, wants, wants]
        return [{(): _of_each_operand(node, wanted, is_active=is_active)}] * count

    @staticmethod
    def _of_first_argument(call: tree.Call, wanted: Lane, *, is_active: bool) -> Lane:
        if is_mark(call.callee):
            return READERS.get(call.callee.name, NO_LANES)
        if is_rotation(call, wanted):
            return wanted
        if is_hash(call.callee):
            return BY_CELL if is_active else NO_LANES
        return VARIANCE if is_active and is_noise(call.callee) else NO_LANES


def followed_expression(statement: Stmt) -> Expr | None:
    """Return the value that a statement computes. A loop's test is left as it is."""
    match statement:
        case tree.Evaluate(tree.Assign() as store):
            return nodes.updated(store)
        case tree.Loop():
            return None
    return own_expression(statement)


def _of_each_operand(node: Expr, wanted: Lane, *, is_active: bool) -> Lane:
    if not node.operands:
        return NO_LANES
    types = [operand.type for operand in node.operands]
    is_rounding = (
        isinstance(node, tree.Construct) and node.type.is_integer and types[0].scalar == "float"
    )
    if is_rounding or (
        has_trait(node, STEPWISE) and nodes.detail(node) not in ("step", "texelFetch")
    ):
        if wanted & (BY_CELL | RAW):
            return wanted & BY_CELL | WIDTH
        if is_rounding or not is_active or nodes.detail(node) not in RULES:
            return NO_LANES
        return BY_CELL | LOST | (WIDTH if wanted & SQUARED else NO_LANES)
    is_conversion = types[0].scalar == "uint" and node.type.scalar == "float"
    if is_active and (is_conversion or scaled_hash(node)):
        return wanted & RAW | BY_CELL
    if types[0].kind == "sampler":
        return RAW
    if nodes.operator_of(node) in ("==", "!=") and types[0].scalar == "float":
        # A mask or a cell's number that is blended would never be equal to a whole number.
        is_whole = any(
            (constant(each) or 0.0).is_integer() for each in node.operands if constant_value(each)
        )
        return wanted & BY_CELL | (
            RAW if is_active and is_whole and types[0] is FLOAT else NO_LANES
        )
    if node.type is BOOL and types[0] is FLOAT:
        return wanted & (BY_CELL | LOST) | WIDTH if COVER in wanted else wanted & (BY_CELL | RAW)
    if types == [BOOL] and node.type is FLOAT:
        return wanted if wanted & (RAW | BY_CELL) or not is_active else COVER
    rule = RULES.get(node.name) if isinstance(node, tree.Builtin) and is_active else None
    if rule and rule.apply is soften_edge:
        wanted &= ~LOST
    wanted |= rule.needs if rule else LOST if is_active and is_square(node) else NO_LANES
    scales = nodes.operator_of(node) in ("*", "/") and any(each.kind != "vector" for each in types)
    stays_round = scales or nodes.operator_of(node) in ("+", "-") or isinstance(node, tree.Unary)
    return wanted if stays_round else widened(wanted)
