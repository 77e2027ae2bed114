"""The printer of HLSL, for Shader Model 5.

A GLSL matrix's columns are the rows here, so indexing and constructors stay as they are, and
products swap their sides.
"""

from collections.abc import Sequence
from typing import ClassVar

from shadergen.emit import reserved
from shadergen.emit.glsl import GlslPrinter
from shadergen.emit.printer import ASSIGNMENT, PRIMARY, UNARY, Printer, Text
from shadergen.emit.std140 import lay_out
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits
from shadergen.ir.builtins import Language, row_of
from shadergen.ir.constants import is_linear_product
from shadergen.ir.traversal import find_everywhere
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import FLOAT, INT, UINT, Type

_TEXELS = {"float": "", "depth": "<float>", "int": "<int4>", "uint": "<uint4>"}
_INTERPOLATIONS = {
    "flat": "nointerpolation",
    "noperspective": "noperspective",
    "centroid": "centroid",
}


class HlslPrinter(GlslPrinter):
    vocabulary = reserved.HLSL
    language = Language.HLSL
    # Names that take the place of the table's.
    spellings: ClassVar[dict[str, str]] = {}

    def type_name(self, type_: Type) -> str:
        match type_.kind:
            case "vector":
                return f"{type_.scalar}{type_.rows}"
            case "matrix":
                return f"float{type_.columns}x{type_.rows}"
            case "sampler":
                return (
                    f"Texture{type_.shape}" + _TEXELS["depth" if type_.is_shadow else type_.texel]
                )
        return super().type_name(type_)

    def _register(self, kind: str, number: int | None) -> str:
        """Spell a register. A library has none: only the compiler knows which are free."""
        return "" if self.module.is_library else f" : register({kind}{number})"

    def uniforms(self) -> str:
        place, (offsets, _) = self.placement, lay_out(self.module.uniforms)
        if offsets:
            self.open(f"cbuffer {place.prefix}Params{self._register('b', place.buffer_binding)} {{")
            for uniform in (each for each in self.module.uniforms if each.variable in offsets):
                type_, (row, byte) = uniform.variable.type, divmod(offsets[uniform.variable], 16)
                text = "row_major " * (type_.base.kind == "matrix")
                text += self.typed(uniform.variable)
                component = ("", ".y", ".z", ".w")[byte // 4]
                self.comments(uniform.above)
                note = self.describe(uniform.parameter, with_default=True)
                self.line(f"{text} : packoffset(c{row}{component});", note)
            self.close("};")
        textures = self.module.textures
        for position, uniform in enumerate(textures):
            texture, sampler = self.parameter(uniform.variable).split(", ")
            binding = place.texture_binding(position)
            self.comments(uniform.above)
            note = self.describe(uniform.parameter, with_default=False)
            self.line(f"{texture}{self._register('t', binding)};", note)
            self.line(f"{sampler}{self._register('s', binding + 1)};")
        return self.take()

    def code(self) -> str:
        calls = find_everywhere(self.module, tree.Builtin)
        for type_ in dict.fromkeys(c.operands[0].type for c in calls if c.name == "textureSize"):
            n = type_.size_type.rows
            name = f"{self.placement.prefix}textureSize"
            self.open(f"int{n} {name}({self.type_name(type_)} image, int level) {{")
            self.line(f"uint{n} size;")
            self.line("uint levels;")
            sides = ", ".join(f"size.{axis}" for axis in "xyz"[:n])
            self.line(f"image.GetDimensions(uint(level), {sides}, levels);")
            self.line(f"return int{n}(size);")
            self.close()
            self.blank()
        return super().code()

    def port(self, port: tree.Port) -> None:
        Printer.port(self, port)

    def port_field(self, port: tree.Port, name: str) -> str:
        type_, semantic = port.variable.type, "SV_Target" if port.is_output else "TEXCOORD"
        if port.builtin:
            return f"{self.declarator(UINT if type_ is INT else type_, name)} : {port.builtin.hlsl}"
        modes = [mode for word, mode in _INTERPOLATIONS.items() if word in port.qualifiers]
        modes = modes[:1] if "flat" in port.qualifiers else modes
        return " ".join([*modes, self.declarator(type_, name), f": {semantic}{port.location}"])

    def global_variable(self, declaration: tree.Global) -> str:
        return f"static {super().global_variable(declaration)}"

    def parameter(self, variable: Variable) -> str:
        text = super().parameter(variable)
        if variable.type.kind != "sampler":
            return text
        state = "SamplerComparisonState" if variable.type.is_shadow else "SamplerState"
        return f"{text}, {state} {self.names.sampler(variable)}"

    def name(self, variable: Variable) -> Text:
        if variable.type.kind == "sampler":
            return f"{self.names[variable]}, {self.names.sampler(variable)}", PRIMARY
        return super().name(variable)

    def alphabet(self, swizzle: tree.Swizzle) -> str:
        return "rgba" if swizzle.alphabet == "rgba" else "xyzw"

    def literal(self, literal: tree.Literal) -> Text:
        if literal.type is FLOAT and not self.can_spell(literal.value):
            return f"asfloat({float_bits(literal.value):#010x}u)", PRIMARY
        if literal.value == -(2**31) and literal.type is not FLOAT:
            return "int(0x80000000u)", PRIMARY
        return super().literal(literal)

    def operation(self, node: Expr) -> Text:
        operands = node.operands
        match node:
            case tree.Construct() if node.type.is_aggregate:
                return f"{{{', '.join(map(self.text, operands))}}}", PRIMARY
            case tree.Construct(operands=(only,)) if only.type.size < node.type.size:
                return f"({self.type_name(node.type)}){self.text(only, PRIMARY)}", UNARY
            case tree.Binary(operator="*") if is_linear_product(*(o.type for o in operands)):
                return self.call("mul", operands[::-1])
            case tree.Assign(operator="*") if is_linear_product(*(o.type for o in operands)):
                product = self.text(nodes.binary("*", *operands))
                return f"{self.text(operands[0])} = {product}", ASSIGNMENT
            case tree.Binary(operator="==" | "!=") if operands[0].type.kind == "vector":
                return self.whole_comparison(node)
        return super().operation(node)

    def builtin(self, call: tree.Builtin) -> Text:
        operands, name = call.operands, row_of(call).spelling(self.language)
        image = nodes.variable_of(operands[0]) if operands else None
        if image and image.type.kind == "sampler":
            return self._lookup(call.name, name, image, operands[1:]), PRIMARY
        if name in ("countbits", "firstbitlow", "firstbithigh"):  # HLSL's give a uint
            bits = self.call(name, [nodes.convert(operands[0], "uint")])[0]
            return f"{self.type_name(call.type)}({bits})", PRIMARY
        if name == "sign" and call.type.scalar == "float":  # HLSL's gives an int
            return f"{self.type_name(call.type)}({self.call(name, operands)[0]})", PRIMARY
        return self.as_operator(call) or self.call(self.spellings.get(call.name, name), operands)

    def _lookup(self, function: str, method: str, image: Variable, operands: Sequence[Expr]) -> str:
        name, texts = self.names[image], list(map(self.text, operands))
        if function == "textureSize":
            return f"{self.placement.prefix}textureSize({name}, {texts[0]})"
        if function == "texelFetch":
            return f"{name}.Load(int{operands[0].type.rows + 1}({', '.join(texts)}))"
        if function.startswith("textureGather"):
            method = "Gather" + ("Red", "Green", "Blue", "Alpha")[int(texts.pop())]
        if image.type.is_shadow:
            *place, depth = range(operands[0].type.rows)
            parts = (nodes.swizzle(operands[0], place), nodes.part(operands[0], depth))
            method, texts[:2] = "SampleCmpLevelZero", map(self.text, parts)
        if method == "Sample" and operands[-1].type is FLOAT:
            method, texts[1:] = "SampleBias", texts[:0:-1]
        return f"{name}.{method}({self.names.sampler(image)}, {', '.join(texts)})"
