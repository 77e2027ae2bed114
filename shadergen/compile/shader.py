"""What the compiler makes of one source for one target."""

from dataclasses import dataclass

from shadergen.support.reflection import Reflection


@dataclass(frozen=True)
class Shader:
    """One target's generated code, and the reflection data that describes its interface."""

    target: str
    # For `spirv`, the GLSL that `binary` was compiled from.
    code: str
    reflection: Reflection
    # Whether it may loop for longer than Mesa's software driver allows.
    may_exceed_loop_cap: bool = False
    binary: bytes | None = None

    @property
    def file_name(self) -> str:
        return str(self.reflection["file"])

    @property
    def content(self) -> bytes:
        """What its file holds."""
        return self.binary or self.code.encode()
