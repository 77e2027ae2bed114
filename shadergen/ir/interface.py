"""What a source asks of its surroundings, and what it gives back.

Each dialect in `front/dialects/` turns its own conventions into these records. Later layers ask
them, and never which dialect made them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from shadergen.ir.parameters import Parameter
from shadergen.ir.tree import Callee, Memory, Port, Variable
from shadergen.ir.types import BOOL, FLOAT, UINT, VEC2, VEC3, VEC4, Type, Value
from shadergen.support.contents import Content
from shadergen.support.formats import MAPS, UNBOUNDED_MAPS
from shadergen.support.sizes import Size
from shadergen.support.stages import Stage

# The inputs that only a material has. An engine hands over those that the source reads.
MESH_INPUTS: dict[str, Type] = {
    "color": VEC4,
    "uv2": VEC2,
    "frontFacing": BOOL,
    "screenUv": VEC2,
    "depth": FLOAT,
}
# Those of them that a vertex lacks.
PIXEL_INPUTS = ("frontFacing", "screenUv", "depth")
# The inputs that an entry point can ask for by name, and their types.
INPUTS: dict[str, Type] = {
    "uv": VEC2,
    "position": VEC3,
    "normal": VEC3,
    "view": VEC3,
    "time": FLOAT,
    "fragCoord": VEC2,
    "resolution": VEC2,
    "seconds": UINT,
    "subsecond": FLOAT,
    "worldPosition": VEC3,
    "sun": VEC3,
    "sunLight": VEC3,
    "isAmbient": BOOL,
    "lift": FLOAT,
    "baseNormal": VEC3,
    **MESH_INPUTS,
}
# Those that a shader and its host provide only if the source reads them.
SCENE_INPUTS = ("worldPosition", "sun", "sunLight", "isAmbient", "lift", "baseNormal")
# Inputs that only varyings ask for: a white vertex colour, and gl_FragCoord's four components.
VERTEX_COLOR, WINDOW_POSITION = "vertexColor", "windowPosition"
# And the position from the centre, in heights of the picture, as in GLSL Sandbox.
CENTRED_POSITION = "centredPosition"
# A field's argument: the texel divided by the size.
PLACE = "place"
# What a cube's pass is given: the cube's centre, and the unit vector from there to the texel.
RAY_ORIGIN, RAY_DIRECTION = "rayOrigin", "rayDirection"
# The columns and rows in which that pass lays out its faces: +x, -x, +y and then -y, +z, -z.
CUBE_TILES = (3, 2)


class Argument(NamedTuple):
    """One argument of an entry point: inputs, or else the variable that takes the result."""

    # One input, or one for each field of a struct.
    inputs: tuple[str, ...] = ()
    # What the result is before the call.
    initial: Value = ()


@dataclass(frozen=True)
class Entry:
    """One stage of a source: its entry point, with that function's inputs and output."""

    stage: Stage
    callee: Callee
    arguments: tuple[Argument, ...] = ()
    # The input that each `in` variable gets.
    varyings: Mapping[Variable, str] = field(default_factory=dict)
    # A global that holds the result afterwards, in place of an argument or the returned value.
    result: Variable | None = None


@dataclass(frozen=True)
class Surface:
    """What a source says of a surface that its host lights."""

    # Whether it has a vertex stage, which moves the vertices.
    displacement: bool
    # The fields of the Material that it may change.
    sets: frozenset[str] = frozenset()
    # Whether the normal may have to follow from the height.
    has_relief: bool = False
    # The fields of Inputs that it reads, and that the height may therefore follow.
    height_reads: frozenset[str] = frozenset()
    # What to make of it: one of `formats.VIEWS`; in an engine, "pixels" or "vertices" alone.
    view: str = "swatch"
    # For a map: "srgb", "offset" or "directx", as they apply, and "upright" for the top row first.
    encoding: frozenset[str] = frozenset()
    # Whether the displacement is a vector in the world, and not a distance along the normal.
    moves_freely: bool = False
    # Which of MESH_INPUTS it needs, in that table's order.
    inputs: tuple[str, ...] = ()
    # How it is drawn, as the directives of these names say.
    double_sided: bool = False
    additive: bool = False
    unshaded: bool = False
    alpha_test: float | None = None
    # Whether it has a sampler with `@screen` or `@depth`, and whether it uses `discard`.
    reads_screen: bool = False
    discards: bool = False

    @property
    def is_map(self) -> bool:
        return self.view in MAPS

    @property
    def is_unbounded(self) -> bool:
        return self.view in UNBOUNDED_MAPS

    @property
    def is_transparent(self) -> bool:
        return self.additive or ("alpha" in self.sets and self.alpha_test is None)

    @property
    def casts_shadow(self) -> bool:
        return not (self.additive or self.reads_screen)


class Sphere(NamedTuple):
    """How to show a source in every direction: as a panorama, or else as a cube's six faces."""

    is_panorama: bool
    # What a sky takes for the size of its picture. A field has none.
    resolution: Size | None
    is_srgb: bool


@dataclass(frozen=True)
class Output:
    format: str
    content: Content
    # Whether colours, parameters included, are computed in linear light and displayed as sRGB.
    is_linear: bool = False
    # Whether alpha says how much of the background is covered.
    blends: bool = False
    # Whether alpha is 1, whatever the source writes.
    is_opaque: bool = False
    # Whether the format is only a default, which gives way to one that holds the values.
    may_widen: bool = False
    # Whether it is a picture for other passes to read: as computed, and with its bottom row first.
    is_state: bool = False
    # Whether its values are numbers to read back as computed, and not colours to display.
    is_raw: bool = False
    # Whether it is a pass that draws a cube. Its size is then its own, and that of one face.
    is_cube: bool = False


@dataclass(frozen=True)
class Interface:
    # The dialect's name, to show to users. No code decides anything by it.
    kind: str
    # The size to draw at, unless another is asked for.
    size: Size
    # A library has neither.
    stages: tuple[Entry, ...] = ()
    output: Output | None = None
    # The resources: uniforms and textures, by the name that `--set` takes.
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    # Whether the host has to supply the exact clock.
    has_exact_clock: bool = False
    scene_inputs: tuple[str, ...] = ()
    surface: Surface | None = None
    sphere: Sphere | None = None
    # What a picture is stored as, if it is a pass.
    pass_format: str = "rgba32f"
    # The group and first binding that a library has asked for.
    binding: tuple[int, int] | None = None
    # What takes an array, by the name that `--set` takes: attributes, buffers and images.
    arrays: Mapping[str, Port | Memory] = field(default_factory=dict)
    workgroup_size: tuple[int, ...] = ()

    def entry(self, stage: Stage) -> Entry | None:
        return next((entry for entry in self.stages if entry.stage is stage), None)
