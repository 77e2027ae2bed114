"""Check types and the declarations of variables."""

from collections.abc import Sequence

from shadergen.front import mentions, syntax, type_rules
from shadergen.front.directives import DirectiveReader
from shadergen.front.expression_checker import ExpressionChecker, lengths_of
from shadergen.front.log import Log, ReportedError
from shadergen.front.qualifiers import misplaced
from shadergen.front.scopes import Scopes
from shadergen.front.syntax import Remark
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import VOID, Field, Type, is_open_ended, struct
from shadergen.support import limits
from shadergen.support.errors import SourceError


def joined(remarks: tuple[Remark, ...]) -> str:
    return " ".join(remark.text.strip() for remark in remarks)


class VariableChecker(ExpressionChecker):
    def __init__(self, scopes: Scopes, log: Log, synthetic: bool) -> None:
        super().__init__(scopes, log)
        self._synthetic = synthetic
        self.directives = DirectiveReader(log)
        # Fields' comments hold directives only if a uniform has the struct, which is known later.
        self.field_remarks: dict[Field, tuple[Remark, ...]] = {}
        # A struct's samplers are left out of its type, and become uniforms of their own.
        self._sampler_fields: dict[Type, list[Field]] = {}
        # The structs of the stage before. One that is declared alike is the same type.
        self._linked_structs: list[Type] = []

    def _check_qualifiers(
        self, node: syntax.Variables | syntax.Function | syntax.InterfaceBlock, place: str
    ) -> None:
        if node.qualifiers and (fault := misplaced(node.qualifiers, place)):
            self.log.error(node.span, fault)

    def _check_member(self, group: syntax.Variables, place: str) -> None:
        """Apply the rules that hold for both a struct's fields and a uniform block's members."""
        self._check_qualifiers(group, place)
        if group.type.fields:
            self.log.error(group.span, f"a {place} cannot define a struct; define it before")
        elif not group.declarators:
            raise group.span.error(f"a {place} needs a name")
        for declarator in (each for each in group.declarators if each.value):
            self.log.error(declarator.span, f"a {place} cannot have an initialiser")

    def _named_type(self, node: syntax.TypeName, above: tuple[Remark, ...] = ()) -> Type:
        if node.fields is None:
            meaning = self.scopes.find(node.name)
            if not isinstance(meaning, Type):
                raise self.scopes.undeclared("type", node.name, node.span)
            mentions.note(node.span, meaning)
            return meaning
        fields: dict[str, Field] = {}
        is_whole = True
        for group in node.fields:
            try:
                self._add_fields(group, fields)
            except SourceError as error:
                self.log.add(error)
                is_whole = False
        result = struct(
            node.name or "Unnamed", tuple(f for f in fields.values() if not f.type.base.shape)
        )
        self._sampler_fields[result] = [field for field in fields.values() if field.type.base.shape]
        linked = next((each for each in self._linked_structs if _are_alike(each, result)), None)
        result = linked or result
        if is_whole and not self._is_in_buffer and not 0 < result.size <= limits.ARRAY_COMPONENTS:
            message = f"a struct holds from 1 to {limits.ARRAY_COMPONENTS:,} numbers"
            self.log.error(node.span, message)
            is_whole = False
        if not is_whole:
            self.scopes.spoil(node.name)
            raise ReportedError
        if node.name and not self.scopes.is_block(node.name):
            self.scopes.declare(node.name, result, node.span)
        lines = self.directives.lines(above)[0]
        self.declarations += [] if linked else [tree.Struct(result, node.span, lines)]
        return result

    def _add_fields(self, group: syntax.Variables, fields: dict[str, Field]) -> None:
        self._check_member(group, "field")
        base, remarks = self._named_type(group.type), group.beside or group.above
        self.directives.seen.update(remarks)
        for declarator in group.declarators:
            type_ = self._sized(base, group.type, declarator, [0] * self._is_in_buffer)
            if any(is_open_ended(field.type) for field in fields.values()):
                raise declarator.span.error("only a buffer's last member may lack a size")
            if type_ is VOID or type_.base.kind == "image" or self._sampler_fields.get(type_.base):
                raise declarator.span.error(f"a field cannot be {type_}")
            if declarator.name in fields:
                raise declarator.span.error(f"there is already a field '{declarator.name}'")
            field = Field(declarator.name, type_, joined(remarks), declarator.span)
            mentions.note(field.span, field, is_definition=True)
            fields[field.name], self.field_remarks[field] = field, remarks

    def _sized(
        self,
        base: Type,
        node: syntax.TypeName,
        declarator: syntax.Declarator | None = None,
        inferred: Sequence[int] = (),
    ) -> Type:
        sizes = (*(declarator.sizes if declarator else ()), *node.sizes)
        return self.arrays_of(base, sizes, inferred, (declarator or node).span)

    def _variables(self, node: syntax.Variables, storage: str) -> list[tree.Declare]:
        """Declare the variables, and return those that have no error."""
        base = None
        with self.log.attempt():
            base = self._named_type(node.type, node.above)
        declared = []
        for declarator in node.declarators:
            try:
                declared.append(self._variable(base, node, declarator, storage))
            except SourceError as error:
                self.log.add(error)
                self._declare_anyway(base, node, declarator)
        return declared

    def _variable(
        self, base: Type | None, node: syntax.Variables, declarator: syntax.Declarator, storage: str
    ) -> tree.Declare:
        if base is None:
            if declarator.value and not isinstance(declarator.value, syntax.Braces):
                self.expression(declarator.value)
            raise ReportedError
        type_, value = self._initialised(base, node.type, declarator)
        name, span = declarator.name, declarator.span
        if type_ is VOID or (type_.base.shape and storage not in ("uniform", "image")):
            raise span.error(f"'{name}' cannot be a {storage} variable of type {type_}")
        is_const = "const" in node.qualifiers
        if is_const and value is None:
            raise span.error(f"the constant '{name}' needs a value")
        constant = constant_value(value) if is_const and value else None
        variable = Variable(
            self.scopes.parameter_name(name, span) if storage == "uniform" else name,
            type_,
            storage if constant is None else "const",
            span,
            constant,
            read_only=is_const or storage in ("uniform", "input") or "readonly" in node.qualifiers,
            synthetic=self._synthetic and storage != "local",
        )
        # Declaring an included material's uniform again gives it another default.
        if not (storage == "uniform" and self.scopes.is_included_uniform(name)):
            self.scopes.declare(name, variable, span)
        return tree.Declare(variable, value)

    def _declare_anyway(
        self, base: Type | None, node: syntax.Variables, declarator: syntax.Declarator
    ) -> None:
        """Declare a variable whose initialiser is faulty, so that its uses can be checked."""
        name = declarator.name
        is_plain = not (node.type.sizes or declarator.sizes or "const" in node.qualifiers)
        if base and base.size and is_plain and not self.scopes.refusal(name):
            self.scopes.declare(
                name, Variable(name, base, "local", declarator.span), declarator.span
            )
        else:
            self.scopes.spoil(name)

    def _initialised(
        self, base: Type, node: syntax.TypeName, declarator: syntax.Declarator
    ) -> tuple[Type, Expr | None]:
        if declarator.value is None:
            return self._sized(base, node, declarator), None
        if isinstance(declarator.value, syntax.Braces):
            type_ = self._sized(base, node, declarator, _list_lengths(declarator.value))
            return type_, self._braces(type_, declarator.value)
        value = self.expression(declarator.value)
        type_ = self._sized(base, node, declarator, lengths_of(value.type) or [1])
        return type_, type_rules.coerce(value, type_, f"the value of '{declarator.name}'")

    def _braces(self, type_: Type, node: syntax.Braces) -> Expr:
        if len(node.items) != len(type_.parts):
            raise node.span.error(f"{type_} does not take a list of {len(node.items)} value(s)")
        values = [
            self._braces(part, item)
            if isinstance(item, syntax.Braces)
            else type_rules.coerce(self.expression(item), part, f"this part of {type_}")
            for part, item in zip(type_.parts, node.items, strict=True)
        ]
        return type_rules.construct(type_, values, node.span)


def _list_lengths(node: syntax.Expr) -> list[int]:
    return (
        [len(node.items), *_list_lengths(node.items[0])] if isinstance(node, syntax.Braces) else []
    )


def _are_alike(first: Type, second: Type) -> bool:
    own, other = ([(field.name, field.type) for field in each.fields] for each in (first, second))
    return first.name == second.name and own == other
