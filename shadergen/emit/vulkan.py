"""GLSL for Vulkan: uniforms in a block, and textures apart from samplers, bound as in WGSL."""

from collections.abc import Sequence

from shadergen.emit import reserved
from shadergen.emit.glsl import GlslPrinter
from shadergen.emit.printer import PRIMARY, Text
from shadergen.ir.builtins import NAMES
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import Type


class VulkanPrinter(GlslPrinter):
    vocabulary = reserved.VULKAN
    has_loose_uniforms, locates_varyings = False, True

    def type_name(self, type_: Type) -> str:
        name = super().type_name(type_)
        return (
            name.replace("sampler", "texture").removesuffix("Shadow")
            if type_.kind == "sampler"
            else name
        )

    def uniforms(self) -> str:
        if self.module.value_uniforms:
            self.uniform_block(f"binding = {self.placement.buffer_binding}", "params")
        for position, texture in enumerate(uniform.variable for uniform in self.module.textures):
            for n, text in enumerate(self.parameter(texture).split(", ")):
                binding = self.placement.texture_binding(position) + n
                self.line(f"layout(binding = {binding}) uniform {text};")
        return self.take()

    def parameter(self, variable: Variable) -> str:
        if variable.type.kind != "sampler":
            return super().parameter(variable)
        sampler = "samplerShadow" if variable.type.is_shadow else "sampler"
        return f"{self.typed(variable)}, {sampler} {self.names.sampler(variable)}"

    def name(self, variable: Variable) -> Text:
        name = self.names[variable]
        if variable.type.kind == "sampler":
            return f"{name}, {self.names.sampler(variable)}", PRIMARY
        return "params." * (variable.storage == "uniform") + name, PRIMARY

    def call(self, function: str, arguments: Sequence[Expr]) -> Text:
        texts = [self.text(argument) for argument in arguments]
        if function in NAMES and arguments and arguments[0].type.kind == "sampler":
            texts[0] = f"{arguments[0].type.name}({texts[0]})"
        return f"{function}({', '.join(texts)})", PRIMARY


class MetalPrinter(VulkanPrinter):
    """Prints the GLSL that spirv-cross turns into MSL, and so avoids Metal's names too."""

    vocabulary = reserved.METAL
