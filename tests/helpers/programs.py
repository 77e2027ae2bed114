"""Generate well-typed, well-defined GLSL ES 3.00 programs.

Floats hold small whole numbers, so all arithmetic is exact and any difference is a fault. A
variable that an expression writes is read nowhere else in it, unless an operator orders the two.
Every variable ends up in a hash, which is the pixel.
"""

from hypothesis import strategies

from tests.helpers.expressions import NAMES, VECTORS, Access, Expressions, Function

SHOWN = "vec4(uvec4(digest) >> uvec4(0, 8, 16, 24) & 255u) / 255.0"


def programs():
    return strategies.randoms(use_true_random=True).map(lambda random: Generator(random).program())


class Generator(Expressions):
    def access(self):
        variables = list(dict(self.locals).items())
        writable = self.random.sample(
            variables, min(len(variables) // 2, self.random.randint(0, 3))
        )
        owns_globals = [True] if self.globals and self.chance(0.4) else []
        readable = (
            [v for v in variables if v not in writable] + self.counters * 2 + self.constants[:2]
        )
        return Access(
            readable + ([] if owns_globals else self.globals), writable, True, owns_globals
        )

    def declaration(self, type_=None, *, shadows=False):
        if not type_ and self.chance(0.25):
            value, type_ = self.place(*self.pick(self.constants), Access([], may_call=False))
        else:
            type_ = type_ or self.any_type()
            value = self.value(type_, self.access())
        name = self.pick(self.locals)[0] if shadows and self.locals else self.name()
        self.locals.append((name, type_))
        return f"{type_} {name} = {value};"

    def absorb(self, text, type_):
        """Statements that mix a value into the hash."""
        if type_ in VECTORS:
            scalar, size = VECTORS[type_]
            whole = f"{NAMES['int', size]}({text})" if scalar == "float" else text
            return f"absorb(uvec4({whole}{', 0' * (4 - size)}));"
        return " ".join(self.absorb(text + accessor, part) for accessor, part in self.parts(type_))

    def block(self, depth, jumps):
        outer = len(self.locals)
        lines = [self.declaration(shadows=True)] if self.chance(0.15) else []
        lines += [self.statement(depth, jumps) for _ in range(self.random.randint(1, 3))]
        if jumps and self.chance(0.3):
            lines += (f"if ({self.condition()}) {self.pick(jumps)}", f"{self.assignment()};")
        lines += [self.absorb(*variable) for variable in dict(self.locals[outer:]).items()]
        del self.locals[outer:]
        return "{\n" + "\n".join(lines) + "\n}"

    def condition(self):
        return self.expression("bool", self.access(), 2)

    def statement(self, depth, jumps):
        roll = self.random.random() * (1 if depth else 0.6)
        if roll < 0.15:
            return self.declaration()
        if roll < 0.27 and self.functions:
            return f"{self.call_to(self.pick(self.functions), self.access(), 2) or ''};"
        if roll < 0.32:
            return f"{self.expression(self.any_type(), self.access())};"
        if roll < 0.6:
            return f"{self.assignment()};"
        if roll < 0.73:
            text = f"if ({self.condition()}) {self.block(depth - 1, jumps)}"
            if self.chance(0.3):
                text += f" else if ({self.condition()}) {self.block(depth - 1, jumps)}"
            return text + (f" else {self.block(depth - 1, jumps)}" if self.chance(0.5) else "")
        return self.loop(depth, jumps) if roll < 0.9 else self.switch(depth, jumps)

    def assignment(self):
        access = self.access()
        candidates = [v for v in access.readable if v in self.locals or v in self.globals]
        place, type_ = self.place(*self.pick(candidates), access)
        return self.store(place, type_, access, 3)

    def loop(self, depth, jumps):
        n, rounds = self.name(), self.random.randint(1, 3)
        extra = f" && {self.condition()}" if self.chance(0.4) else ""
        step = f", {self.assignment()}" if self.chance(0.4) else ""
        self.counters.append((n, "int"))
        body = self.block(depth - 1, [*jumps, "break;", "continue;"])
        self.counters.pop()
        return self.pick(
            (
                f"for (int {n} = 0; {n} < {rounds}{extra}; {n}++{step}) {body}",
                f"for (int {n} = 0, {n}Too = 5; ++{n} < {n}Too{extra}; {n}Too--) {body}",
                f"{{ int {n} = 0; while ({n}++ < {rounds}{extra}) {body} }}",
                f"{{ int {n} = 0; do {body} while (++{n} < {rounds}{extra}); }}",
                f"{{ int {n}; for ({n} = {rounds}; {n} > 0; {n} -= 1{step}) {body} }}",
            )
        )

    def switch(self, depth, jumps):
        if "break; // switch" in jumps:  # the reference driver hangs on this `continue`
            jumps = [jump for jump in jumps if jump != "continue;"]
        labels = [f"case {n}:" for n in range(-1, 3)] + ["default:"]
        lines = [f"switch (({self.expression('int', self.access(), 2)} & 3) - 1) {{"]
        for label in self.random.sample(labels, self.random.randint(1, 5)):
            lines.append(label)
            if self.chance(0.8):
                lines.append(self.block(depth - 1, [*jumps, "break; // switch"]))
                lines += [self.pick([*jumps, "break;", "break;"])] if self.chance(0.6) else []
        return "\n".join([*lines, f"{self.assignment()};", "}"])

    def function(self):
        mutable, uses_globals = self.globals, self.chance(0.5)
        self.globals = mutable if uses_globals else []
        returns = "void" if self.chance(0.2) else self.any_type()
        parameters = [
            (self.pick(("in", "in", "inout", "out")), self.pick((self.any_type(), "float", "vec2")))
            for _ in range(self.random.randint(0, 3))
        ]
        names = [self.name() for _ in parameters]
        pairs = list(zip(names, parameters, strict=True))
        self.locals = [(name, type_) for name, (_, type_) in pairs]
        lines = [f"{name} = {self.literal(t)};" for name, (way, t) in pairs if way == "out"]
        lines.append(self.declaration())

        def leave():
            return (
                "return;" if returns == "void" else f"return {self.value(returns, self.access())};"
            )

        lines += [
            self.statement(1, []),
            f"if ({self.condition()}) {leave()}",
            self.statement(1, []),
        ]
        lines.append(leave())
        overloads = [f for f in self.functions if len(f.parameters) != len(parameters)]
        unshared = [f.name for f in overloads if sum(g.name == f.name for g in self.functions) == 1]
        name = self.pick(unshared) if unshared and self.chance(0.3) else self.name()
        self.functions.append(Function(name, returns, parameters, uses_globals))
        self.globals, self.locals = mutable, []
        signature = ", ".join(f"{way} {type_} {name}" for name, (way, type_) in pairs)
        return f"{returns} {name}({signature}) {{\n" + "\n".join(lines) + "\n}"

    def definitions(self):
        """The lines before the entry point."""
        # The hash is a sum, so the order in which operands add to it does not matter.
        lines = [
            "uint digest = 0u;",
            "void absorb(uvec4 v) { v *= uvec4(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du, 0x27d4eb2fu);",
            "uint h = v.x + v.y + v.z + v.w; digest += (h ^ h >> 15) * 0x2c1b3c6du; }",
        ]
        for _ in range(self.random.randint(0, 2)):
            name, fields = self.name(), [(self.name(), self.any_type()) for _ in range(2)]
            lines.append(f"struct {name} {{ {' '.join(f'{t} {n};' for n, t in fields)} }};")
            self.structs[name] = fields
        for qualifier, group in (("const", self.constants), ("", self.globals)):
            for _ in range(self.random.randint(1, 3)):
                name, type_ = self.name(), self.any_type()
                value = self.value(type_, Access(list(self.constants), may_call=False), 2)
                lines.append(f"{qualifier} {type_} {name} = {value};")
                group.append((name, type_))
        return lines + [self.function() for _ in range(self.random.randint(1, 4))]

    def work(self, pixel, depths=(2, 3, 1, 2)):
        """The statements of an entry point, which leave the hash in `digest`."""
        lines = [f"ivec2 pixel = {pixel}; vec3 spot = vec3(pixel, pixel.x - pixel.y);"]
        self.locals = [("pixel", "ivec2"), ("spot", "vec3")]
        wanted = [t for f in self.functions for way, t in f.parameters if way != "in"]
        lines += [self.declaration(type_) for type_ in (*wanted[:4], None, None)]
        lines += [self.statement(depth, []) for depth in depths]
        for function in self.functions:
            call = self.call_to(function, self.access(), 1)
            if call and function.returns != "void":
                name = self.name()
                lines.append(f"{function.returns} {name} = {call};")
                self.locals.append((name, function.returns))
        return lines + [self.absorb(*variable) for variable in self.locals + self.globals]

    def program(self):
        lines = [*self.definitions(), "void mainImage(out vec4 fragColor, in vec2 fragCoord) {"]
        lines += [*self.work("ivec2(fragCoord) - 3"), f"fragColor = {SHOWN};\n}}\n"]
        return "\n".join(lines)
