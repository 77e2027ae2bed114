"""Fit what enters and leaves a stage to the target, and convert between its spaces and OpenGL's.

out mat2 m;      ->    mat2 m; out vec2 m_0; out vec2 m_1;    and at the end: m_0 = m[0]; ...
out vec3 color;  ->    vec3 color; out vec4 color_rgba;
gl_Position      ->    at the end: gl_Position.z = 0.5 * (gl_Position.z + gl_Position.w);
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.host_inputs import GROUPS, ORIGIN, RESOLUTION
from shadergen.ir.stage_values import FRAG_COORD, GROUP_COUNT, POINT_SIZE, POSITION
from shadergen.ir.traversal import (
    expand_declarations,
    find_everywhere,
    map_expressions,
    map_roots,
    renaming,
)
from shadergen.ir.tree import Declaration, Expr, Module, Port, Stmt, Variable
from shadergen.ir.types import VEC2, vector
from shadergen.lower.abilities import Abilities
from shadergen.lower.entry.joining import host_uniform
from shadergen.lower.helpers import statements_of
from shadergen.lower.legalize.flow import around_entries
from shadergen.support.errors import warn
from shadergen.support.spans import NOWHERE
from shadergen.support.stages import FRAGMENT, VERTEX, Stage

_FROM_TOP = """
    vec2 fromTop = window.xy - vec2(origin);
    pixel = vec4(fromTop.x, float(resolution.y) - fromTop.y, window.zw);
"""


def adapt_ports(module: Module, can: Abilities) -> Module:
    return _Adapter(module, can).run()


class _Adapter:
    def __init__(self, module: Module, can: Abilities) -> None:
        self._module, self._can = module, can
        self._before: dict[Stage, list[Stmt]] = defaultdict(list)
        self._after: dict[Stage, list[Stmt]] = defaultdict(list)
        self._renamed: dict[Variable, Variable] = {}

    def run(self) -> Module:
        module = expand_declarations(self._module, self._adapt)
        module = map_expressions(module, renaming(self._renamed), tree.Name)
        module = map_roots(module, self._renamed)
        return around_entries(module, self._before, self._after)

    def _adapt(self, port: Declaration) -> list[Declaration]:
        if not isinstance(port, Port):
            return [port]
        if port.builtin:
            return self._built_in(port)
        every = port.qualifiers.union(*port.member_qualifiers)
        if "noperspective" in every and not self._can.linear_varyings:
            raise port.variable.span.error("GLSL ES and Godot have no 'noperspective' varyings")
        return [port] if self._is_native(port) else self._in_pieces(port)

    def _is_native(self, port: Port) -> bool:
        type_ = port.variable.type
        if port.is_output:
            return type_.kind in ("scalar", "vector") and (
                type_.rows == 4 or self._stays_narrow(port)
            )
        fits = type_.base.scalar if port.is_varying else type_.scalar
        return type_.kind in ("scalar", "vector") or bool(self._can.compound_ports and fits)

    def _stays_narrow(self, output: Port) -> bool:
        """The first output may be shown as a picture, and so needs an alpha."""
        first = min(port.location or 0 for port in self._module.ports if port.is_output)
        return self._can.narrow_outputs and (output.location or 0) > first

    def _as_global(self, port: Port) -> tree.Global:
        variable = replace(port.variable, storage="global", read_only=False)
        self._renamed[port.variable] = variable
        return tree.Global(variable, None, port.above, port.beside)

    def _in_pieces(self, port: Port) -> list[Declaration]:
        whole, start = self._as_global(port), 0
        declarations: list[Declaration] = [whole]
        for number, (path, part) in enumerate(_leaves(nodes.name(whole.variable))):
            value = _widened(part) if port.is_output and not self._stays_narrow(port) else part
            name = "_".join([port.variable.name, *(path or ["rgba"])])
            variable = replace(port.variable, name=name, type=value.type, synthetic=True)
            if port.written_by:
                self._after[port.written_by].append(nodes.assign(nodes.name(variable), value))
            if port.read_by:
                self._before[port.read_by].append(nodes.assign(part, nodes.name(variable)))
            fields = (field.name for field in port.variable.type.fields)
            own = dict(zip(fields, port.member_qualifiers, strict=False)).get("".join(path[:1]), ())
            is_flat = port.is_varying and part.type.is_integer
            piece = replace(
                port,
                variable=variable,
                name=f"{port.name}[{number}]" if port.is_output and path else port.name,
                location=(port.location or 0) + number,
                qualifiers=port.qualifiers.union(own, ["flat"] * is_flat),
                member_qualifiers=(),
                start=start,
                declared=part.type,
                above=(),
                beside="",
            )
            declarations.append(piece)
            start += part.type.size
        return declarations

    def _built_in(self, port: Port) -> list[Declaration]:
        if port.name in self._can.lacks_values:
            return [self._stand_in(port)]
        if port.builtin is POSITION and not self._can.symmetric_depth:
            text = "clip.z = 0.5 * (clip.z + clip.w);"
            self._after[VERTEX] += statements_of(text, clip=port.variable)
        if port.builtin is FRAG_COORD and not self._can.local_pixels:
            return self._from_the_bottom(port)
        return [port]

    def _stand_in(self, port: Port) -> Declaration:
        if port.builtin is GROUP_COUNT:
            variable = replace(port.variable, name="u_groups", storage="uniform")
            self._renamed[port.variable] = variable
            return host_uniform(variable, GROUPS)
        uses = find_everywhere(self._module, tree.Name)
        places = [use.span for use in uses if use.variable is port.variable]
        span = next((each for each in places if each is not NOWHERE), NOWHERE)
        if port.builtin is not POINT_SIZE:
            raise span.error(f"WGSL, HLSL and Godot's meshes have no {port.name}")
        warn(span.diagnostic("warning", f"{port.name} has no effect in WGSL, HLSL and Godot"))
        return self._as_global(port)

    def _from_the_bottom(self, port: Port) -> list[Declaration]:
        """Count gl_FragCoord from the picture's bottom left corner."""
        pixel, window = self._as_global(port), replace(port.variable, name="windowPosition")
        origin = Variable("u_origin", vector("int", 2), "uniform", synthetic=True)
        added = [host_uniform(origin, ORIGIN)]
        sizes = [u.variable for u in self._module.uniforms if u.parameter.supplied is RESOLUTION]
        if not sizes:
            sizes = [Variable("u_resolution", VEC2, "uniform", synthetic=True)]
            added.append(host_uniform(sizes[0], RESOLUTION))
        names = {"window": window, "pixel": pixel.variable, "resolution": sizes[0]}
        self._before[FRAGMENT] += statements_of(_FROM_TOP, origin=origin, **names)
        return [*added, replace(port, variable=window), pixel]


def _leaves(whole: Expr) -> Iterator[tuple[tuple[str, ...], Expr]]:
    """Yield each scalar and vector in a value, with the fields and indices that lead to it."""
    if whole.type.kind in ("scalar", "vector"):
        yield (), whole
        return
    for position, part in enumerate(nodes.parts(whole)):
        step = whole.type.fields[position].name if whole.type.fields else str(position)
        yield from (((step, *path), leaf) for path, leaf in _leaves(part))


def _widened(color: Expr) -> Expr:
    scalar = vector(color.type.scalar, 1)
    rest = [nodes.literal(scalar, number) for number in (0, 0, 0, 1)[color.type.rows :]]
    return nodes.construct(vector(scalar.scalar, 4), color, *rest) if rest else color
