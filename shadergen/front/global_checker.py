"""Check global variables, and what a source shares with its host: uniforms, ports and memory."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from shadergen.front import syntax
from shadergen.front.directives import Directive
from shadergen.front.log import Log
from shadergen.front.qualifiers import LOCAL_SIZES, MEMORY_ACCESS, OF_VARYINGS, global_place, unfit
from shadergen.front.scopes import ONLY_IN, Scopes
from shadergen.front.statement_checker import StatementChecker
from shadergen.front.syntax import Remark
from shadergen.front.variable_checker import joined
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.layout import lay_out
from shadergen.ir.tree import MEMORY_STORAGE, Callee, Memory, Port, Symbol, Variable
from shadergen.ir.types import NAMED, VOID, Field, Type, struct, vector
from shadergen.support import limits
from shadergen.support.errors import SourceError
from shadergen.support.image_formats import IMAGE_FORMATS, WIDEST
from shadergen.support.spans import Span
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX, Stage

_STORAGES = {"global variable": "global", "shared variable": "shared", "varying": "input"}
_STORAGES |= {"attribute": "input", "vertex output": "output"}
# For each stage and storage: the stage that writes such a variable, and the one that reads it.
_ENDS = {
    (VERTEX, "input"): (None, VERTEX),
    (VERTEX, "output"): (VERTEX, None),
    (FRAGMENT, "input"): (VERTEX, FRAGMENT),
    (FRAGMENT, "output"): (FRAGMENT, None),
}
_NO_QUALIFIERS, _UNIFORM = syntax.Qualifiers(), syntax.Qualifiers({"uniform"})


class GlobalChecker(StatementChecker):
    def __init__(self, scopes: Scopes, log: Log, synthetic: bool) -> None:
        super().__init__(scopes, log, synthetic)
        # The directives of each uniform and function.
        self.marks: dict[Variable | Callee, list[Directive]] = {}
        self.workgroup_size = [1, 1, 1]
        # The uniform of each block that has an instance name, which may differ between stages.
        self._instances: dict[str, Variable] = {}
        # The type and the name of each member of a uniform block, and where it is first declared.
        self._members: dict[str, tuple[list[tuple[str, str]], Span]] = {}
        self._buffer_defaults: frozenset[str] = frozenset()

    def begin_stage(self, stage: Stage | None, names: Mapping[str, Symbol]) -> None:
        """Start on a source, or on a program's next stage, with these names predeclared."""
        self.stage = stage
        self.scopes.begin_unit(names)
        self._linked_structs = [s.type for s in self.declarations if isinstance(s, tree.Struct)]

    def _require_stage(self, stage: Stage, what: str, span: Span) -> None:
        if self.stage is not stage:
            raise self.log.fatal(span.error(f"{what} {ONLY_IN[stage]}"))

    def _number_in(self, qualifiers: syntax.Qualifiers, name: str) -> int | None:
        with self.log.attempt():
            value = qualifiers.numbers.get(name)
            return self.constant_integer(value, f"layout({name})") if value else None
        return None

    def _defaults(self, node: syntax.Defaults) -> None:
        if "buffer" in node.qualifiers:
            self._buffer_defaults = node.qualifiers
        if not any("local_size" in word for word in node.qualifiers):
            return
        for axis, name in enumerate(LOCAL_SIZES):
            size = self._number_in(node.qualifiers, name)
            self.workgroup_size[axis] = self.workgroup_size[axis] if size is None else size
        if min(size_ := tuple(self.workgroup_size)) < 1 or math.prod(size_) > limits.INVOCATIONS:
            self.log.error(
                node.span, f"a workgroup has from 1 to {limits.INVOCATIONS:,} invocations"
            )
        type_ = vector("uint", 3)
        constant = Variable("workgroupSize", type_, "const", node.span, size_, True, True)
        self.scopes.globals["gl_WorkGroupSize"] = constant
        self.declarations.append(tree.Global(constant, nodes.from_value(type_, size_), known=size_))

    def _globals(self, node: syntax.Variables) -> None:
        place = global_place(node.qualifiers, self.stage)
        if "attribute" in node.qualifiers:
            self._require_stage(VERTEX, "an attribute", node.span)
        if (place, node.type.name) == ("uniform", "atomic_uint"):
            self._counters(node)
            return
        if place == "uniform" and re.fullmatch(r"[iu]?image(\dD|Cube|Buffer)\w*", node.type.name):
            place = "image"
        if place in ("image", "shared variable"):
            self._require_stage(
                COMPUTE, f"{node.type.name}" if place == "image" else "'shared'", node.span
            )
        self._check_qualifiers(node, place)
        storage = _STORAGES.get(place, place)
        above = () if node.type.fields else node.above
        for item in self._variables(node, storage):
            variable = item.variable
            if place != "image" and (
                fault := unfit(node.qualifiers, place, variable.type, has_value=bool(item.value))
            ):
                self.log.error(variable.span, fault)
            if storage == "uniform":
                self._uniform(item, above, node.beside)
            elif storage in MEMORY_STORAGE:
                self._memory(variable, node.qualifiers, self.directives.lines(above)[0])
            elif self.stage and storage != "global":
                port, lines = self._port(variable, node.qualifiers), self.directives.lines(above)[0]
                self.declarations.append(replace(port, above=lines, beside=joined(node.beside)))
            else:
                self._global(item, self.directives.lines(above)[0], joined(node.beside))
            above = ()

    def _global(self, item: tree.Declare, above: tuple[str, ...], beside: str) -> None:
        known = constant_value(item.value) if item.value else None
        self.declarations.append(tree.Global(item.variable, item.value, above, beside, known))

    def _uniform(
        self, item: tree.Declare, above: Sequence[Remark], beside: Sequence[Remark]
    ) -> None:
        variable = item.variable
        if variable.type.item and variable.type.element.kind == "array":
            self.log.error(variable.span, "a uniform cannot be an array of arrays")
        if item.value and variable.type.base.shape:
            self.log.error(item.value.span, "a sampler cannot have a default; see @bake")
        (lines, marks), label = self.directives.uniform(above, beside)
        earlier = self.scopes.shared_uniform(variable)
        if earlier and earlier.type is variable.type:
            self._declare_again(earlier, item, marks, label)
        if earlier:
            return
        for sampler in self._samplers_in(variable, marks):
            self._global(tree.Declare(sampler, None), lines, label)
        if not variable.type.base.shape:
            self.marks[variable] = marks
            self._global(item, lines, label)

    def _samplers_in(self, whole: Variable, marks: list[Directive]) -> Iterator[Variable]:
        """Yield a variable for each sampler or image that this one is or holds."""
        parts: list[tuple[str, Type, Field | None]] = [
            (f".{f.name}", f.type, f) for f in self._sampler_fields.get(whole.type, ())
        ]
        if whole.type.shape:
            self.marks[whole] = marks
            yield whole
        elif whole.type.base.shape:
            parts = [(f"[{n}]", part, None) for n, part in enumerate(whole.type.parts)]
        for subscript, type_, field in parts:
            part = replace(whole, name=whole.name + subscript, type=type_)
            self._opaque_parts[whole, subscript] = part
            own = self.directives.inline(self.field_remarks[field])[1] if field else marks
            yield from self._samplers_in(part, own)

    def _declare_again(
        self, uniform: Variable, again: tree.Declare, marks: list[Directive], label: str
    ) -> None:
        """Give a uniform the default and the directives of a later declaration of it."""
        self.marks.setdefault(uniform, []).extend(marks)
        known = constant_value(again.value) if again.value else None
        for position, item in enumerate(self.declarations):
            if isinstance(item, tree.Global) and item.variable is uniform:
                if again.value and self.scopes.is_included_uniform(again.variable.span.text):
                    item = replace(item, value=None)
                if item.value and again.value and known != item.known:
                    message = f"'{uniform.name}' has another default elsewhere"
                    self.log.add(again.variable.span.conflict(message, uniform.span, "it is here"))
                item = item if item.value else replace(item, value=again.value, known=known)
                self.declarations[position] = replace(item, beside=item.beside or label)

    def _port(self, variable: Variable, qualifiers: syntax.Qualifiers) -> Port:
        assert self.stage
        if (self.stage, variable.storage) not in _ENDS:
            raise self.log.fatal(variable.span.error("a kernel has no 'in' or 'out' variables"))
        location = self._number_in(qualifiers, "location")
        if "component" in qualifiers.numbers or self._number_in(qualifiers, "index"):
            self.log.error(variable.span, "layout(component) and layout(index) are not supported")
        ends = _ENDS[self.stage, variable.storage]
        return Port(variable, variable.name, *ends, location, qualifiers & OF_VARYINGS)

    def _memory(
        self, whole: Variable, qualifiers: syntax.Qualifiers, above: tuple[str, ...]
    ) -> None:
        if whole.storage != "image":
            self.declarations.append(Memory(whole, whole.name, above=above))
            return
        texel, binding = whole.type.base.texel, self._number_in(qualifiers, "binding")
        format_ = next((f for f in IMAGE_FORMATS if f"layout({f})" in qualifiers), WIDEST[texel])
        if IMAGE_FORMATS[format_].scalar != texel:
            self.log.error(whole.span, f"{whole.type.base} cannot have the format {format_}")
        for number, image in enumerate(self._samplers_in(whole, [])):
            own = None if binding is None else binding + number
            access = qualifiers & MEMORY_ACCESS
            self.declarations.append(Memory(image, image.name, own, access, format_, above=above))

    def _counters(self, node: syntax.Variables) -> None:
        """Declare each atomic counter as a buffer of its own, which is all that Vulkan has."""
        self._require_stage(COMPUTE, "an atomic counter", node.span)
        self._check_qualifiers(node, "counter")
        as_uint = node._replace(type=node.type._replace(name="uint"))
        for variable in (item.variable for item in self._variables(as_uint, "buffer")):
            block = struct(variable.name, (Field(variable.name, variable.type, "", variable.span),))
            layout = lay_out(block, is_std140=False)
            self.declarations.append(
                Memory(variable, variable.name, layout=layout, packing="std430")
            )

    def _block_declaration(self, node: syntax.InterfaceBlock) -> None:
        if node.name == "gl_PerVertex":  # it only repeats built-in variables
            return
        self.scopes.declare_block(node.name, node.span)
        if "uniform" in node.qualifiers:
            self._uniform_block(node)
            return
        try:
            if node.instance and node.instance.sizes:
                raise node.instance.span.error("only a uniform block can be an array")
            (self._buffer if "buffer" in node.qualifiers else self._varying_block)(node)
        except SourceError as error:
            self.log.add(error)
            for each in [node.instance] if node.instance else _declarators(node):
                self.scopes.spoil(each.name)

    def _block_type(self, node: syntax.InterfaceBlock, member: str) -> Type:
        for group in node.members:
            self._check_member(group, member)
            if NAMED.get(group.type.name, VOID).shape:
                raise group.span.error(f"a {member} cannot be a sampler")
        fields = [group._replace(qualifiers=_NO_QUALIFIERS) for group in node.members]
        return self._named_type(syntax.TypeName(node.span, node.name, [], fields))

    def _instance(self, node: syntax.InterfaceBlock, type_: Type, storage: str) -> Variable:
        """Declare a block's variable. If the source gives it no name, its members get theirs."""
        read_only = storage == "input" or "readonly" in node.qualifiers
        if node.instance:
            variable = Variable(node.instance.name, type_, storage, node.span, read_only=read_only)
            self.scopes.declare(variable.name, variable, node.instance.span)
            return variable
        name = node.name.lower() if node.name.isupper() else node.name[0].lower() + node.name[1:]
        variable = Variable(name, type_, storage, node.span, None, read_only, synthetic=True)
        for position, field in enumerate(type_.fields):
            self.scopes.declare(field.name, nodes.part(nodes.name(variable), position), field.span)
        return variable

    def _varying_block(self, node: syntax.InterfaceBlock) -> None:
        storage = "input" if "in" in node.qualifiers else "output"
        if (self.stage, storage) not in ((VERTEX, "output"), (FRAGMENT, "input")):
            raise node.span.error("only a program's varyings can be in such a block")
        self._check_qualifiers(node, "varying block")
        variable = self._instance(node, self._block_type(node, "varying member"), storage)
        own = tuple(g.qualifiers & OF_VARYINGS for g in node.members for _ in g.declarators)
        port = self._port(variable, node.qualifiers)
        self.declarations.append(replace(port, name=node.name, member_qualifiers=own))

    def _buffer(self, node: syntax.InterfaceBlock) -> None:
        self._require_stage(COMPUTE, "a buffer", node.span)
        self._check_qualifiers(node, "buffer")
        self._is_in_buffer = True
        try:
            type_ = self._block_type(node, "buffer member")
        finally:
            self._is_in_buffer = False
        members = [group.qualifiers for group in node.members for _ in group.declarators]
        stated = node.qualifiers, self._buffer_defaults
        is_std140 = _first_layout(stated, "std140", "std430")
        by_rows = [_first_layout((own, *stated), "row_major", "column_major") for own in members]
        row_major = frozenset(n for n, is_by_rows in enumerate(by_rows) if is_by_rows)
        access = (node.qualifiers | frozenset.intersection(*members)) & MEMORY_ACCESS
        if is_block := bool(node.instance or members[1:]):
            variable = self._instance(
                node._replace(qualifiers=syntax.Qualifiers(access)), type_, "buffer"
            )
        else:
            (only,) = type_.fields
            variable = Variable(
                only.name, only.type, "buffer", only.span, read_only="readonly" in access
            )
            self.scopes.declare(only.name, variable, only.span)
        memory = Memory(
            variable,
            node.name,
            self._number_in(node.qualifiers, "binding"),
            access,
            layout=lay_out(type_, is_std140=is_std140, by_rows=row_major),
            packing="std140" if is_std140 else "std430",
            row_major=row_major,
            is_block=is_block,
            above=self.directives.lines(node.above)[0],
        )
        self.declarations.append(memory)

    def _uniform_block(self, node: syntax.InterfaceBlock) -> None:
        """Declare the members as plain uniforms, or as one struct if there is an instance name."""
        self._check_qualifiers(node, "uniform block")
        members = [(g.type.name, each.name) for g in node.members for each in g.declarators]
        earlier, span = self._members.setdefault(node.name, (members, node.span))
        if earlier != members and self.stage is FRAGMENT:
            message = f"the block '{node.name}' has other members elsewhere"
            self.log.add(node.span.conflict(message, span, "it is declared here"))
        if node.instance is None:
            for member in node.members:
                with self.log.attempt():
                    self._check_member(member, "block member")
                if NAMED.get(member.type.name, VOID).shape:
                    self.log.error(member.span, "a block member cannot be a sampler")
                self._globals(member._replace(qualifiers=_UNIFORM))
            return
        try:
            self._uniform_instance(node, node.instance)
        except SourceError as error:
            self.log.add(error)
            self.scopes.spoil(node.instance.name)

    def _uniform_instance(self, node: syntax.InterfaceBlock, instance: syntax.Declarator) -> None:
        block = self._block_type(node, "block member")
        type_ = self.arrays_of(block, instance.sizes, (), instance.span)
        name = self.scopes.parameter_name(instance.name, instance.span)
        own = Variable(name, type_, "uniform", instance.span, read_only=True)
        known = self._instances.setdefault(self.scopes.prefixed(node.name), own)
        if known.type is not type_:
            message = f"the block '{node.name}' has other members elsewhere"
            raise node.span.conflict(message, known.span, "it is declared here")
        self.scopes.declare(instance.name, known, instance.span)
        if known is own:
            self._uniform(tree.Declare(own, None), (), ())


def _declarators(node: syntax.InterfaceBlock) -> list[syntax.Declarator]:
    return [each for group in node.members for each in group.declarators]


def _first_layout(stated: Sequence[frozenset[str]], wanted: str, other: str) -> bool:
    """True if the first set of qualifiers that has one of two layouts has the wanted one."""
    both = {f"layout({wanted})", f"layout({other})"}
    return f"layout({wanted})" in next((each for each in stated if each & both), ())
