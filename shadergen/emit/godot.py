"""The printer of Godot's shading language."""

from dataclasses import replace
from functools import cached_property

from shadergen.emit import reserved
from shadergen.emit.glsl import GlslPrinter
from shadergen.emit.godot_programs import GodotStages
from shadergen.emit.printer import PRIMARY, Text
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_text, narrow
from shadergen.ir.host_inputs import Formula
from shadergen.ir.padding import padded, squared
from shadergen.ir.parameters import Parameter, Sampling
from shadergen.ir.traversal import subexpressions
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT, INT, Type
from shadergen.lower.legalize.array_values import is_struct_array
from shadergen.lower.legalize.mutable_globals import engine_name
from shadergen.lower.legalize.samplings import SCREEN_FACTS
from shadergen.support.reflection import Reflection
from shadergen.support.stages import VERTEX

_FILTERS = {
    "nearest": "filter_nearest",
    "linear": "filter_linear",
    "mipmap": "filter_linear_mipmap",
}
_SCREENS = {"color": "hint_screen_texture", "depth": "hint_depth_texture"}
# What is printed with something before its first operand.
_PREFIXED = (tree.Call, tree.Builtin, tree.Unary)


class GodotPrinter(GlslPrinter):
    vocabulary = reserved.GODOT
    indent = "\t"
    _in_default = False

    def type_name(self, type_: Type) -> str:
        return super().type_name(squared(type_))

    def uniform(self, uniform: tree.Uniform) -> None:
        type_, parameter = uniform.variable.type, uniform.parameter
        if parameter.follows in SCREEN_FACTS:  # the wrapper works it out
            return
        is_on_mesh = any(stage.is_included for stage in self.module.entries)
        scope = "instance " * (is_on_mesh and parameter.instance is not None)
        text = f"{scope}uniform {self.typed(uniform.variable)}"
        if hints := _hints(parameter):
            text += f" : {hints}"
        note = self.describe(
            replace(parameter, range=None, sampling=None, color=False), with_default=False
        )
        note += f" (bake {parameter.bake} for it)" if parameter.bake else ""
        default = parameter.default
        if self._follows_engine(parameter):
            default = (-1,) * type_.size
            note += "; the engine's own while negative"
        if type_.scalar:
            self._in_default = True
            text += f" = {self.text(nodes.from_value(squared(type_), padded(type_, default)))}"
            self._in_default = False
        sections = ["", *(each.parameter.section for each in self.module.uniforms), ""]
        place = self.module.uniforms.index(uniform)
        before, section, after = sections[place : place + 3]
        if section and section != before:
            self.line(f"group_uniforms {section[0].upper()}{section[1:]};")  # never a keyword
        self.line(f"{text};", note)
        if section and not after:
            self.line("group_uniforms;")

    @cached_property
    def stages(self) -> GodotStages:
        return GodotStages(self.module, self.names)

    def reflection(self, name: str) -> Reflection:
        return (
            self.stages.reflection() if VERTEX in self.module.entries and self.module.ports else {}
        )

    def port(self, port: tree.Port) -> None:
        """Print nothing, since the entry points take their ports as parameters."""

    def _follows_engine(self, parameter: Parameter) -> bool:
        """True if Godot supplies its value. A library can read TIME, but not the resolution."""
        name = engine_name(parameter)
        return bool(name) and (not self.module.is_library or parameter.type.kind == "scalar")

    @cached_property
    def _clocks(self) -> dict[tree.Variable, Formula]:
        return {
            each.variable: each.parameter.supplied.formula
            for each in self.module.uniforms
            if self.module.is_library and self._follows_engine(each.parameter)
            if each.parameter.supplied and each.parameter.supplied.formula
        }

    def name(self, variable: tree.Variable) -> Text:
        if variable not in self._clocks:
            return super().name(variable)
        name, zero = self.names[variable], self.text(nodes.zero(variable.type))
        clock = self._clocks[variable].spell("TIME", "int" if variable.type is INT else "floor")
        return f"({name} < {zero} ? {clock} : {name})", PRIMARY

    def can_spell(self, number: float) -> bool:
        """False if Godot would change the number: in code, it keeps only 14 decimal places."""
        survives = self._in_default or narrow(round(number, 14), "float") == number
        return super().can_spell(number) and survives

    def literal(self, literal: tree.Literal) -> Text:
        if literal.type is INT and literal.value == -(2**31) and not self._in_default:
            return "int(0x80000000u)", PRIMARY  # as a number, Godot loses it in constructors
        return super().literal(literal)

    def _entry(self, number: Expr) -> str:
        """Print an array's element. Godot takes a built-in call there only inside a conversion."""
        text = self.text(number)
        is_call = any(
            isinstance(part, tree.Literal) and part.type is FLOAT and not self.can_spell(part.value)
            for part in subexpressions(number)
        )
        return f"float({text})" if is_call else text

    def clause(self, expression: Expr) -> str:
        """Bracket a clause that starts with a type, which Godot takes for a declaration."""
        first = expression
        while first.operands and not isinstance(first, (tree.Construct, *_PREFIXED)):
            first = first.operands[0]
        text = super().clause(expression)
        return f"({text})" if isinstance(first, tree.Construct) else text

    def operation(self, node: Expr) -> Text:
        if not isinstance(node, (tree.Construct, tree.Index)):
            return super().operation(node)
        if is_struct_array(node):
            return f"{{{', '.join([self.text(item) for item in node.operands])}}}", PRIMARY
        if isinstance(node, tree.Construct) and node.type.item is FLOAT and node.type.is_aggregate:
            return (
                f"{self.type_name(node.type)}({', '.join(map(self._entry, node.operands))})",
                PRIMARY,
            )
        if isinstance(node, tree.Construct) and node.type.is_non_square:
            column = squared(node.type).element
            filler = [nodes.zero(FLOAT)] * (column.rows - node.type.rows)
            columns = [nodes.construct(column, c, *filler) if filler else c for c in node.operands]
            columns += [nodes.zero(column)] * (column.rows - len(columns))
            return self.call(self.type_name(node.type), columns)
        whole = node.operands[0].type if isinstance(node, tree.Index) else FLOAT
        if whole.rows < whole.columns:
            return f"{super().operation(node)[0]}.{'xyzw'[: whole.rows]}", PRIMARY
        return super().operation(node)


def _hints(parameter: Parameter) -> str:
    if sampling := parameter.sampling:
        sampling = Sampling("nearest", "clamp") if sampling.by_hand else sampling
        wrap = "repeat_enable" if sampling.wrap == "repeat" else "repeat_disable"
        is_engines = sampling.screen and not parameter.bake
        source = _SCREENS[sampling.screen] if is_engines else "hint_default_black"
        return f"{source}, {_FILTERS[sampling.filter]}, {wrap}"
    if parameter.color:
        return "source_color"
    if parameter.range and parameter.type in (FLOAT, INT):
        bounds = (number for number in parameter.range if number is not None)
        texts = (float_text(n) if parameter.type is FLOAT else str(round(n)) for n in bounds)
        return f"hint_range({', '.join(texts)})"
    return ""
