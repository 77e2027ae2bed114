"""The printers of GLSL ES 3.00 and GLSL 4.50."""

import math
from typing import ClassVar

from shadergen.analysis.features import memory_access
from shadergen.emit import reserved
from shadergen.emit.printer import COMMA, PRIMARY, Printer, Text
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits
from shadergen.ir.builtins import ARRAY_LENGTH
from shadergen.ir.types import FLOAT, Type

# In the order that GLSL ES demands.
_QUALIFIERS = ("invariant", "flat", "noperspective", "centroid")


class GlslPrinter(Printer):
    """Prints GLSL ES 3.00, and is the base for the other languages that look like C."""

    vocabulary = reserved.GLSL
    uniform_initialisers: ClassVar[bool] = False
    has_loose_uniforms = True
    locates_varyings: ClassVar[bool] = False

    def type_name(self, type_: Type) -> str:
        if type_.kind == "array":
            return self.type_name(type_.base) + type_.subscripts
        return self.names[type_]

    def declarator(self, type_: Type, name: str) -> str:
        return f"{self.type_name(type_.base)} {name}{type_.subscripts}"

    def uniforms(self) -> str:
        for uniform in self.module.uniforms:
            self.comments(uniform.above)
            if uniform.variable in self.placement.shared:
                guard = f"SHADERGEN_HAS_{self.names[uniform.variable].strip('_')}"
                self.line(f"#ifndef {guard}")
                self.line(f"#define {guard}")
            self.uniform(uniform)
            if uniform.variable in self.placement.shared:
                self.line("#endif")
        return self.take()

    def uniform(self, uniform: tree.Uniform) -> None:
        variable, parameter = uniform.variable, uniform.parameter
        text = f"uniform {self.typed(variable)}"
        if self.uniform_initialisers and any(parameter.default):
            text += f" = {self.text(nodes.from_value(variable.type, parameter.default))}"
        self.line(f"{text};", self.describe(parameter, with_default=not self.uniform_initialisers))

    def uniform_block(self, layout: str, instance: str = "") -> None:
        self.open(f"layout(std140, {layout}) uniform {self.placement.prefix}Params {{")
        for uniform in self.module.value_uniforms:
            self.line(f"{self.typed(uniform.variable)};")
        self.close(f"}} {instance}".rstrip() + ";")

    def port(self, port: tree.Port) -> None:
        is_written = port.written_by in self.module.entries
        qualifiers = [word for word in _QUALIFIERS if word in port.qualifiers]
        qualifiers = [word for word in qualifiers if is_written or word != "invariant"]
        if port.builtin:
            for word in qualifiers:
                self.line(f"{word} {self.names[port.variable]};")
            return
        is_located = self.locates_varyings or not port.is_varying
        words = [f"layout(location = {port.location})"] * is_located + qualifiers
        words += ["out" if is_written else "in", self.typed(port.variable)]
        self.line(f"{' '.join(words)};", port.beside)

    def struct(self, struct: tree.Struct) -> None:
        """Declare a struct, unless it is a buffer's block, which `memory` declares."""
        if not any(m.is_block and m.variable.type is struct.type for m in self.module.memories):
            super().struct(struct)

    def memory(self, memory: tree.Memory) -> None:
        variable, words = memory.variable, set(memory.qualifiers)
        if variable.storage == "shared":
            self.line(f"shared {self.typed(variable)};")
            return
        # The host binds it with the access that the reflection data gives, so the two must agree.
        words -= {"readonly", "writeonly"}
        if (access := memory_access(self.module)[variable]) != "read_write":
            words.add(f"{access}only")
        where = f"{memory.packing or memory.format}, binding = {self.placement.bindings[variable]}"
        start = " ".join([f"layout({where})", *sorted(words)])
        if variable.storage == "image":
            self.line(f"{start} uniform {self.typed(variable)};")
            return
        type_, members = variable.type, [(self.typed(variable), "")]
        if memory.is_block:
            members = [(self.member(type_, n), each.comment) for n, each in enumerate(type_.fields)]
        block = self.names[type_] if memory.is_block else self.names.extra(memory.name.strip("<>"))
        self.open(f"{start} buffer {block} {{")
        for position, (member, comment) in enumerate(members):
            self.line("layout(row_major) " * (position in memory.row_major) + f"{member};", comment)
        self.close(f"}} {self.names[variable]};" if memory.is_block else "};")
        self.blank()

    def builtin(self, call: tree.Builtin) -> Text:
        if call.name == ARRAY_LENGTH:
            return f"{self.text(call.operands[0], PRIMARY)}.length()", PRIMARY
        return super().builtin(call)

    def global_variable(self, declaration: tree.Global) -> str:
        return self.local_variable(tree.Declare(declaration.variable, declaration.value))

    def parameter(self, variable: tree.Variable) -> str:
        direction = "" if variable.storage == "in" else f"{variable.storage} "
        return direction + self.typed(variable)

    def signature(self, function: tree.Function) -> str:
        parameters = ", ".join(map(self.parameter, function.parameters))
        callee = function.callee
        return f"{self.type_name(callee.returns)} {self.names[callee]}({parameters})"

    def local_variable(self, statement: tree.Declare) -> str:
        variable = statement.variable
        text = self.typed(variable)
        value = f" = {self.text(statement.value)}" if statement.value else ""
        return ("const " if variable.storage == "const" else "") + text + value

    def loop(self, loop: tree.Loop) -> None:
        condition = self.text(loop.value, COMMA) if loop.value else ""
        if loop.keyword == "do":
            self.braced("do", loop.body, f"}} while ({condition});")
        elif loop.start or loop.step:
            start = [self.simple(statement) for statement in loop.start]
            if loop.start and isinstance(loop.start[0], tree.Declare):
                start[1:] = [text.partition(" ")[2] for text in start[1:]]  # one type for all
            step = ", ".join(map(self.simple, loop.step))
            condition = self.clause(loop.value) if loop.value else ""
            header = f"{', '.join(start)}; {condition}".rstrip() + f"; {step}".rstrip()
            self.braced(f"for ({header})", loop.body)
        else:
            self.braced(f"while ({condition or 'true'})", loop.body)

    def case(self, case: tree.Case, selector: Type) -> None:
        *labels, last = (
            "default:" if label is None else f"case {self.label(label, selector)}:"
            for label in case.labels
        )
        for label in labels:
            self.line(label)
        self.braced(last, case.body)

    def literal(self, literal: tree.Literal) -> Text:
        if literal.type is FLOAT and not self.can_spell(literal.value):
            return f"uintBitsToFloat({float_bits(literal.value):#010x}u)", PRIMARY
        return super().literal(literal)

    def can_spell(self, number: float) -> bool:
        return math.isfinite(number)


class Glsl450Printer(GlslPrinter):
    uniform_initialisers = locates_varyings = True

    def uniforms(self) -> str:
        loose = super().uniforms()
        if not (loose and self.module.is_library):
            return loose
        return f"#ifdef VULKAN\n{self._bound_uniforms()}\n#else\n{loose}\n#endif"

    def code(self) -> str:
        code = super().code()
        aliases = "".join(f"#undef {name}\n" for name in self._aliased())
        return f"{code}\n\n#ifdef VULKAN\n{aliases}#endif" if aliases else code

    def _aliased(self) -> list[str]:
        """Return the shared uniforms' names. In Vulkan, each library has its own copy of those."""
        variables = (uniform.variable for uniform in self.module.uniforms)
        return [self.names[each] for each in variables if each in self.placement.shared]

    def _bound_uniforms(self) -> str:
        """Declare the uniforms in a block with a binding, since Vulkan has no loose ones."""
        place = self.placement
        for name in self._aliased():
            self.line(f"#define {name} {place.prefix}{name.lstrip('_')}")
        if self.module.value_uniforms:
            self.uniform_block(f"set = {place.group}, binding = {place.buffer_binding}")
        for position, texture in enumerate(self.module.textures):
            where = f"set = {place.group}, binding = {place.texture_binding(position)}"
            self.line(f"layout({where}) uniform {self.typed(texture.variable)};")
        return self.take()
