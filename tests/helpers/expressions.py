"""Generate the expressions of the programs in programs.py."""

from dataclasses import dataclass, field

PREFIXES = {"float": "", "int": "i", "uint": "u", "bool": "b"}
VECTORS = {
    (scalar if n == 1 else f"{prefix}vec{n}"): (scalar, n)
    for scalar, prefix in PREFIXES.items()
    for n in (1, 2, 3, 4)
}
NAMES = {shape: name for name, shape in VECTORS.items()}
MATRICES = {f"mat{c}x{r}": (c, r) for c in (2, 3, 4) for r in (2, 3, 4)}
# Names that some target reserves, or that the compiler likes for its own temporaries.
AWKWARD = """let var fn loop target self type select array PI TIME UV COLOR light fragment value old
index result chosen params shade store color i p_in skip selector f32 buffer fma toLinear x y""".split()


@dataclass
class Function:
    name: str
    returns: str
    parameters: list
    uses_globals: bool


@dataclass
class Access:
    """What one full expression may read, and what it may still write, once each."""

    readable: list
    writable: list = field(default_factory=list)
    may_call: bool = True
    owns_globals: list = field(default_factory=list)


class Expressions:
    def __init__(self, random):
        self.random = random
        self.pick = random.choice
        self.structs = {}
        self.functions = []
        self.constants = []
        self.globals = []
        self.locals = []
        self.counters = []
        self.spare_names = random.sample(AWKWARD, 12)
        self.count = 0

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.count += 1
        return self.spare_names.pop() if self.spare_names and self.chance(0.2) else f"v{self.count}"

    def any_type(self, arrays=True):
        roll = self.random.random()
        if roll < 0.1 and arrays:
            return f"{self.any_type(arrays=False)}[{self.pick((2, 3))}]"
        if roll < 0.2 and self.structs:
            return self.pick(list(self.structs))
        return self.pick(list(MATRICES if roll < 0.32 else VECTORS))

    def parts(self, type_):
        """(accessor, type) for each direct part."""
        if type_.endswith("]"):
            return [(f"[{n}]", type_[:-3]) for n in range(int(type_[-2]))]
        if type_ in self.structs:
            return [(f".{name}", part) for name, part in self.structs[type_]]
        if type_ in MATRICES:
            return [(f"[{n}]", f"vec{MATRICES[type_][1]}") for n in range(MATRICES[type_][0])]
        scalar, size = VECTORS[type_]
        return [(f".{letter}", scalar) for letter in "xyzw"[:size]] if size > 1 else []

    def place(self, text, type_, access):
        """A random part of a variable, and its type."""
        while (parts := self.parts(type_)) and self.chance(0.6):
            if type_ in VECTORS and self.chance(0.5):
                letters = self.pick(("xyzw", "rgba", "stpq"))[: len(parts)]
                chosen = self.random.sample(letters, self.random.randint(1, len(parts)))
                text, type_ = f"{text}.{''.join(chosen)}", NAMES[VECTORS[type_][0], len(chosen)]
            elif type_ not in self.structs and self.chance(0.4):
                subscript = f"uint({self.expression('int', access, 1)}) % {len(parts)}u"
                text, type_ = f"{text}[{subscript}]", parts[0][1]
                if not self.parts(type_):
                    break
            else:
                accessor, type_ = self.pick(parts)
                text += accessor
        return text, type_

    def literal(self, type_, zero=False):
        if type_ not in PREFIXES:
            zero = zero or self.chance(0.1)
            parts = (self.literal(part, zero) for _, part in self.parts(type_))
            return f"{type_}({', '.join(parts)})"
        if zero:
            return {"bool": "false", "float": "0.0", "int": "0", "uint": "0u"}[type_]
        small = self.random.randint(0, 7)
        return self.pick(
            {
                "bool": ("true", "false"),
                "float": (f"{small}.0", f"{small}.", f"(-{small}.0)", f"{small}e0"),
                "int": (str(small), f"(-{small})", hex(small * 37), "0x7fffffff", "0xfffffff3"),
                "uint": (f"{small}u", f"{small * 91}u", "0x9e3779b9u", "4294967295u"),
            }[type_]
        )

    def tame(self, type_, access, depth):
        """A float expression of any shape, small enough to multiply."""
        if type_ in MATRICES:
            columns = (self.tame(part, access, depth - 1) for _, part in self.parts(type_))
            return f"{type_}({', '.join(columns)})"
        return f"clamp({self.expression(type_, access, depth)}, -9.0, 9.0)"

    def leaf(self, type_, access):
        for _ in range(8 if access.readable else 0):
            text, found = self.place(*self.pick(access.readable), Access([], may_call=False))
            if found == type_:
                return text
            if (
                found in VECTORS
                and type_ in VECTORS
                and VECTORS[found][1] in (1, VECTORS[type_][1])
            ):
                return self.converted(type_, text, found)
        return self.literal(type_)

    def converted(self, type_, text, source):
        wanted, given = VECTORS[type_][0], VECTORS[source][0]
        if wanted == "float" and given in ("int", "uint"):
            text = f"({text} & {'7u' if given == 'uint' else '7'})"
        elif wanted == "uint" and given == "float":
            text = f"abs({text})"
        return f"{type_}({text})"

    def expression(self, type_, access, depth=3):
        if depth <= 0 or self.chance(0.12):
            return self.leaf(type_, access)
        if self.chance(0.06):
            return self.expression(type_, Access(self.constants, may_call=False), depth - 1)
        forms = [self.conditional, self.constructor, self.call, self.call, self.effect, self.effect]
        if type_ in VECTORS:
            forms += [getattr(self, f"{VECTORS[type_][0]}_operation")] * 6 + [self.selection]
        elif type_ in MATRICES:
            forms += [self.matrix_operation] * 5
        return self.pick(forms)(type_, access, depth - 1) or self.leaf(type_, access)

    def conditional(self, type_, access, depth):
        if type_.endswith("]"):
            return None  # optional in ES 3.00
        condition, yes, no = (self.expression(t, access, depth) for t in ("bool", type_, type_))
        return f"({condition} ? {yes} : {no})"

    def selection(self, type_, access, depth):
        scalar, size = VECTORS[type_]
        wide = self.expression(NAMES[scalar, 4], access, depth)
        if size == 1 and self.chance(0.3):
            return f"({wide})[{self.expression('int', access, depth)} & 3]"
        return f"({wide}).{''.join(self.random.choices('xyzw', k=size))}"

    def constructor(self, type_, access, depth):
        if type_ not in VECTORS and type_ not in MATRICES:
            values = (self.expression(part, access, depth) for _, part in self.parts(type_))
            return f"{type_}({', '.join(values)})"
        if type_ in MATRICES and self.chance(0.4):
            source = self.pick([*MATRICES, "float"])
            # The reference driver gets some of these wrong when they are constant.
            if not access.may_call:
                return None
            return f"{type_}({self.expression(source, access, depth)} + iResolution.z - 1.0)"
        scalar, missing = VECTORS.get(type_) or ("float", int(type_[3]) * int(type_[5]))
        if type_ in VECTORS and scalar != "uint" and self.chance(0.1):
            return f"{type_}({self.expression(self.pick(list(MATRICES)), access, depth)})"
        sources = {"float": ("float", "float", "bool"), "uint": ("uint", "int", "bool")}
        values = []
        while missing > 0:
            size = self.random.randint(1, 4)
            source = NAMES[self.pick(sources.get(scalar, list(PREFIXES))), size]
            values.append(self.expression(source, access, depth - 1))
            missing -= size
        return f"{type_}({', '.join(values)})"

    def call(self, type_, access, depth):
        fitting = [f for f in self.functions if f.returns == type_]
        return self.call_to(self.pick(fitting), access, depth) if fitting else None

    def call_to(self, function, access, depth):
        if not access.may_call or (function.uses_globals and not access.owns_globals):
            return None
        outputs = []
        for direction, type_ in function.parameters:
            if direction != "in":
                outputs.append(self.claim(type_, access))
                if outputs[-1] is None:
                    return None
        if function.uses_globals:
            if not access.owns_globals:
                return None
            access.owns_globals.clear()
        arguments = (
            self.expression(type_, access, depth) if direction == "in" else outputs.pop(0)
            for direction, type_ in function.parameters
        )
        return f"{function.name}({', '.join(arguments)})"

    def claim(self, type_, access):
        """A place of this type that the expression may write."""
        for _ in range(20 if access.writable else 0):
            variable = self.pick(access.writable)
            text, found = self.place(*variable, Access(access.readable, may_call=False))
            if found == type_:
                access.writable.remove(variable)
                return text
        return None

    def effect(self, type_, access, depth):
        if not access.writable:
            return None
        if place := self.claim(type_, access):
            return f"({self.store(place, type_, access, depth)})"
        if type_.endswith("]"):
            return None
        variable = access.writable.pop()
        first = self.store(*self.place(*variable, access), access, depth)
        after = Access([*access.readable, variable], access.writable, True, access.owns_globals)
        return f"({first}, {self.expression(type_, after, depth)})"

    def store(self, place, type_, access, depth):
        scalar = VECTORS.get(type_, ("float" if type_ in MATRICES else "bool",))[0]
        if scalar == "bool" or self.chance(0.4):
            return f"{place} = {self.value(type_, access, depth)}"
        if self.chance(0.3):
            return self.pick((f"{place}++", f"{place}--", f"++{place}", f"--{place}"))
        operand = self.pick((type_, scalar))
        if scalar == "float":
            if type_ in ("vec2", "mat2x2") and self.chance(0.3):
                return f"{place} *= mat2(0, 1, -1, 0)"
            if self.chance(0.2):
                return f"{place} {self.pick('*/')}= -1.0"
            return f"{place} {self.pick('+-')}= {self.tame(operand, access, depth)}"
        operator = self.pick(("+", "-", "*", "&", "|", "^", "<<", ">>", "/", "%"))
        operator = "^" if operator == "%" and scalar == "int" else operator
        return f"{place} {operator}= {self.right_operand(operator, operand, access, depth)}"

    def value(self, type_, access, depth=3):
        if self.chance(0.2):  # a plain copy, which compilers see through
            return self.leaf(type_, access)
        is_float = VECTORS.get(type_, ("",))[0] == "float"
        if is_float or (type_ in MATRICES and self.chance(0.2)):
            return self.tame(type_, access, depth)
        return self.expression(type_, access, depth)

    def right_operand(self, operator, type_, access, depth):
        scalar, size = VECTORS[type_]
        if operator in ("<<", ">>"):
            scalar = self.pick(("int", "uint"))
        text, u = self.expression(NAMES[scalar, size], access, depth), "u" * (scalar == "uint")
        if operator in ("<<", ">>"):
            return f"({text} & 31{u})"
        return f"(({text} & 7{u}) + 1{u})" if operator in "/%" else text

    def int_operation(self, type_, access, depth):
        scalar = VECTORS[type_][0]
        other = self.pick((type_, scalar))

        def operand(of=type_):
            return self.expression(of, access, depth)

        if self.chance(0.2):
            return f"({self.pick('-~+')} {operand()})"
        if self.chance(0.15):
            return f"{self.pick(('min', 'max'))}({operand()}, {operand(other)})"
        if self.chance(0.15):
            operators = self.random.choices(("+", "-", "*", "&", "|", "^"), k=2)
            return f"({operand()} {operators[0]} {operand(other)} {operators[1]} {operand()})"
        operator = self.pick(("+", "-", "*", "&", "|", "^", "<<", ">>", "/", "%"))
        left, right = (other, type_) if len(operator) == 1 and self.chance(0.3) else (type_, other)
        first = (
            f"({operand(left)} & 0xffff)" if (operator, scalar) == ("%", "int") else operand(left)
        )
        return f"({first} {operator} {self.right_operand(operator, right, access, depth)})"

    uint_operation = int_operation

    def float_operation(self, type_, access, depth):
        size = VECTORS[type_][1]
        other, inner = self.pick((type_, "float")), self.pick((2, 3, 4))

        def operand(of=type_):
            return self.expression(of, access, depth)

        def small(of=type_):
            return self.tame(of, access, depth)

        forms = [
            lambda: f"({operand()} {self.pick('+-')} {operand(other)})",
            lambda: f"({operand(other)} - {operand()})",
            lambda: f"({small()} * {small(other)})",
            lambda: f"(- {operand()})",
            lambda: f"{self.pick(('floor', 'ceil', 'trunc', 'roundEven'))}({operand()} / 2.0)",
            lambda: f"{self.pick(('abs', 'sign'))}({operand()})",
            lambda: f"{self.pick(('min', 'max'))}({operand()}, {operand(other)})",
            lambda: f"step({operand(other)}, {operand()})",
            lambda: f"mod({operand()}, {other}({self.pick(('4.0', '-2.0', '8.0'))}))",
            lambda: f"mix({operand()}, {operand()}, {operand(NAMES['bool', size])})",
        ]
        if size == 1:
            forms.append(lambda: f"dot({small(f'vec{inner}')}, {small(f'vec{inner}')})")
            forms.append(lambda: f"determinant({small('mat2x2')})")
        else:
            forms.append(lambda: f"({small(f'mat{inner}x{size}')} * {small(f'vec{inner}')})")
            forms.append(lambda: f"({small(f'vec{inner}')} * {small(f'mat{size}x{inner}')})")
        return self.pick(forms)()

    def matrix_operation(self, type_, access, depth):
        (columns, rows), inner = MATRICES[type_], self.pick((2, 3, 4))

        def operand(of=type_):
            return self.expression(of, access, depth)

        def small(of=type_):
            return self.tame(of, access, depth)

        return self.pick(
            [
                lambda: f"({operand()} {self.pick('+-')} {small(self.pick((type_, 'float')))})",
                lambda: f"({small('float')} - {operand()})",
                lambda: f"(- {operand()})",
                lambda: f"({operand()} / -1.0)",
                lambda: f"({small(f'mat{inner}x{rows}')} * {small(f'mat{columns}x{inner}')})",
                lambda: f"transpose({operand(f'mat{rows}x{columns}')})",
                lambda: f"matrixCompMult({small()}, {small()})",
                lambda: f"outerProduct({small(f'vec{rows}')}, {small(f'vec{columns}')})",
            ]
        )()

    def bool_operation(self, type_, access, depth):
        size = VECTORS[type_][1]
        numbers = NAMES[self.pick(("float", "int", "uint")), size]

        def operand(of=type_):
            return self.expression(of, access, depth)

        if size > 1:
            test = self.pick(("lessThan", "greaterThanEqual", "equal", "notEqual"))
            return (
                f"not({operand()})"
                if self.chance(0.2)
                else f"{test}({operand(numbers)}, {operand(numbers)})"
            )
        compared = self.any_type()
        return self.pick(
            [
                lambda: (
                    f"({operand(numbers)} {self.pick(('<', '>', '<=', '>='))} {operand(numbers)})"
                ),
                lambda: f"({operand(numbers)} < {operand(numbers)})",
                lambda: f"({operand(compared)} {self.pick(('==', '!='))} {operand(compared)})",
                lambda: f"({operand()} {self.pick(('&&', '||', '^^'))} {operand()})",
                lambda: f"({operand()} || {operand()} && {operand()})",
                lambda: f"(!{operand()})",
                lambda: f"{self.pick(('any', 'all'))}({operand('bvec3')})",
            ]
        )()
