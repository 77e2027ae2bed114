"""What the printer of WGSL adds for kernels: buffers, images, shared memory and atomics.

An integer that the kernel uses atomically gets an atomic type, and so is always loaded and stored
with functions: `count = 0u;` becomes `atomicStore(&count, 0u);`.
"""

from functools import cached_property

from shadergen.analysis.atomics import Holder, atomic_holders, holder_of
from shadergen.analysis.features import memory_access
from shadergen.emit.printer import PRIMARY, Text
from shadergen.emit.wgsl import SHAPES, WgslPrinter, array_of
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ARRAY_LENGTH, ATOMIC, UNIFORM_LOAD, has_trait, row_of
from shadergen.ir.traversal import own_expression
from shadergen.ir.tree import Expr, Stmt
from shadergen.ir.types import Type
from shadergen.support.image_formats import IMAGE_FORMATS


class WgslKernelPrinter(WgslPrinter):
    @cached_property
    def _atomic(self) -> set[Holder]:
        return atomic_holders(self.module) if self.module.memories else set()

    def _stored_type(self, type_: Type, holder: Holder) -> str:
        if holder not in self._atomic:
            return self.type_name(type_)
        if type_.kind == "array":
            return array_of(self._stored_type(type_.element, holder), type_.length)
        return f"atomic<{self.type_name(type_)}>"

    def member(self, struct: Type, position: int) -> str:
        type_ = self._stored_type(struct.fields[position].type, (struct, position))
        return f"{self.names.field(struct, position)}: {type_}"

    def memory(self, memory: tree.Memory) -> None:
        variable, name = memory.variable, self.names[memory.variable]
        if variable.storage == "shared":
            self.line(f"var<workgroup> {name}: {self._stored_type(variable.type, variable)};")
            return
        access, place = memory_access(self.module)[variable], self.placement
        start = f"@group({place.group}) @binding({place.bindings[variable]}) var"
        if variable.storage == "image":
            stored = f"{IMAGE_FORMATS[memory.format].wgsl}, {access}"
            text = f"{start} {name}: texture_storage_{SHAPES[variable.type.shape]}<{stored}>"
        else:
            text = (
                f"{start}<storage, {access}> {name}: {self._stored_type(variable.type, variable)}"
            )
        self.line(f"{text};")

    def signature(self, function: tree.Function) -> str:
        plain = super().signature(function)
        if not function.workgroup_size:
            return plain
        self.line(f"@compute @workgroup_size({', '.join(map(str, function.workgroup_size))})")
        return f"fn main({self.entry_parameters(function)})"

    def _is_atomic(self, node: Expr) -> bool:
        return node.type.kind == "scalar" and holder_of(node) in self._atomic

    def _pointer(self, place: Expr) -> str:
        return f"&{super().expression(place)[0]}"

    def expression(self, node: Expr) -> Text:
        if not self._atomic:
            return super().expression(node)
        if self._is_atomic(node):
            return f"atomicLoad({self._pointer(node)})", PRIMARY
        if isinstance(node, tree.Assign | tree.Increment) and self._is_atomic(node.operands[0]):
            value = self.text(nodes.updated(node))
            return self._call("atomicStore", [self._pointer(node.operands[0]), value])
        return super().expression(node)

    def builtin(self, call: tree.Builtin) -> Text:
        if not (call.name in (ARRAY_LENGTH, UNIFORM_LOAD) or has_trait(call, ATOMIC)):
            return super().builtin(call)
        place, *rest = call.operands
        name = row_of(call).spelling(self.language)
        text = self._call(name, [self._pointer(place), *map(self.text, rest)])[0]
        return f"i32({text})" if call.name == ARRAY_LENGTH else text, PRIMARY

    def statement(self, statement: Stmt) -> None:
        """Print a statement. WGSL's exchange may fail for no reason, and is then tried again."""
        call = own_expression(statement)
        if not (isinstance(call, tree.Builtin) and call.name == "atomicCompSwap"):
            super().statement(statement)
            return
        expected, attempt = self.names.extra("expected"), self.names.extra("attempt")
        result = statement.variable if isinstance(statement, tree.Declare) else None
        if result:
            self.line(f"var {self.typed(result)};")
        place, compared, value = call.operands
        self.open("loop {")
        self.line(f"let {expected} = {self.text(compared)};")
        arguments = f"{self._pointer(place)}, {expected}, {self.text(value)}"
        self.line(f"let {attempt} = atomicCompareExchangeWeak({arguments});")
        if result:
            self.line(f"{self.names[result]} = {attempt}.old_value;")
        self.line(f"if {attempt}.exchanged || {attempt}.old_value != {expected} {{ break; }}")
        self.close()
