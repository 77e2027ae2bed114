"""Check global declarations and build the typed tree. The base classes check what is inside."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from shadergen.front import mentions, syntax
from shadergen.front.deferring import parse_function
from shadergen.front.directives import FUNCTION, Directive
from shadergen.front.global_checker import GlobalChecker
from shadergen.front.gradients import find_written, gradient_header
from shadergen.front.lexer import Token
from shadergen.front.log import Log, ReportedError
from shadergen.front.scopes import Meaning, Scopes
from shadergen.front.search import is_noise_library
from shadergen.ir import tree
from shadergen.ir.dependencies import needs, symbol_of
from shadergen.ir.traversal import jumps, variables_in
from shadergen.ir.tree import Callee, Declaration, Symbol, Variable
from shadergen.ir.types import NAMED, VOID, Type
from shadergen.support.errors import SourceError
from shadergen.support.spans import NOWHERE, SourceFile, Span
from shadergen.support.stages import COMPUTE

_ENTRIES = ("material", "displacement")


class Checker(GlobalChecker):
    def __init__(self, names: Mapping[str, Symbol], log: Log, *, synthetic: bool = False) -> None:
        super().__init__(Scopes(names, log), log, synthetic)
        self._defined: set[Callee] = set()
        self._constness: dict[Callee, list[bool]] = {}
        self._exported: dict[str, Meaning | None] = {}
        # By position: each function with `@gradient NAME`, the header promised, and the scope.
        self._written_gradients: dict[int, tuple[tree.Function, Callee, dict[str, Meaning]]] = {}
        # The text of each deferred function, and the globals that were declared before it.
        self._deferred: dict[Callee, tuple[Span, dict[str, Meaning]]] = {}
        # The outputs that `invariant` names after their declaration.
        self.invariant: set[Variable] = set()

    def check(self, unit: list[syntax.Declaration]) -> list[Declaration]:
        for node in unit:
            match node:
                case syntax.Trivia():
                    lines = self.directives.lines(node.lines)[0]
                    self.declarations.append(tree.Comment(lines, span=node.span))
                case syntax.Function():
                    self._function(node)
                case syntax.Variables():
                    self._globals(node)
                case syntax.InterfaceBlock():
                    self._block_declaration(node)
                case syntax.Defaults():
                    self._defaults(node)
                case syntax.Evaluate():
                    with self.log.attempt():
                        self.invariant |= variables_in(self.expression(node.expression))
                case Token():
                    self._module_edge(node)
                case syntax.Broken():
                    self._returns = None
                    self._broken(node)
        for position, (function, header, names) in self._written_gradients.items():
            named = names.get(header.name)
            defined = [c for c in named if c in self._defined] if isinstance(named, list) else []
            with self.log.attempt():
                gradient = find_written(header, defined)
                self.declarations[position] = replace(function, gradient=gradient)
        return self.declarations

    def finish_deferred(
        self, items: Sequence[Declaration], wanted: Sequence[str], blocks: Mapping[Callee, Callee]
    ) -> tuple[Declaration, ...]:
        """Check the deferred functions that are used or `wanted`, and leave out the others.

        A function brings along its gradient, and its block function from `blocks`.
        """
        unused: dict[Symbol | None, Declaration] = {
            f.callee: f
            for f in items
            if isinstance(f, tree.Function) and f.callee.name not in wanted
            if (f.differentiates or f.callee) in self._deferred
            if is_noise_library(f.callee.span.file.path)  # else the source has a prototype of it
        }
        used, checked = [item for item in items if symbol_of(item) not in unused], {}
        for item in used:  # grows as calls are found
            checked[item], companions = item, []
            if isinstance(item, tree.Function):
                checked[item] = self._with_body(item) if item.callee in self._deferred else item
                companions = [item.gradient, blocks.get(item.callee)]
            used += (unused.pop(s) for s in (*needs(checked[item]), *companions) if s in unused)
        return tuple(checked[item] for item in items if item in checked)

    def _with_body(self, header: tree.Function) -> tree.Function:
        (span, known), self._returns = self._deferred[header.callee], header.callee.returns
        self.scopes.enter_module(known)
        body = self._function_body(parse_function(span), header.callee, header.parameters)
        self.scopes.leave_module()
        return replace(header, body=body)

    def _module_edge(self, node: Token) -> None:
        def meaning(name: str) -> Meaning | None:
            with self.log.attempt():
                if (found := self.scopes.find(name)) is None:
                    raise node.span.error(f"there is nothing named '{name}' at this point")
                return found
            return None

        match node.text.split():
            case ["enter", *pairs]:
                aliases = {inner: meaning(outer) for inner, outer in (p.split("=") for p in pairs)}
                self.scopes.enter_module({name: m for name, m in aliases.items() if m})
                self.log.lacks_text |= not all(aliases.values())
            case ["leave", number, *export]:
                if not export:
                    self.log.error(node.span, "this module has no '#pragma glslify: export(NAME)'")
                self._exported[number] = meaning(*export) if export else None
                self.scopes.leave_module()
            case ["name", number, alias] if exported := self._exported[number]:
                with self.log.attempt():
                    self.scopes.adopt(alias, exported, node.span)
            case ["open", name]:
                self._open_material(name, node.span)
            case ["close", name]:
                self._close_material(name, node.span)
            case ["share"]:
                self._share(node.span.file)
            case [*_, alias]:
                self.scopes.spoil(alias)

    def _open_material(self, name: str, span: Span) -> None:
        if name in self.scopes.globals or name in NAMED or name == "material":
            raise self.log.fatal(span.error(f"'{name}' is taken; give the material another name"))
        self.scopes.enter_material(name)

    def _close_material(self, name: str, span: Span) -> None:
        """Bring out what an included material declares, with its name as a prefix."""
        own = self.scopes.leave_material()
        if "Inputs" in own:
            raise self.log.fatal(span.error("this file declares its own Inputs; leave that out"))
        wanted = self.scopes.find("Inputs"), self.scopes.find("Material")
        entries = own.get("material")
        if not isinstance(entries, list) or all(each.types != wanted for each in entries):
            error = span.error("this file has no void material(Inputs, inout Material)")
            raise self.log.fatal(ReportedError() if self.log.has_errors else error)
        for inner, meaning in own.items():
            with self.log.attempt():
                self.scopes.adopt(f"{name}_{inner}", meaning, span)

    def _share(self, file: SourceFile) -> None:
        """Declare in this scope what a library file has declared in another."""
        for item in self.declarations:
            if (symbol := symbol_of(item)) is None:
                continue
            span = item.span if isinstance(item, tree.Struct) else NOWHERE
            span = symbol.span if isinstance(symbol, Callee | Variable) else span
            if span.file is file:
                with self.log.attempt():
                    meaning = [symbol] if isinstance(symbol, Callee) else symbol
                    self.scopes.adopt(symbol.name, meaning, span)

    def _function(self, node: syntax.Function) -> None:
        self._check_qualifiers(node, "function")
        self._returns = None
        with self.log.attempt():
            returns = self._sized(self._named_type(node.returns), node.returns)
            if returns.base.shape:
                raise node.span.error("a function cannot return a sampler")
            self._returns = returns
        checked = [self._parameter(parameter) for parameter in node.parameters]
        parameters = tuple(filter(None, checked))
        callee = None
        if self._returns and len(parameters) == len(checked):
            with self.log.attempt():
                callee = self._callee(node, self._returns, parameters)
        if callee is None:
            self.scopes.spoil(node.name)
        else:
            mentions.note(node.span, callee, is_definition=node.body is not None)
        if node.body is None:
            return
        above, marks = self.directives.lines(node.above, FUNCTION)
        body = self._function_body(node, callee, checked)
        if callee:
            if isinstance(node.body, syntax.Deferred):
                self._deferred[callee] = node.body.span, dict(self.scopes.globals)
            self.marks[callee] = marks
            iterations = next((mark.value for mark in marks if mark.name == "iterations"), None)
            is_internal = any(mark.name == "internal" for mark in marks)
            function = tree.Function(callee, parameters, body, above, iterations, is_internal)
            self.declarations.append(function)
            for mark in [mark for mark in marks if mark.name == "gradient"][:1]:
                with self.log.attempt():
                    self._declare_gradient(function, mark)

    def _function_body(
        self, node: syntax.Function, callee: Callee | None, parameters: Sequence[Variable | None]
    ) -> tree.Block:
        if not isinstance(node.body, syntax.Block):
            return ()
        with self.scopes.nested():
            for parameter, written in zip(parameters, node.parameters, strict=True):
                if written.declarators[0].name:
                    self._declare_parameter(parameter, written.declarators[0])
            body = self._body(node.body)
        must_return = callee and callee.returns is not VOID and not self.log.has_errors
        if must_return and not jumps(body, "return"):
            self.log.error(node.span, f"'{node.name}' never returns its {self._returns}")
        return body

    def _declare_gradient(self, function: tree.Function, mark: Directive) -> None:
        try:
            promised = gradient_header(function, mark)
        except SourceError:
            self.scopes.spoil(f"{function.callee.name}Grad")
            raise
        header, position = promised.callee, len(self.declarations) - 1
        if mark.value:
            self._written_gradients[position] = function, header, self.scopes.globals
            return
        overloads = self.scopes.overloads(header.name, mark.span)
        prototypes = [earlier for earlier in overloads if earlier.types == header.types]
        callee = find_written(header, prototypes) if prototypes else header
        if callee in self._defined:
            raise mark.span.error(
                f"'{header.name}' is already defined; to use it, write @gradient {header.name}"
            )
        overloads += [] if prototypes else [callee]
        self._defined.add(callee)
        self.marks[callee] = []
        self.declarations[position] = replace(function, gradient=callee)
        self.declarations.append(replace(promised, callee=callee))

    def _parameter(self, node: syntax.Variables) -> Variable | None:
        self._check_qualifiers(node, "parameter")
        declarator = node.declarators[0]
        direction = "out" if "out" in node.qualifiers else "in"
        if "inout" in node.qualifiers or {"in", "out"} <= node.qualifiers:
            direction = "inout"
        with self.log.attempt():
            type_ = self._sized(self._named_type(node.type), node.type, declarator)
            if type_ is VOID or (type_.base.shape and (direction != "in" or type_.item)):
                raise declarator.span.error(f"an {direction} parameter cannot be {type_}")
            name, read_only = declarator.name or "unused", "const" in node.qualifiers
            if type_.kind == "image":
                self._require_stage(COMPUTE, type_.name, declarator.span)
                read_only = "readonly" in node.qualifiers
            return Variable(name, type_, direction, declarator.span, read_only=read_only)
        return None

    def _declare_parameter(self, parameter: Variable | None, written: syntax.Declarator) -> None:
        if reason := self.scopes.refusal(written.name):
            self.log.error(written.span, reason)
        if reason or parameter is None:
            self.scopes.spoil(written.name)
        else:
            self.scopes.declare(written.name, parameter, written.span)

    def _callee(
        self, node: syntax.Function, returns: Type, parameters: tuple[Variable, ...]
    ) -> Callee:
        types = tuple(parameter.type for parameter in parameters)
        directions = tuple(parameter.storage for parameter in parameters)
        overloads = self.scopes.overloads(node.name, node.span)
        callee = next((earlier for earlier in overloads if earlier.types == types), None)
        if callee is None:
            # An included material's entry points must not pass for the source's own.
            name = self.scopes.prefixed(node.name) if node.name in _ENTRIES else node.name
            callee = Callee(name, returns, types, directions, node.span, self._synthetic)
            overloads.append(callee)
        constness = [parameter.read_only for parameter in parameters]
        earlier = callee.returns, callee.directions, self._constness.setdefault(callee, constness)
        if earlier != (returns, directions, constness):
            raise node.span.error(f"this does not match the earlier '{node.name}'")
        if node.body is not None:
            if callee in self._defined:
                is_tab = node.name == "mainImage"
                hint = "; for several tabs, give Shadertoy's JSON export" if is_tab else ""
                raise node.span.error(f"'{node.name}' is already defined{hint}")
            self._defined.add(callee)
        return callee
