"""What the printer of HLSL adds for kernels: buffers, images, shared memory and atomics."""

from functools import cached_property

from shadergen.emit.hlsl import HlslPrinter
from shadergen.emit.printer import ASSIGNMENT, PRIMARY, Printer, Text
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ARRAY_LENGTH, ATOMIC, has_trait, row_of
from shadergen.ir.naming import joined
from shadergen.ir.traversal import find_everywhere, own_expression
from shadergen.ir.tree import Expr, Stmt, Variable
from shadergen.ir.types import INT, vector
from shadergen.support.image_formats import IMAGE_FORMATS


class HlslKernelPrinter(HlslPrinter):
    @cached_property
    def _memories(self) -> dict[Variable | None, tree.Memory]:
        return {memory.variable: memory for memory in self.module.memories}

    def struct(self, struct: tree.Struct) -> None:
        Printer.struct(self, struct)

    def function(self, function: tree.Function) -> None:
        if not function.workgroup_size:
            super().function(function)
            return
        self.line(f"[numthreads({', '.join(map(str, function.workgroup_size))})]")
        self.braced(f"void main({self.entry_parameters(function)})", function.body)

    def memory(self, memory: tree.Memory) -> None:
        variable, name = memory.variable, self.names[memory.variable]
        if variable.storage == "shared":
            self.line(f"groupshared {self.typed(variable)};")
            return
        type_, register = variable.type, "u"
        if variable.storage == "image":
            stored = IMAGE_FORMATS[memory.format]
            scale = (
                ""
                if not stored.is_normalised
                else "snorm "
                if "snorm" in memory.format
                else "unorm "
            )
            texel = self.type_name(vector(stored.scalar, stored.channels))
            text = f"RWTexture{type_.shape}<{scale}{texel}>"
        else:
            register = "t" if "readonly" in memory.qualifiers else "u"
            element = self.type_name(type_.element if type_.kind == "array" else type_)
            text = "RW" * (register == "u") + f"StructuredBuffer<{element}>"
        is_coherent = register == "u" and "coherent" in memory.qualifiers
        where = f"register({register}{self.placement.bindings[variable]})"
        self.line("globallycoherent " * is_coherent + f"{text} {name} : {where};")
        calls = find_everywhere(self.module, tree.Builtin)
        measured = (call.operands[0] for call in calls if call.name in (ARRAY_LENGTH, "imageSize"))
        if variable in map(nodes.variable_of, measured):
            self._define_size(variable)

    def _size_function(self, memory: Variable) -> str:
        return self.names.extra(joined("sizeOf", name := self.names[memory], like=name))

    def _define_size(self, memory: Variable) -> None:
        """Define a function for a size, which HLSL gives only through `out` parameters."""
        is_image = memory.storage == "image"
        type_ = memory.type.size_type if is_image else INT
        size = self.names.extra("dimensions")
        sides = ", ".join(f"{size}.{axis}" for axis in "xyz"[: max(type_.rows, 2)])
        self.blank()
        self.open(f"{self.type_name(type_)} {self._size_function(memory)}() {{")
        self.line(f"uint{max(type_.rows, 2)} {size};")
        self.line(f"{self.names[memory]}.GetDimensions({sides});")
        self.line(f"return {self.type_name(type_)}({size if is_image else f'{size}.x'});")
        self.close()
        self.blank()

    def name(self, variable: Variable) -> Text:
        """Print a name. A buffer that is not an array is the only element of one."""
        is_single = variable.storage == "buffer" and variable.type.kind != "array"
        return (f"{self.names[variable]}[0]", PRIMARY) if is_single else super().name(variable)

    def _texel(self, image: Expr, at: Expr) -> str:
        return f"{self.text(image)}[{self.text(at)}]"

    def builtin(self, call: tree.Builtin) -> Text:
        memory = self._memories.get(nodes.variable_of(call.operands[0])) if call.operands else None
        if memory and call.name in (ARRAY_LENGTH, "imageSize"):
            return f"{self._size_function(memory.variable)}()", PRIMARY
        if not (memory and memory.variable.storage == "image"):
            return super().builtin(call)
        channels, texel = IMAGE_FORMATS[memory.format].channels, self._texel(*call.operands[:2])
        if call.name == "imageStore":
            value = call.operands[2]
            value = nodes.swizzle(value, range(channels)) if channels < 4 else value
            return f"{texel} = {self.text(value)}", ASSIGNMENT
        rest = ", ".join("0001"[channels:])
        return f"{self.type_name(call.type)}({texel}, {rest})" if rest else texel, PRIMARY

    def statement(self, statement: Stmt) -> None:
        """Print a statement. An atomic hands its result back through an `out` parameter."""
        call = own_expression(statement)
        if not (isinstance(call, tree.Builtin) and has_trait(call, ATOMIC)):
            super().statement(statement)
            return
        function, arguments = (
            row_of(call).spelling(self.language),
            list(map(self.text, call.operands)),
        )
        if call.operands[0].type.kind == "image":
            arguments[:2] = [self._texel(*call.operands[:2])]
        if isinstance(statement, tree.Declare):
            self.line(f"{self.typed(statement.variable)};")
            self.line(f"{function}({', '.join(arguments)}, {self.names[statement.variable]});")
        elif "Exchange" in function:
            unused = self.names.extra("unused")
            self.open("{")
            self.line(f"{self.declarator(call.type, unused)};")
            self.line(f"{function}({', '.join(arguments)}, {unused});")
            self.close()
        else:
            self.line(f"{function}({', '.join(arguments)});")
