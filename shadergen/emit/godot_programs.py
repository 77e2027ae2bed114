"""Work out how Godot's vertex() and fragment() call a program's stages.

    in vec3 position; in ivec2 ids;    ->    vertexMain(VERTEX, ivec2(CUSTOM0.xy), ...)

An attribute that a mesh usually has comes from Godot's channel for it. The others get CUSTOM0 to
CUSTOM3, and then what is left of the channels that hold floats as they are.
"""

from typing import NamedTuple

from shadergen.analysis.features import uses_derivatives
from shadergen.emit.namer import Names
from shadergen.emit.reflection import describe_ports
from shadergen.ir import camera
from shadergen.ir.godot_channels import CHANNELS, USUAL_CHANNELS, Channel
from shadergen.ir.host_inputs import RESOLUTION
from shadergen.ir.stage_values import FRAG_COORD, FRAG_DEPTH, POSITION, StageValue
from shadergen.ir.traversal import expressions, variables_in
from shadergen.ir.tree import Module, Port, Uniform
from shadergen.ir.types import INT, Type
from shadergen.lower.legalize.mutable_globals import passed_uniforms
from shadergen.support.reflection import Reflection
from shadergen.support.stages import VERTEX, Stage

# Godot's own shaders take 15 of the 32 that a desktop GPU has.
_MOST_VARYINGS = 17
_USUAL_VALUES = {
    "UV": "vec2(UV.x, 1.0 - UV.y)",
    "UV2": "vec2(UV2.x, 1.0 - UV2.y)",
    "TANGENT": "vec4(TANGENT, sign(dot(cross(NORMAL, TANGENT), BINORMAL)))",
}
_FACTORS = {
    camera.MODEL: "MODEL_MATRIX",
    camera.VIEW: "VIEW_MATRIX",
    camera.PROJECTION: "openGlProjection(PROJECTION_MATRIX)",
}
_OF_CAMERA = {
    **_FACTORS,
    **{name: " * ".join(_FACTORS[f] for f in each) for name, each in camera.PRODUCTS.items()},
    camera.POSITION: "CAMERA_POSITION_WORLD",
}


class Feed(NamedTuple):
    """Where a mesh has an attribute, such as `UV` or `CUSTOM0.xy`."""

    channel: str
    # For the components that a usual channel lacks: where their differences from (0, 0, 0, 1) are.
    rest: str = ""
    # Where all of it is instead, if a host has values that the usual channel cannot hold.
    exact: str = ""


class GodotStages:
    """What targets/godot/program.jinja needs to know of a program."""

    def __init__(self, module: Module, names: Names) -> None:
        self._module, self._names = module, names
        self.varyings = [port for port in module.ports if port.is_varying]
        self.outputs = [port for port in module.ports if port.is_output]
        self._refuse_what_godot_lacks()
        self._feeds = _feeds([port for port in module.ports if port.is_attribute])
        self.position, self.pixel, self.depth = map(self._name, (POSITION, FRAG_COORD, FRAG_DEPTH))
        followed = {u.parameter.follows for u in passed_uniforms(module)} & camera.FOLLOWED
        self.inexact = [port.name for port, feed in self._feeds.items() if feed.exact]
        self.has_margin = uses_derivatives(module)
        self.follows_camera = bool(followed)
        self.needs_projection = any("openGl" in _OF_CAMERA.get(each, "") for each in followed)

    def _refuse_what_godot_lacks(self) -> None:
        for port in self.outputs[1:2]:
            raise port.variable.span.error("a shader in Godot has one output, and this is a second")
        for port in (each for each in self.outputs if each.variable.type.is_integer):
            raise port.variable.span.error("a shader in Godot has no output of integers")
        for port in self.varyings[_MOST_VARYINGS:]:
            raise port.variable.span.error(
                f"Godot has room for {_MOST_VARYINGS} varyings, and this program has "
                f"{len(self.varyings)}, counting each element, column and field"
            )

    def _name(self, value: StageValue) -> str:
        ports = (port for port in self._module.ports if port.builtin is value)
        return next((self._names[port.variable] for port in ports), "")

    def arguments(self, stage: Stage) -> list[str]:
        """The uniforms that the engine may supply, and then the stage's ports."""
        entry = self._module.by_callee[self._module.entries[stage]]
        read = {variable for node in expressions(entry.body) for variable in variables_in(node)}
        uniforms = zip(passed_uniforms(self._module), entry.parameters, strict=False)
        supplied = [
            self._supplied(u) if own in read else self._names[u.variable] for u, own in uniforms
        ]
        return supplied + [
            self.local(port) if port.is_varying and stage is VERTEX else self._argument(port)
            for port in self._module.ports_of(stage)
        ]

    def local(self, varying: Port) -> str:
        """Name what vertex() passes for a varying, which itself cannot be an `inout` argument."""
        return self._names.extra(f"{self._names[varying.variable]}_out")

    def _supplied(self, uniform: Uniform) -> str:
        name, parameter = self._names[uniform.variable], uniform.parameter
        type_, supplied = parameter.type, parameter.supplied
        if parameter.follows == camera.NORMAL:
            inner = f"transpose(inverse({type_}(VIEW_MATRIX * MODEL_MATRIX)))"
            return f"u_follows_camera ? {inner} : {name}"
        if parameter.follows in _OF_CAMERA:
            return f"u_follows_camera ? {_OF_CAMERA[parameter.follows]} : {name}"
        if not (supplied and supplied.formula):
            return name
        if supplied is RESOLUTION:
            size = f"{type_}(VIEWPORT_SIZE{', 1.0' * (type_.rows == 3)})"
            return f"float({name}.x) < 0.0 ? {size} : {name}"
        if type_ is INT:
            return f"{name} < 0 ? {supplied.formula.spell('TIME', 'int')} : {name}"
        return f"{name} < 0.0 ? {supplied.formula.spell('TIME')} : {name}"

    def _argument(self, port: Port) -> str:
        if port.builtin and port.builtin.godot and port.builtin is not FRAG_COORD:
            return port.builtin.godot
        if not port.is_attribute:
            return self._names[port.variable]
        feed = self._feeds[port]
        usually = _attribute(port.variable.type, feed.channel, feed.rest)
        return f"u_reads_custom ? {feed.exact} : {usually}" if feed.exact else usually

    def reflection(self) -> Reflection:
        feeds = {self._names[port.variable]: feed for port, feed in self._feeds.items()}
        attributes = []
        for entry in describe_ports(self._module, self._names)["attributes"]:
            del entry["location"]
            places = zip(
                ("channel", "rest_channel", "exact_channel"), feeds[entry["name"]], strict=True
            )
            attributes.append(entry | {key: place for key, place in places if place})
        ports = self._module.ports_of(VERTEX)
        counters = [port.name for port in ports if port.builtin and not port.builtin.is_output]
        facts = {"front_face": "clockwise", "counters": counters, "has_margin": self.has_margin}
        return {"attributes": attributes} | facts


def _attribute(type_: Type, value: str, rest: str) -> str:
    if value not in CHANNELS:
        return value if type_.scalar == "float" else f"{type_}({value})"
    size, value = CHANNELS[value].size, _USUAL_VALUES.get(value, value)
    if type_.rows <= size:
        return value + f".{'xyzw'[: type_.rows]}" * (type_.rows < size)
    missing = ("0.0", "0.0", "0.0", "1.0")[size : type_.rows]
    channel, _, lanes = rest.partition(".")
    parts = [
        f"{channel}.{lane}" + " + 1.0" * (n == "1.0")
        for lane, n in zip(lanes, missing, strict=False)
    ]
    return f"{type_}({', '.join([value, *parts])})"


def _feeds(attributes: list[Port]) -> dict[Port, Feed]:
    owners: dict[Channel, Port] = {}
    for port in (each for each in attributes if each.usual):
        owners.setdefault(USUAL_CHANNELS[port.usual], port)
    usual = {port: channel for channel, port in owners.items()}
    needs = {p: p.variable.type.rows - (usual[p].size if p in usual else 0) for p in attributes}
    needs = {port: count for port, count in needs.items() if count > 0}
    free = {c: "xyzw"[: c.size] for c in CHANNELS.values() if c.is_exact and c not in owners}
    # Each gets a whole channel if there are enough. Otherwise they are packed, the widest first.
    is_packed = len(needs) > sum(not channel.usual for channel in free)

    def claim(count: int, *, may_be_absent: bool = False) -> str:
        for channel, lanes in free.items():
            # A channel that a mesh lacks has to read as 0, but in OpenGL its w is 1.
            usable = "" if channel.usual else lanes.removesuffix("w")
            if len(usable if may_be_absent else lanes) >= count:
                free[channel] = lanes[count:] * is_packed
                return f"{channel.name}.{lanes[:count]}"
        return ""

    places = {}
    for port in sorted(needs, key=lambda port: -needs[port] * is_packed):
        places[port] = claim(needs[port], may_be_absent=port in usual)
        if not places[port]:
            raise port.variable.span.error(
                f"a mesh in Godot has no room for '{port.name}': besides the usual attributes, "
                "it has CUSTOM0 to CUSTOM3, of four floats each"
            )
    feeds = {port: Feed(place) for port, place in places.items()}
    for port, channel in usual.items():
        exact = "" if channel.is_exact else claim(port.variable.type.rows)
        feeds[port] = Feed(channel.name, places.get(port, ""), exact)
    return feeds
