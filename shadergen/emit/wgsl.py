"""The printer of WGSL."""

from collections.abc import Sequence
from typing import ClassVar

from shadergen.analysis.features import uses_derivatives
from shadergen.analysis.flow import jumps_out, without_final_break
from shadergen.emit import reserved
from shadergen.emit.printer import ASSIGNMENT, COMMA, PRIMARY, UNARY, Printer, Text
from shadergen.emit.wgsl_literals import Suffixed, made_concrete
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import Language, row_of
from shadergen.ir.stage_values import POSITION
from shadergen.ir.traversal import function_writes
from shadergen.ir.tree import Expr, Module, Variable
from shadergen.ir.types import BOOL, FLOAT, INT, UINT, VOID, Type

UNIFORM_BINDING, OUTPUT_BINDING = 0, 1

_SCALARS = {"bool": "bool", "int": "i32", "uint": "u32", "float": "f32"}
SHAPES = {"2D": "2d", "3D": "3d", "Cube": "cube", "2DArray": "2d_array"}
# Chromium refuses a number above the largest f32, even one that would round to it.
_LARGEST = "3.4028234e38"


class WgslPrinter(Printer):
    vocabulary = reserved.WGSL
    language = Language.WGSL
    struct_patterns: ClassVar = "struct {} {{", "{},", "}"
    _written: frozenset[Variable] = frozenset()

    def type_name(self, type_: Type) -> str:
        scalar = _SCALARS.get(type_.scalar, "")
        match type_.kind:
            case "scalar":
                return scalar
            case "vector":
                return f"vec{type_.rows}" + ("<bool>" if scalar == "bool" else scalar[0])
            case "matrix":
                return f"mat{type_.columns}x{type_.rows}f"
            case "array":
                return array_of(self.type_name(type_.element), type_.length)
            case "sampler" if type_.is_shadow:
                return f"texture_depth_{SHAPES[type_.shape]}"
            case "sampler":
                return f"texture_{SHAPES[type_.shape]}<{_SCALARS[type_.texel]}>"
        return self.names[type_]

    def uniforms(self) -> str:
        values = self.module.value_uniforms
        textures = self.module.textures
        prefix, group = self.placement.prefix, f"@group({self.placement.group})"
        if values:
            self.open(f"struct {prefix}Params {{")
            for uniform in values:
                self.comments(uniform.above)
                note = self.describe(uniform.parameter, with_default=True)
                self.line(f"{self.typed(uniform.variable)},", note)
            self.close()
            self.blank()
            self.line(
                f"{group} @binding({self.placement.buffer_binding}) var<uniform> "
                f"{prefix}params: {prefix}Params;"
            )
        for position, uniform in enumerate(textures):
            binding = self.placement.texture_binding(position)
            self.comments(uniform.above)
            note = self.describe(uniform.parameter, with_default=False)
            self.line(f"{group} @binding({binding}) var {self.typed(uniform.variable)};", note)
            self.line(
                f"{group} @binding({binding + 1}) var {self._typed_sampler(uniform.variable)};"
            )
        return self.take()

    def _typed_sampler(self, texture: Variable) -> str:
        return f"{self.names.sampler(texture)}: sampler" + "_comparison" * texture.type.is_shadow

    def port_field(self, port: tree.Port, name: str) -> str:
        type_, qualifiers = port.variable.type, port.qualifiers
        if port.builtin:
            marks = "@invariant " * ("invariant" in qualifiers and port.builtin is POSITION)
            declared = self.declarator(UINT if type_ is INT else type_, name)
            return f"@builtin({port.builtin.wgsl}) {marks}{declared}"
        modes = ["linear" if "noperspective" in qualifiers else "perspective"]
        modes = (
            ["flat"] if "flat" in qualifiers else modes + ["centroid"] * ("centroid" in qualifiers)
        )
        marks = "" if modes == ["perspective"] else f"@interpolate({', '.join(modes)}) "
        return f"@location({port.location}) {marks}{self.declarator(type_, name)}"

    def declarator(self, type_: Type, name: str) -> str:
        return f"{name}: {self.type_name(type_)}"

    def global_variable(self, declaration: tree.Global) -> str:
        variable, value = declaration.variable, declaration.value
        if variable.storage == "const" and value:
            name = self.typed(variable) if variable.type.kind == "scalar" else self.names[variable]
            return f"const {name} = {self.text(value)}"
        initial = f" = {self.text(value)}" if value and not nodes.is_zero(value) else ""
        return f"var<private> {self.typed(variable)}{initial}"

    def signature(self, function: tree.Function) -> str:
        self._written = function_writes(function)
        parameters = []
        for parameter in function.parameters:
            if parameter.storage == "in":
                parameters.append(self.typed(parameter))
            else:
                type_name = self.type_name(parameter.type)
                parameters.append(f"{self.names[parameter]}: ptr<function, {type_name}>")
            if parameter.type.kind == "sampler":
                parameters.append(self._typed_sampler(parameter))
        returns = function.callee.returns
        result = "" if returns is VOID else f" -> {self.type_name(returns)}"
        # A directive would have to stand before the host's code, and before other libraries.
        if self.module.is_library and uses_derivatives(Module((function,), ())):
            self.line("@diagnostic(off, derivative_uniformity)")
        return f"fn {self.names[function.callee]}({', '.join(parameters)}){result}"

    def local_variable(self, statement: tree.Declare) -> str:
        variable, value = statement.variable, statement.value
        if value is None:
            return f"var {self.typed(variable)}"
        if _is_zero_aggregate(value):
            return f"var {self.names[variable]} = {self.type_name(value.type)}()"
        keyword = "var" if variable in self._written or _is_named_vector(value) else "let"
        return f"{keyword} {self.names[variable]} = {self.text(value)}"

    def tested(self, condition: Expr) -> str:
        return self.text(condition, COMMA)

    def loop(self, loop: tree.Loop) -> None:
        condition = self.text(loop.value) if loop.value else ""
        if loop.keyword == "do" and loop.value:
            self.open("loop {")
            self.block(loop.body)
            self.open("continuing {")
            self.line(f"break if {self.text(nodes.unary('!', loop.value))};")
            self.close()
            self.close()
            return
        if not condition and not jumps_out(loop.body, "break"):
            condition = "true"  # WGSL refuses a loop that it can see never ends
        if loop.start or loop.step:
            start, step = ("".join(map(self.simple, part)) for part in (loop.start, loop.step))
            header = f"{start}; {condition}".rstrip() + f"; {step}".rstrip()
            self.braced(f"for ({header})", loop.body)
        else:
            self.braced(f"while {condition}" if condition else "loop", loop.body)

    def case(self, case: tree.Case, selector: Type) -> None:
        labels = ", ".join(self.label(n, selector) for n in case.labels if n is not None)
        body = without_final_break(case.body)
        self.braced(f"case {labels}:" if labels else "default:", body)

    def alphabet(self, swizzle: tree.Swizzle) -> str:
        return "rgba" if swizzle.alphabet == "rgba" else "xyzw"

    def literal(self, literal: tree.Literal) -> Text:
        if literal.type is INT and literal.value == -(2**31):
            return "i32(-2147483648)", PRIMARY
        text, precedence = super().literal(literal)
        if literal.type is FLOAT and abs(float(text)) > float(_LARGEST):
            text = "-" * (literal.value < 0) + _LARGEST
        suffix = {FLOAT: "f", INT: "i"}[literal.type] if isinstance(literal, Suffixed) else ""
        return text + suffix, precedence

    def call(self, function: str, arguments: Sequence[Expr]) -> Text:
        return self._call(function, [self.text(argument) for argument in arguments])

    def _call(self, function: str, arguments: list[str]) -> Text:
        # `a < b, c > d` would be read as a list of template arguments.
        closes_later = False
        for position in reversed(range(len(arguments))):
            text = arguments[position]
            if closes_later and " < " in text:
                arguments[position] = f"({text})"
            closes_later |= ">" in text
        return f"{function}({', '.join(arguments)})", PRIMARY

    def name(self, variable: Variable) -> Text:
        if variable.storage in ("out", "inout"):
            return f"*{self.names[variable]}", UNARY
        if variable.storage == "uniform" and variable.type.kind != "sampler":
            return f"{self.placement.prefix}params.{self.names[variable]}", PRIMARY
        return self.names[variable], PRIMARY

    def operation(self, node: Expr) -> Text:
        node = made_concrete(node)
        operands = node.operands
        match node:
            case tree.Binary() if node.type is not BOOL:
                pass
            case tree.Binary(operator="==" | "!=") if operands[0].type.kind == "vector":
                return self.whole_comparison(node)
            case tree.Increment() if node.type.kind == "scalar" and node.type.is_integer:
                return self.text(operands[0], PRIMARY) + node.operator * 2, UNARY
            case tree.Increment():
                one = nodes.literal(node.type.item or node.type, 1)
                return self.expression(nodes.assign(operands[0], one, node.operator).value)
            case tree.Conditional():
                return self.call("select", operands[::-1])
            case tree.Assign(operator="") if _is_zero_aggregate(operands[1]):
                return f"{self.text(operands[0])} = {self.type_name(node.type)}()", ASSIGNMENT
            case tree.Call():
                return self._user_call(node)
        return super().operation(node)

    def _user_call(self, call: tree.Call) -> Text:
        arguments = []
        for argument, direction in zip(call.operands, call.callee.directions, strict=True):
            text = self.text(argument)
            if direction != "in":
                text = text[1:] if text.startswith("*") else f"&{text}"
            arguments.append(text)
            if argument.type.kind == "sampler":
                arguments.append(self._sampler(argument))
        return self._call(self.names[call.callee], arguments)

    def _sampler(self, texture: Expr) -> str:
        assert isinstance(texture, tree.Name)
        return self.names.sampler(texture.variable)

    def builtin(self, call: tree.Builtin) -> Text:
        name, operands = row_of(call).spelling(self.language), call.operands
        if "BitsTo" in name:
            return self.call(f"bitcast<{self.type_name(call.type)}>", operands)
        if operands and operands[0].type.shape:
            return self._on_texture(name, call)
        if call.name == "findMSB" and operands[0].type is not call.type:
            return f"{self.type_name(call.type)}({self.call(name, operands)[0]})", PRIMARY
        return self.as_operator(call) or self.call(name, operands)

    def _on_texture(self, name: str, call: tree.Builtin) -> Text:
        texture, *operands = call.operands
        first, is_layered = self.text(texture), texture.type.shape == "2DArray"
        if name.endswith("Size"):
            size = self.call("textureDimensions", call.operands)[0]
            size = f"vec3u({size}, textureNumLayers({first}))" if is_layered else size
            return f"{self.type_name(call.type)}({size})", PRIMARY
        point, rest = operands[0], list(map(self.text, operands[1:]))
        # A layer, and a depth to compare with, are arguments of their own.
        axes = texture.type.axes - is_layered
        place = [self.text(nodes.swizzle(point, range(axes)) if axes < point.type.rows else point)]
        place += (self.text(nodes.part(point, n)) for n in range(axes, point.type.rows))
        if name.startswith("textureGather"):
            return self._call(
                "textureGather", [rest.pop(), first, self._sampler(texture), *place, *rest]
            )
        if not name.startswith("textureSample"):
            return self._call(name, [first, *place, *rest])
        if is_layered:
            place[1] = f"clamp(i32({place[1]} + 0.5), 0, i32(textureNumLayers({first})) - 1)"
        if texture.type.is_shadow:
            name, rest = "textureSampleCompareLevel", rest[1:]
        elif name == "textureSample" and operands[-1].type is FLOAT:
            name, rest = "textureSampleBias", rest[::-1]
        return self._call(name, [first, self._sampler(texture), *place, *rest])


def array_of(element: str, length: int) -> str:
    return f"array<{element}, {length}>" if length else f"array<{element}>"


def _is_zero_aggregate(value: Expr) -> bool:
    """True if `T()` can spell it. That is used only for a `var`, or naga folds it wrongly."""
    return value.type.kind in ("array", "struct", "matrix") and nodes.is_zero(value)


def _is_named_vector(value: Expr) -> bool:
    """True for a named constant vector. naga writes invalid SPIR-V if a `let` holds one."""
    if value.type.kind != "vector":
        return False
    while isinstance(value, (tree.Unary, tree.Construct)) and len(value.operands) == 1:
        value = value.operands[0]
    is_constant = isinstance(value, tree.Name) and value.variable.storage == "const"
    return is_constant and value.type.kind == "vector"
