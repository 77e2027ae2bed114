"""Turn what the front end has noted of a source into an `Index`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from shadergen.editor import symbols
from shadergen.editor.symbols import Index, Symbol, Use
from shadergen.editor.texts import end_of_scope, only_code
from shadergen.front.library_names import homes
from shadergen.front.mentions import Meant, Mention, Mentions
from shadergen.front.named_includes import is_shared
from shadergen.front.search import is_noise_library
from shadergen.ir.tree import LOCAL_STORAGE, Callee, Declaration, Function, Struct, Variable
from shadergen.ir.types import Field, Type
from shadergen.jobs.readings import spell_value
from shadergen.support.diagnostics import Place
from shadergen.support.spans import NOWHERE, Span

_KINDS = {"const": symbols.CONSTANT, "uniform": symbols.UNIFORM}
_QUALIFIERS = {
    "input": "in",
    "output": "out",
    "local": "",
    "global": "",
    "in": "",
    "image": "uniform",
}
_COMMENT_ABOVE = re.compile(
    r"(?:^[ \t]*//.*\n)+\Z|^[ \t]*/\*(?:(?!\*/)(?s:.))*\*/[ \t]*\n\Z", re.MULTILINE
)
_MOST_ABOVE = 2000


def make_index(mentions: Mentions) -> Index:
    declarations = [item for checked, _ in mentions.readings for item in checked]
    definitions = [each for each in mentions.names if each.is_definition]
    describer = Describer(declarations, definitions)
    own = [each for each in mentions.names if not is_noise_library(_written(each.span).file.path)]
    uses = {use: None for each in own for use in describer.uses(each)}
    meant = [each.meant for each in own if each.is_definition or isinstance(each.meant, Callee)]
    meant += (f.callee for f in describer.functions.values() if f.differentiates)
    found = (describer.symbol(each) for each in dict.fromkeys(meant))
    kept = [each for each in found if each and not (each.place and is_shared(each.place.path))]
    brought = {name for _, log in mentions.readings for name in log.deferred}
    brought |= {each.span.text for each in definitions if is_shared(each.span.file.path)}
    return Index(tuple(dict.fromkeys(kept)), tuple(uses), frozenset(brought))


def _written(span: Span) -> Span:
    """Return where a name stands, which for a macro's text is in the macro's definition."""
    return span.definition or span


class Describer:
    """Makes the symbol for each thing that a name can mean."""

    def __init__(self, declarations: Iterable[Declaration], definitions: Iterable[Mention]) -> None:
        items = list(declarations)
        self.functions = {each.callee: each for each in items if isinstance(each, Function)}
        structs = {each.type: each.span for each in items if isinstance(each, Struct)}
        self._parents = {field: type_ for type_ in structs for field in type_.fields}
        self._spans = dict[Meant, Span](structs.items()) | {m.meant: m.span for m in definitions}
        self.symbol, self._code = cache(self._symbol), cache(only_code)

    def uses(self, mention: Mention) -> Iterator[Use]:
        span = _written(mention.span)
        if span.file is not NOWHERE.file and (symbol := self.symbol(mention.meant)):
            place = span.place
            # A name that a template has computed stands nowhere.
            if (place.text or "")[place.column - 1 :].startswith(span.text):
                yield Use(place, symbol)

    def _symbol(self, meant: Meant) -> Symbol | None:
        match meant:
            case Path():
                return Symbol(meant.name, symbols.FILE, place=Place(meant, width=0, text=""))
            case Callee():
                return self._function(meant)
            case Variable():
                return self._variable(meant)
            case Field():
                parent = self._parents[meant].name if meant in self._parents else ""
                field = Symbol(meant.name, symbols.FIELD, _declared(meant.type, meant.name))
                return self._at(meant.span, field._replace(type=meant.type.name, parent=parent))
            case Type() if meant.fields:
                fields = " ".join(f"{_declared(each.type, each.name)};" for each in meant.fields)
                struct = Symbol(meant.name, symbols.STRUCT, f"struct {meant} {{ {fields} }}")
                names = tuple(_declared(each.type, each.name) for each in meant.fields)
                struct = struct._replace(type=meant.name, parameters=names)
                return self._at(self._spans.get(meant, NOWHERE), struct, has_body=True)
            case Span() if meant is not NOWHERE:
                return self._macro(meant)
        return None

    def _variable(self, variable: Variable) -> Symbol:
        span = self._spans.get(variable, variable.span)
        name = span.text if span.text.isidentifier() and not span.definition else variable.name
        words = _QUALIFIERS.get(variable.storage, variable.storage), _declared(variable.type, name)
        signature = " ".join(filter(None, words))
        if variable.constant and len(variable.constant) <= 4:
            signature += f" = {spell_value(variable.constant)}".replace("(", f"{variable.type}(")
        kind = _KINDS.get(variable.storage, symbols.VARIABLE)
        code = self._code(span.file.text)[: span.start]
        is_local = variable.storage in LOCAL_STORAGE or code.count("{") > code.count("}")
        symbol = Symbol(name, kind, signature, type=variable.type.name, is_local=is_local)
        return self._at(span, symbol)

    def _function(self, callee: Callee) -> Symbol:
        function = self.functions.get(callee)
        original = (
            self.functions.get(function.differentiates)
            if function and function.differentiates
            else None
        )
        names = (
            [each.name for each in function.parameters] if function else [""] * len(callee.types)
        )
        parameters = tuple(map(spell_parameter, callee.directions, callee.types, names))
        signature = f"{callee.returns} {callee.name}({', '.join(parameters)})"
        symbol = Symbol(callee.name, symbols.FUNCTION, signature, type=callee.returns.name)
        span = self._spans.get(original.callee if original else callee, callee.span)
        symbol = self._at(span, symbol._replace(parameters=parameters), has_body=True)
        if not function:
            return symbol
        # The checker has taken the directives out of these lines.
        lines = [*function.above, *(original.above if original else ())]
        is_described = (original or function).above
        return symbol._replace(comment="\n".join(map(str.strip, lines)) if is_described else "")

    def _macro(self, name: Span) -> Symbol:
        rest = re.match(r"(?:.*\\\n)*.*", self._code(name.file.text)[name.end :])
        after = rest[0].replace("\\\n", " ") if rest else ""
        listed = after[1:].partition(")")[0].split(",") if after.startswith("(") else []
        signature = " ".join(f"#define {name.text}{after}".split())
        parameters = tuple(filter(None, map(str.strip, listed)))
        return self._at(name, Symbol(name.text, symbols.MACRO, signature, parameters=parameters))

    def _at(self, span: Span, symbol: Symbol, *, has_body: bool = False) -> Symbol:
        """Add the place of a definition, its comment, and where its body or its scope ends."""
        if span.file is NOWHERE.file:
            return symbol
        place, end = span.place, None
        if has_body or symbol.is_local:
            last = end_of_scope(self._code(span.file.text), span.end, is_header=has_body)
            end = Span(span.file, last, last + 1).place
        include = homes().get(symbol.name, "") if is_shared(span.file.path) else ""
        comment = _comment(span, above=not symbol.is_local)
        return symbol._replace(place=place, comment=comment, end=end, include=include)


def spell_parameter(direction: str, type_: Type, name: str = "") -> str:
    return f"{direction} {_declared(type_, name)}".removeprefix("in ").strip()


def _declared(type_: Type, name: str) -> str:
    return f"{type_.base} {name}{type_.subscripts}"


def _comment(name: Span, *, above: bool) -> str:
    """Return the comment beside a name, and with `above` also that on the lines before it."""
    text = name.file.text
    start = text.rfind("\n", 0, name.start) + 1
    beside = text[name.end : name.end + _MOST_ABOVE].partition("\n")[0].partition("//")[2]
    found = _COMMENT_ABOVE.search(text[max(0, start - _MOST_ABOVE) : start]) if above else None
    lines = [*(found[0].split("\n") if found else ()), beside]
    return "\n".join(filter(None, (line.strip(" \t/*") for line in lines)))
