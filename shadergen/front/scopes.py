"""What each name means at a point in the source."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from shadergen.errors import SourceError, suggestion
from shadergen.front import builtins
from shadergen.front.spans import Span
from shadergen.front.tree import Callee, Variable
from shadergen.front.types import NAMED, Type

Meaning = Variable | Type | list[Callee]

VERTEX_REFUSAL = "this is a vertex shader; shadergen translates fragment shaders only"
_VERTEX_NAMES = ("gl_Position", "gl_PointSize", "gl_VertexID", "gl_InstanceID")
_HLSL_NAMES = {
    "lerp": "mix",
    "frac": "fract",
    "fmod": "mod",
    "atan2": "atan",
    "rsqrt": "inversesqrt",
    "ddx": "dFdx",
    "ddy": "dFdy",
    "float2": "vec2",
    "float3": "vec3",
    "float4": "vec4",
}


class Scopes:
    def __init__(self, predeclared: Mapping[str, Meaning]) -> None:
        # The user's globals get a scope of their own, so that they can hide predeclared names.
        self.globals: dict[str, Meaning] = {}
        self._scopes: list[dict[str, Meaning]] = [{**predeclared, **NAMED}, self.globals]

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._scopes.append({})
        yield
        self._scopes.pop()

    def find(self, name: str) -> Meaning | None:
        for scope in reversed(self._scopes):
            if name in scope:
                return scope[name]
        return None

    def declare(self, name: str, meaning: Meaning, span: Span) -> None:
        if name in NAMED or name in ("true", "false"):
            raise span.error(f"'{name}' is a keyword and cannot be used as a name")
        if name in self._scopes[-1]:
            raise span.error(f"'{name}' is already declared in this scope")
        self._scopes[-1][name] = meaning

    def undeclared(self, what: str, name: str, span: Span) -> SourceError:
        """`what` is "variable", "function" or "type"."""
        if name in _VERTEX_NAMES:
            return span.error(VERTEX_REFUSAL)
        if what == "type" and name.lstrip("iu").startswith(("sampler", "mage")):
            return span.error(f"{name} is not supported; use sampler2D, sampler3D or samplerCube")
        if name == "double" or name.startswith(("dvec", "dmat")):
            return span.error(f"{name} is not supported: the targets have no double precision")
        kind = {"variable": Variable, "function": list | Type, "type": Type}[what]
        known = [
            key for key, meaning in ChainMap(*self._scopes).items() if isinstance(meaning, kind)
        ]
        hint = suggestion(name, [*known, *(builtins.NAMES if what == "function" else ())])
        if name in _HLSL_NAMES and what != "variable":
            hint = f"; did you mean '{_HLSL_NAMES[name]}'?"
        return span.error(f"no {what} named '{name}'{hint}")
