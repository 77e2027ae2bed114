"""Make well-typed nodes from parts that are known to fit."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, repeat

from shadergen.ir import tree
from shadergen.ir.arithmetic import float_bits, narrow
from shadergen.ir.builtins import EFFECTS
from shadergen.ir.constants import constant_value, is_linear_product
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import BOOL, INT, Scalar, Type, Value, matrix, vector
from shadergen.support.spans import NOWHERE, Span

_LEVELS = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, start=1) for op in ops.split()}
COMPARISONS = frozenset("< > <= >= == !=".split())
LOGICAL = frozenset("&& || ^^".split())
SHIFTS = frozenset("<< >>".split())
# Tint and MSVC stop at 127 levels of statements, and count each `else if` as one.
_DEEPEST_CHAIN, _SHORT_CHAIN = 100, 8


def temporary(name: str, type_: Type) -> Variable:
    return Variable(name, type_, "local", synthetic=True)


def name(variable: Variable, span: Span = NOWHERE) -> tree.Name:
    return tree.Name(variable.type, span, (), variable)


def literal(type_: Type, number: Scalar, span: Span = NOWHERE) -> tree.Literal:
    return tree.Literal(type_, span, (), narrow(number, type_.scalar))


def from_value(type_: Type, value: Value) -> Expr:
    """The plainest expression for a constant, which every target can spell."""
    scalars = iter(value)

    def leaf(part: Type) -> Expr | None:
        if part.kind != "vector":
            return literal(part, next(scalars)) if part.kind == "scalar" else None
        numbers = [next(scalars) for _ in range(part.size)]
        is_even = len(set(numbers)) == 1 == len(set(map(float_bits, numbers)))  # 0.0 is not -0.0
        return construct(
            part, *(literal(part.element, n) for n in (numbers[:1] if is_even else numbers))
        )

    return assembled(type_, leaf)


def as_value(expression: Expr) -> Expr:
    """The expression's value if it is constant, and otherwise the expression itself."""
    value = None if isinstance(expression, tree.Literal) else constant_value(expression)
    return expression if value is None else from_value(expression.type, value)


def assembled(type_: Type, leaf: Callable[[Type], Expr | None]) -> Expr:
    """Build a value in order. `leaf` gives a part, or None to have it built from its parts."""
    return leaf(type_) or construct(type_, *(assembled(part, leaf) for part in type_.parts))


def zero(type_: Type) -> Expr:
    return from_value(type_, (0,) * type_.size)


def is_zero(value: Expr) -> bool:
    """True if it is spelt with nothing but constructors and zeroes, none of them -0.0."""
    if isinstance(value, tree.Construct):
        return all(map(is_zero, value.operands))
    return isinstance(value, tree.Literal) and repr(value.value) in ("0", "0.0", "False")


def construct(type_: Type, *arguments: Expr) -> Expr:
    return tree.Construct(type_, arguments[0].span, arguments)


def convert(expression: Expr, scalar: str) -> Expr:
    """Change the scalar type, respelling a literal in place of wrapping it."""
    type_ = expression.type.with_scalar(scalar)
    if type_ is expression.type:
        return expression
    match expression:
        case tree.Literal(value=number) if narrow(number, scalar) == number:
            spelling = (
                expression.spelling if expression.type.is_integer and type_.is_integer else ""
            )
            return tree.Literal(type_, expression.span, (), narrow(number, scalar), spelling)
    return construct(type_, expression)


def splat(expression: Expr, like: Type) -> Expr:
    """Widen a scalar to as many components as `like` has."""
    if expression.type.kind != "scalar" or like.kind != "vector":
        return expression
    return construct(vector(expression.type.scalar, like.rows), expression)


def unary(operator: str, operand: Expr, span: Span = NOWHERE) -> Expr:
    """Apply - ! or ~. Doubled operators cancel, and a literal takes its sign in."""
    match operand:
        case tree.Unary() if operand.operator == operator:
            return operand.operands[0]
        case tree.Literal(value=number) if operator == "-" and operand.type.scalar != "uint":
            negated = narrow(-number, operand.type.scalar)
            spelling = operand.spelling if negated == -number else ""
            return tree.Literal(operand.type, span, (), negated, spelling)
    return tree.Unary(operand.type, span, (operand,), operator)


def binary_type(operator: str, left: Type, right: Type) -> Type:
    if operator in COMPARISONS or operator in LOGICAL:
        return BOOL
    if operator == "*" and is_linear_product(left, right):
        if left.kind == "vector":
            return vector("float", right.columns)
        return left.element if right.kind == "vector" else matrix(right.columns, left.rows)
    return right if left.kind == "scalar" and operator not in SHIFTS else left


def binary(operator: str, left: Expr, right: Expr) -> Expr:
    type_ = binary_type(operator, left.type, right.type)
    return tree.Binary(type_, left.span.through(right.span), (left, right), operator)


def builtin(function: str, type_: Type, *arguments: Expr) -> Expr:
    return tree.Builtin(type_, arguments[0].span if arguments else NOWHERE, arguments, function)


def choice(test: Expr, yes: Expr, no: Expr) -> Expr:
    return tree.Conditional(yes.type, test.span, (test, yes, no))


def chained(operator: str, terms: Iterable[Expr]) -> Expr:
    return reduce(partial(binary, operator), terms)


def named(value: Expr, hint: str) -> Expr:
    """Return the value by way of a temporary, so that a statement of its own computes it."""
    variable = temporary(hint, value.type)
    return tree.Let(value.type, value.span, (value, name(variable)), (variable,))


def declared(value: Expr, hint: str, lines: list[tree.Stmt]) -> Expr:
    """Add to `lines` a temporary that holds the value, and return its name."""
    lines.append(tree.Declare(variable := temporary(hint, value.type), value))
    return name(variable, value.span)


def call(callee: tree.Callee, *arguments: Expr) -> Expr:
    return tree.Call(callee.returns, arguments[0].span if arguments else NOWHERE, arguments, callee)


def assign(target: Expr, value: Expr, operator: str = "") -> tree.Evaluate:
    return tree.Evaluate(tree.Assign(target.type, target.span, (target, value), operator))


def updated(store: tree.Assign | tree.Increment) -> Expr:
    """The value that a store gives its place: `x + y` for `x += y`, and `x + 1` for `x++`."""
    place, *given = store.operands
    change = given[0] if given else literal(vector(place.type.scalar, 1), 1)
    return binary(store.operator, place, change) if store.operator else change


def if_chain(arms: Sequence[tuple[Expr, tree.Block]], otherwise: tree.Block) -> tree.Block:
    """Build `if`, `else if` and `else`. A chain that would nest too deeply is split up."""

    def nested(some: Sequence[tuple[Expr, tree.Block]], last: tree.Block) -> tree.Block:
        for condition, body in reversed(some):
            last = (tree.If(condition, body, last),)
        return last

    if len(arms) <= _SHORT_CHAIN:
        return nested(arms, otherwise)
    inside = max(_depth(body) for body in (otherwise, *(body for _, body in arms)))
    if len(arms) <= (longest := max(_DEEPEST_CHAIN - inside, _SHORT_CHAIN)):
        return nested(arms, otherwise)
    flag = temporary("undecided", BOOL)
    raised, lowered = (assign(name(flag), literal(BOOL, value)) for value in (True, False))
    pieces = (
        tree.If(name(flag), (lowered, *nested(arms[start : start + longest], (raised,))))
        for start in range(0, len(arms), longest)
    )
    return (tree.Declare(flag, literal(BOOL, True)), *pieces, tree.If(name(flag), otherwise))


def _depth(block: tree.Block) -> int:
    def of(statement: tree.Stmt) -> int:
        match statement:
            case tree.If():
                return 1 + max(1 + _depth(statement.body), _depth(statement.otherwise))
            case tree.Loop() | tree.Scope():
                return 2 + _depth(statement.body)
            case tree.Switch():
                return 3 + max((_depth(case.body) for case in statement.cases), default=0)
        return 0

    return max(map(of, block), default=0)


def counting(
    counter: tree.Name, end: Expr, body: Sequence[tree.Stmt], stride: int = 1
) -> tree.Loop:
    """Build a loop that declares the counter, and counts it from 0 to below `end`."""
    increment = tree.Evaluate(tree.Increment(INT, counter.span, (counter,), "+", postfix=True))
    step = assign(counter, literal(INT, stride), "+") if stride > 1 else increment
    start = tree.Declare(counter.variable, zero(INT))
    return tree.Loop("for", (start,), binary("<", counter, end), (step,), tuple(body))


def counted_loop(count: int, body: Callable[[Expr], tree.Block]) -> tree.Loop:
    counter = name(temporary("i", INT))
    return counting(counter, literal(INT, count), body(counter))


def swizzle(base: Expr, components: Sequence[int], alphabet: str = "xyzw") -> Expr:
    type_ = vector(base.type.scalar, len(components))
    if base.type.kind == "scalar":
        return splat(base, type_)
    if isinstance(base, tree.Swizzle):
        components = [base.components[component] for component in components]
        alphabet, base = base.alphabet, base.operands[0]
    return tree.Swizzle(type_, base.span, (base,), tuple(components), alphabet)


def index(base: Expr, subscript: Expr) -> Expr:
    return tree.Index(base.type.element, base.span, (base, subscript))


def part(base: Expr, position: int) -> Expr:
    """Select a component, column, element or field by its position."""
    if base.type.kind in ("scalar", "vector"):
        return swizzle(base, [position])
    if base.type.kind == "struct":
        return tree.Member(base.type.fields[position].type, base.span, (base,), position)
    return index(base, literal(INT, position))


def parts(base: Expr) -> list[Expr]:
    return [part(base, position) for position in range(len(base.type.parts))]


def is_trivial(expression: Expr) -> bool:
    """True if evaluating it twice costs nothing and changes nothing."""
    if isinstance(expression, (tree.Swizzle, tree.Member, tree.Index)):
        return all(map(is_trivial, expression.operands))
    return isinstance(expression, (tree.Name, tree.Literal))


def once(operands: Sequence[Expr], use: Callable[..., Expr], *hints: str) -> Expr:
    """Evaluate each operand once, in order, however often `use` mentions it. `hints` name them."""
    # An operand with side effects could change a trivial one that stands before it.
    bind_all = any(map(may_write, operands))
    variables, values, references = [], [], []
    for operand, hint in zip(operands, chain(hints, repeat("value")), strict=False):
        if not isinstance(operand, tree.Literal) and (bind_all or not is_trivial(operand)):
            variables.append(temporary(hint, operand.type))
            values.append(operand)
            operand = name(variables[-1], operand.span)
        references.append(operand)
    body = use(*references)
    return tree.Let(body.type, body.span, (*values, body), tuple(variables)) if values else body


def update(place: Expr, value: Expr, combine: Callable[[Expr, Expr], Expr]) -> Expr:
    """Build `place = combine(place, value)`, evaluating the indices and the value only once."""
    bindings: dict[Variable, Expr] = {}
    volatile = may_write(place) or may_write(value)

    def bound(expression: Expr, hint: str) -> Expr:
        variable = temporary(hint, expression.type)
        bindings[variable] = expression
        return name(variable, expression.span)

    def settled(part: Expr) -> Expr:
        if not part.operands:
            return part
        base, *subscripts = settled(part.operands[0]), *part.operands[1:]
        if subscripts and volatile and not isinstance(subscripts[0], tree.Literal):
            subscripts = [bound(subscripts[0], "index")]
        return replace(part, operands=(base, *subscripts))

    target = settled(place)
    operand = bound(value, "value") if may_write(value) else value
    store = assign(target, combine(target, operand)).value
    if not bindings:
        return store
    return tree.Let(store.type, store.span, (*bindings.values(), store), tuple(bindings))


def may_write(expression: Expr) -> bool:
    writes = isinstance(expression, (tree.Assign, tree.Increment, tree.Call))
    return writes or has_effect(expression) or any(map(may_write, expression.operands))


def has_effect(node: Expr) -> bool:
    """True for an atomic, a store to an image, or a barrier."""
    return isinstance(node, tree.Builtin) and node.name in EFFECTS


def fingerprint(node: Expr) -> Hashable:
    """Return a key that is equal for two expressions that are written alike."""
    return type(node).__name__, node.type, detail(node), *map(fingerprint, node.operands)


def variable_of(node: Expr | None) -> Variable | None:
    """The variable that the node names, if it is nothing but a name."""
    return node.variable if isinstance(node, tree.Name) else None


def operator_of(node: Expr) -> str:
    return node.operator if isinstance(node, (tree.Binary, tree.Assign, tree.Increment)) else ""


def is_lazy(node: Expr) -> bool:
    """True for `?:`, `&&` and `||`, which evaluate their later operands only if needed."""
    return isinstance(node, tree.Conditional) or operator_of(node) in ("&&", "||")


def detail(node: Expr) -> Hashable:
    """What sets a node apart from others of its class that have the same type and operands."""
    match node:
        case tree.Literal():
            return repr(node.value)
        case tree.Name():
            return node.variable
        case tree.Unary() | tree.Binary():
            return node.operator
        case tree.Call():
            return node.callee
        case tree.Builtin():
            return node.name
        case tree.Swizzle():
            return node.components
        case tree.Member():
            return node.position
    return node if isinstance(node, (tree.Assign, tree.Increment, tree.Let)) else None


def root_variable(place: Expr) -> Variable | None:
    """The variable that `a.b[i].xy` is a part of."""
    while isinstance(place, (tree.Swizzle, tree.Member, tree.Index)):
        place = place.operands[0]
    return variable_of(place)
