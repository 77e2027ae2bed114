"""Keep track of what each name means at each point of the source."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from shadergen.front import mentions
from shadergen.front.library_names import ADVICE, homes
from shadergen.front.log import Log, ReportedError
from shadergen.front.named_includes import is_shared
from shadergen.ir import builtins
from shadergen.ir.stage_values import STAGE_VALUES
from shadergen.ir.tree import Callee, Expr, Symbol, Variable
from shadergen.ir.types import NAMED, Type
from shadergen.support.errors import SourceError, close_names, suggestion
from shadergen.support.spans import Span
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX

# An expression stands for a member of a block that has no instance name.
Meaning = Variable | Type | list[Callee] | Expr
# The meaning of a name whose declaration was faulty. Its uses report no further errors.
_SPOILT: Meaning = []

# What to tell a user whose source has a thing of another stage.
ONLY_IN = {
    VERTEX: "is for a vertex shader, which is a .vert file or has `// @fragment FILE`",
    FRAGMENT: "is for a fragment shader",
    COMPUTE: "is for a kernel, which has `layout(local_size_x = N) in;`",
}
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
    def __init__(self, predeclared: Mapping[str, Symbol], log: Log) -> None:
        self._log = log
        # The user's globals get a scope of their own, so that they can hide predeclared names.
        self.globals: dict[str, Meaning] = {}
        self._importers: list[dict[str, Meaning]] = []
        self._uniforms: dict[str, Variable] = {}
        self._blocks: set[str] = set()
        # The names under which the materials that are being read were included, outermost first.
        self._materials: list[str] = []
        # By a uniform's name, the same for the material that first declared it.
        self.owners: dict[str, tuple[str, ...]] = {}
        self._scopes: list[dict[str, Meaning]] = []
        self.begin_unit(predeclared)

    def begin_unit(self, predeclared: Mapping[str, Symbol]) -> None:
        """Forget all names, as for a program's next stage. Only the uniforms stay shared."""
        outer = {name: [s] if isinstance(s, Callee) else s for name, s in predeclared.items()}
        self.globals, self._blocks = {}, set()
        self._scopes = [{**outer, **NAMED}, self.globals]

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._scopes.append({})
        try:
            yield
        finally:
            self._scopes.pop()

    def enter_module(self, aliases: Mapping[str, Meaning]) -> None:
        """Hide all globals but `aliases`, until `leave_module`."""
        self._importers.append(self.globals)
        self.globals = self._scopes[1] = dict(aliases)

    def leave_module(self) -> None:
        self.globals = self._scopes[1] = self._importers.pop()

    def enter_material(self, name: str) -> None:
        self.enter_module({})
        self._materials.append(name)

    def leave_material(self) -> dict[str, Meaning]:
        """Return the material's globals."""
        own = self.globals
        self.leave_module()
        self._materials.pop()
        return own

    def prefixed(self, name: str) -> str:
        return "_".join((*self._materials, name))

    def parameter_name(self, name: str, span: Span) -> str:
        """Name a uniform for users. All materials share the library's, the host's and the sun's."""
        is_common = name in self._scopes[0] or name in ("sun", "sunLight")
        if not self._materials or is_common or is_shared(span.file.path):
            return name
        self.owners.setdefault(self.prefixed(name), tuple(self._materials))
        return self.prefixed(name)

    def is_included_uniform(self, name: str) -> bool:
        """True if this name stands for a uniform of a material that this scope has included."""
        known = self.globals.get(name)
        owners = self.owners.get(known.name, ()) if isinstance(known, Variable) else ()
        return len(owners) > len(self._materials)

    def adopt(self, name: str, meaning: Meaning, span: Span) -> None:
        """Declare a global of another scope here too. Functions join the overloads of the name."""
        if meaning is _SPOILT:
            self.spoil(name)
        elif isinstance(meaning, list):
            overloads = self.overloads(name, span)
            taken = [callee.types for callee in overloads]
            overloads += [callee for callee in meaning if callee.types not in taken]
        elif self.globals.get(name) is not meaning:
            self.declare(name, meaning, span)

    def shared_uniform(self, uniform: Variable) -> Variable | None:
        """Return the uniform of this name from another stage or glslify module, which share one."""
        known = self._uniforms.setdefault(uniform.name, uniform)
        if known.type is not uniform.type:
            message = f"'{known.name}' is a uniform {known.type} elsewhere"
            self._log.add(uniform.span.conflict(message, known.span, "it is declared here"))
            self.spoil(uniform.name)
        elif known is not uniform:
            self.globals |= {name: known for name, each in self.globals.items() if each is uniform}
        return None if known is uniform else known

    def find(self, name: str) -> Meaning | None:
        for scope in reversed(self._scopes):
            if name in scope:
                if scope[name] is _SPOILT:
                    raise ReportedError
                return scope[name]
        return None

    def is_declared(self, name: str) -> bool:
        return name in builtins.NAMES or any(name in scope for scope in self._scopes)

    def sees(self, callee: Callee) -> bool:
        meaning = self.globals.get(callee.name)
        return isinstance(meaning, list) and callee in meaning

    def is_sound(self, name: str) -> bool:
        """True if no error may have hidden a definition of this global name."""
        return not self._log.lacks_text and self.globals.get(name) is not _SPOILT

    def spoil(self, name: str) -> None:
        if name not in NAMED:
            self._scopes[-1][name] = _SPOILT

    def overloads(self, name: str, span: Span) -> list[Callee]:
        """Return the list to add a function to: a new one, so that copies of `globals` stay put."""
        known = self.globals.get(name)
        if not isinstance(known, list):
            self.declare(name, known := [], span)
        fresh = list(known)
        if known is not _SPOILT:
            self.globals[name] = fresh
        return fresh

    def refusal(self, name: str) -> str:
        """Return why the name cannot be declared here, or an empty string if it can."""
        if name in NAMED or name in ("true", "false"):
            return f"'{name}' is a keyword and cannot be used as a name"
        is_taken = self._scopes[-1].get(name, _SPOILT) is not _SPOILT
        is_taken |= self.is_block(name)
        return f"'{name}' is already declared in this scope" if is_taken else ""

    def is_block(self, name: str) -> bool:
        """True if a uniform block has this name, which no other global may then take."""
        return self.prefixed(name) in self._blocks and self._scopes[-1] is self.globals

    def declare_block(self, name: str, span: Span) -> None:
        if reason := self.refusal(name):
            self._log.error(span, reason)
        self._blocks.add(self.prefixed(name))

    def declare(self, name: str, meaning: Meaning, span: Span) -> None:
        if reason := self.refusal(name):
            raise span.error(reason)
        self._scopes[-1][name] = meaning
        if isinstance(meaning, Variable | Type):
            mentions.note(span, meaning, is_definition=True)

    def undeclared(self, what: str, name: str, span: Span) -> SourceError:
        """Make the error for an unknown variable, function or type, once in each function."""
        if self._log.lacks_text:
            return ReportedError()
        error = self._describe_undeclared(what, name, span)
        if not self.is_declared(name):
            self._scopes[min(2, len(self._scopes) - 1)][name] = _SPOILT
        return error

    def _describe_undeclared(self, what: str, name: str, span: Span) -> SourceError:
        if value := next((each for each in STAGE_VALUES if each.name == name), None):
            return span.error(f"{name} {ONLY_IN[value.stage]}")
        if what == "type" and name.lstrip("iu").startswith(("sampler", "mage")):
            return span.error(f"{name} is not supported; use one that is 2D, 3D, Cube or 2DArray")
        if name == "double" or name.startswith(("dvec", "dmat")):
            return span.error(f"{name} is not supported: the targets have no double precision")
        kind = {"variable": Variable | Expr, "function": list | Type, "type": Type}[what]
        visible = ChainMap(*self._scopes).items()
        known = [key for key, each in visible if isinstance(each, kind) and each is not _SPOILT]
        known += (*builtins.NAMES, *self._log.deferred) if what == "function" else ()
        hint = suggestion(name, known)
        if name in _HLSL_NAMES and what != "variable":
            hint = f"; did you mean '{_HLSL_NAMES[name]}'?"
        elif not self.is_declared(name):
            hint = _from_the_library(name, known, is_call=what == "function") or hint
        return span.error(f"no {what} named '{name}'{hint}")


def _from_the_library(name: str, known: Collection[str], *, is_call: bool) -> str:
    """Suggest the include for a name of the library, or for a call that is a slip away from one."""
    if name in homes():
        return f"; {ADVICE.format(homes()[name])}"
    others = {each: include for each, include in homes().items() if each not in known}
    closest = close_names(name, [*known, *others], cutoff=0.8)[:1] if is_call else []
    if closest and closest[0] in others:
        return f"; did you mean '{closest[0]}'? For that, {ADVICE.format(others[closest[0]])}"
    return ""
