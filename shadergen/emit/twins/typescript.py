"""The declarations of a JavaScript twin's exports, for NAME.d.ts."""

from collections.abc import Iterator, Sequence

from shadergen.emit import layout
from shadergen.emit.twins.base import TwinPrinter, is_bundle
from shadergen.ir import tree
from shadergen.ir.grids import SAMPLES
from shadergen.ir.types import VOID, Type


def declare_types(printer: TwinPrinter) -> str:
    return "\n\n".join(_Declarations(printer).all())


def _documentation(lines: Sequence[str], margin: str = "") -> str:
    texts = [layout.comment(line, "").replace("*/", "* /").strip() for line in lines]
    if len(texts) <= 1:
        return "".join(f"{margin}/** {text} */\n" for text in texts if text)
    return "".join(
        f"{margin}{line}\n" for line in ("/**", *(f" * {t}".rstrip() for t in texts), " */")
    )


class _Declarations:
    def __init__(self, printer: TwinPrinter) -> None:
        self._printer, self._names = printer, printer.names

    def all(self) -> Iterator[str]:
        module = self._printer.module
        if module.uniforms:
            settings = "".join(map(self._setting, module.uniforms))
            yield f"export declare const parameters: {{\n{settings}}};"
        for item in module.declarations:
            match item:
                case tree.Struct() if not is_bundle(item.type):
                    yield _documentation(item.above) + self._interface(item.type)
                case tree.Global(variable=variable) if self._printer.is_public(variable):
                    name, type_ = self._names[variable], self._given(variable.type)
                    text = f"export declare const {name}: {type_};"
                    yield _documentation([*item.above, *filter(None, [item.beside])]) + text
                case tree.Function() if self._printer.is_public(item.callee):
                    yield _documentation(item.above) + self._function(item)

    def _setting(self, uniform: tree.Uniform) -> str:
        note = self._printer.describe(uniform.parameter, with_default=True)
        about = _documentation([*uniform.above, *filter(None, [note])], "  ")
        return f"{about}  {self._names[uniform.variable]}: {self._held(uniform.variable.type)};\n"

    def _interface(self, struct: Type) -> str:
        fields = (
            f"  {self._names.field(struct, n)}: {self._held(f.type)};\n"
            for n, f in enumerate(struct.fields)
        )
        return f"export interface {self._names[struct]} {{\n{''.join(fields)}}}"

    def _element(self, type_: Type) -> str:
        if type_.base.kind == "struct":
            return self._names[type_.base]
        return "boolean" if type_.base.scalar == "bool" else "number"

    def _held(self, type_: Type) -> str:
        element = self._element(type_)
        if type_.kind in ("scalar", "struct"):
            return element
        return (
            f"[{', '.join([element] * type_.rows)}]" if type_.kind == "vector" else f"{element}[]"
        )

    def _given(self, type_: Type) -> str:
        return (
            self._element(type_)
            if type_.kind in ("scalar", "struct")
            else f"ArrayLike<{self._element(type_)}>"
        )

    def _filled(self, type_: Type) -> str:
        if type_ is SAMPLES:
            return "Float32Array"
        return (
            self._element(type_)
            if type_.kind == "struct"
            else f"{{ [index: number]: {self._element(type_)} }}"
        )

    def _function(self, function: tree.Function) -> str:
        name, returns = self._names[function.callee], function.callee.returns
        parameters = [
            f"{self._names[p]}: {(self._given if p.storage == 'in' else self._filled)(p.type)}"
            for p in function.parameters
        ]
        plain = _signature(name, parameters, "void" if returns is VOID else self._held(returns))
        if returns.kind in ("scalar", "void"):
            return plain
        self._printer.enter(function)
        parameters.append(f"{self._printer.fresh('result')}: Filled")
        generic = f"{name}<Filled extends {self._filled(returns)}>"
        return f"{plain}\n{_signature(generic, parameters, 'Filled')}"


def _signature(name: str, parameters: Sequence[str], returns: str) -> str:
    start = f"export declare function {name}("
    line = f"{start}{', '.join(parameters)}): {returns};"
    listed = "".join(f"  {parameter},\n" for parameter in parameters)
    return line if len(line) <= layout.LINE_WIDTH else f"{start}\n{listed}): {returns};"
