"""C++17, in one header."""

from collections.abc import Sequence

from shadergen.emit.printer import PRIMARY, Text
from shadergen.emit.twins import reserved
from shadergen.emit.twins.base import TwinPrinter
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import Language
from shadergen.ir.grids import SAMPLES
from shadergen.ir.tree import Expr, Function, Variable
from shadergen.ir.types import FLOAT, INT, UINT, Type
from shadergen.support.reflection import Reflection


class CppPrinter(TwinPrinter):
    vocabulary = reserved.CPP
    language, call_pattern = Language.CPP, "std::{name}({{}})"
    infinity, nan, float_suffix = "INFINITY", "NAN", "f"

    def reflection(self, name: str) -> Reflection:
        space = self.placement.library
        is_taken = space in self.vocabulary.keywords | reserved.C_GLOBALS
        return {"namespace": space + "_" * is_taken}

    def type_name(self, type_: Type) -> str:
        if type_.kind == "array":
            return f"std::array<{self.type_name(type_.element)}, {type_.length}>"
        return "uint32_t" if type_ is UINT else self.names[type_]

    def declarator(self, type_: Type, name: str) -> str:
        return f"{self.type_name(type_)} {name}"

    def _initialised(self, variable: Variable, value: Expr | None) -> str:
        text = self.typed(variable)
        if value is None or (variable.type.kind != "scalar" and nodes.is_zero(value)):
            return f"{text}{{}}"
        return f"{text} = {self.text(value)}"

    def setting(self, variable: Variable, default: Expr) -> str:
        return f"inline {self._initialised(variable, default)};"

    def global_variable(self, declaration: tree.Global) -> str:
        kind = "constexpr" if declaration.variable.storage == "const" else "thread_local"
        return f"inline {kind} {self._initialised(declaration.variable, declaration.value)}"

    def local_variable(self, statement: tree.Declare) -> str:
        is_constant = statement.variable.storage == "const" and statement.value is not None
        return "const " * is_constant + self._initialised(statement.variable, statement.value)

    def parameter(self, variable: Variable) -> str:
        type_ = self.type_name(variable.type)
        if variable.type is SAMPLES:
            type_ = "float*"
        elif variable.storage != "in":
            type_ += "&"
        elif variable.type.kind not in ("scalar", "vector"):
            type_ = f"const {type_}&"
        name = self.names[variable]
        return f"{type_} {name}" if variable in self.mentioned else f"{type_} /* {name} */"

    def signature(self, function: Function) -> str:
        return f"inline {super().signature(function)}"

    def literal(self, literal: tree.Literal) -> Text:
        if literal.type is INT and literal.value == -(2**31):
            return "INT32_MIN", PRIMARY
        return super().literal(literal)

    def builtin(self, call: tree.Builtin) -> Text:
        if call.name in ("min", "max") and call.type is FLOAT:
            self.helpers.add(f"{call.name}Of")
            return self.call(f"{call.name}Of", call.operands)
        return super().builtin(call)

    def conversion(self, type_: Type, value: Expr) -> Text:
        name = self.type_name(type_)
        # A compiler first tries to read `int(a[0])` as a declaration.
        return self.call(f"static_cast<{name}>" if isinstance(value, tree.Index) else name, [value])

    def composite(self, type_: Type, parts: Sequence[Expr]) -> str:
        is_nested = type_.item is not None and type_.item.kind != "scalar"
        return f"{{{{{self.listed(parts)}}}}}" if is_nested else f"{{{self.listed(parts)}}}"
