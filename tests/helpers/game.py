"""A wall of exhibits, each made twice: with our materials, and with an engine's own on plain meshes.

An object has a `mesh`, a `material` (a source's name, or the settings of the engine's own) and
`places`. Each place has a matrix, and may have `values` for parameters and an instance's `color`.
"""

import numpy as np

from tests.helpers.drops import to_srgb

COLUMNS, ROWS, CELL = 5, 3, 48
SIZE = (COLUMNS * CELL, ROWS * CELL)
# The camera's distance from the exhibits, and the wall's behind them. A cell is 2 units wide.
EYE, WALL = 6.0, 0.5
GREY = [0.6] * 3
# The leaf's tint, in linear light.
TINT = 0.6038


# There are few of them, since an engine takes seconds to compile each.
SOURCES = {
    "leaf": """// @double_sided
        // @alpha_test 0.3
        uniform vec3 tint = vec3(0.8); // @instance @color
        uniform float push = 0.0; // @instance
        uniform int share = 1; // @instance
        vec3 displacement(Inputs i) {
            float angle = 5.0 * i.position.x + 2.0 * i.position.y;
            vec3 wave = vec3(0.1 * cos(angle), 0.2, 0.12 * sin(angle));
            return vec3(0.0, push, 0.0) + (1.0 - i.color.a) * wave;
        }
        void material(Inputs i, inout Material m) {
            m.albedo = tint / float(share) * i.color.gbr;
            m.albedo *= i.frontFacing ? vec3(1.0) : vec3(0.5, i.normal.z, 0.5);
            m.alpha = 0.6 * (1.0 - i.uv2.x);
            m.height = -0.5 * i.uv2.y;
        }""",
    "glow": """// @additive
        // @unshaded
        // @double_sided
        void material(Inputs i, inout Material m) {
            m.albedo = vec3(0.3, 0.0, 0.05);
            m.emission = vec3(0.0, 0.1, 0.0);
            m.alpha = 0.5;
        }""",
    "holed": """// @double_sided
        float displacement(Inputs i) { return 0.4 * i.uv.x; }
        void material(Inputs i, inout Material m) {
            if (i.uv.y < 0.5) discard;
            m.albedo = vec3(0.6);
        }""",
    "both": """// @double_sided
        #include "paint.glsl" as under
        #include "paint.glsl" as over
        uniform vec3 over_tint = vec3(0.3, 0.5, 0.9);
        void material(Inputs i, inout Material m) { m = mix(under(i), over(i), i.color.r); }""",
    "lens": """// @unshaded
        // @double_sided
        uniform sampler2D screen; // @screen
        uniform sampler2D depth; // @depth
        uniform float higher = 0.0; // @instance
        uniform bool measures = false; // @instance
        vec4 look(sampler2D image, Inputs i) { return texture(image, i.screenUv + vec2(0.0, higher)); }
        void material(Inputs i, inout Material m) {
            float away = look(depth, i).r;
            m.albedo = measures ? vec3(away - 5.7, away / 40.0, i.depth / 8.0) : look(screen, i).rgb;
        }""",
}


PAINT = """uniform vec3 tint = vec3(0.8); // @instance @color
    void material(Inputs i, inout Material m) { m.albedo = tint * i.uv2.x; }"""


def write_sources(folder):
    (folder / "paint.glsl").write_text(PAINT)
    for name, text in SOURCES.items():
        (folder / f"{name}.glsl").write_text(text)
    return [folder / f"{name}.glsl" for name in SOURCES]


def sheet(shape=None, divisions=1, **attributes):
    """A square of side 1 that faces along z, or else `shape` of it. Attributes follow from x and y."""
    y, x = np.mgrid[-0.5 : 0.5 : 1j * (divisions + 1), -0.5 : 0.5 : 1j * (divisions + 1)]
    x, y = x.ravel(), y.ravel()

    def at(function, x, y):
        return np.stack(np.broadcast_arrays(*function(x, y), x)[:-1], axis=-1)

    shape = shape or (lambda x, y: (x, y, 0))
    along, across = (at(shape, x + a, y + b) - at(shape, x - a, y - b) for a, b in 1e-4 * np.eye(2))
    normal = np.cross(along, across)
    arrays = {"position": at(shape, x, y), "normal": normal, "uv": np.stack([x, y], -1) + 0.5}
    arrays |= {name: at(function, x, y) for name, function in attributes.items()}
    arrays["normal"] = arrays["normal"] / np.linalg.norm(arrays["normal"], axis=-1, keepdims=True)
    row = divisions + 1
    corners = [a * row + b for a in range(divisions) for b in range(divisions)]
    index = [corner + step for corner in corners for step in (0, 1, row + 1, 0, row + 1, row)]
    return {name: array.tolist() for name, array in arrays.items()} | {"index": index}


def turned_over(mesh):
    """Godot's own materials get the shadows of a back wrong, so they are seen from the front."""
    return mesh | {"index": mesh["index"][::-1], "normal": (-np.array(mesh["normal"])).tolist()}


def place(x=0.0, y=0.0, z=0.0, scale=1.0, roll=0.0, turn=0.0, **further):
    (c, s), (a, b) = (np.cos(roll), np.sin(roll)), (np.cos(turn), np.sin(turn))
    matrix = np.eye(4)
    matrix[:3, :3] = np.array([[a, 0, b], [0, 1, 0], [-b, 0, a]]) @ [
        [c, -s, 0],
        [s, c, 0],
        [0, 0, 1],
    ]
    matrix[:3, :3] *= scale
    matrix[:3, 3] = x, y, z
    return {"matrix": matrix, **further}


def thing(material, *places, mesh=None, instanced=False):
    places = places or [place()]
    return {"mesh": mesh or sheet(), "material": material, "places": places, "instanced": instanced}


def own(color=GREY, *, shadow=True, **settings):
    return {"color": list(color), "shadow": shadow, **settings}


def unlit(*color, **settings):
    return own(color, shadow=False, unshaded=True, **settings)


def linear(*srgb):
    return ((np.array(srgb) + 0.055) / 1.055) ** 2.4


SPOTS = [{"x": x, "scale": 0.4, "roll": x * np.pi} for x in (-0.5, 0.0, 0.5)]


def varied(*, instanced):
    """The last keeps the defaults. A MultiMesh has no room for `share`."""
    values = [{"tint": [0.9, 0.4, 0.3], "push": 0.5}, {"tint": [0.3, 0.8, 0.5], "push": -0.25}, {}]
    values[1] |= {} if instanced else {"share": 2}
    places = [place(**spot, values=each) for spot, each in zip(SPOTS, values, strict=True)]
    colors = linear(0.9, 0.4, 0.3), linear(0.3, 0.8, 0.5) / values[1].get("share", 1), [TINT] * 3
    wanted = zip(SPOTS, colors, (0.5, -0.25, 0), strict=True)
    # Two meshes that are alike, and still have values of their own.
    return [thing("leaf", each, places[2], instanced=instanced) for each in places[:2]], [
        thing(own(color), place(**spot, y=y)) for spot, color, y in wanted
    ]


def painted():
    """With colours, without any, and with those of an instance, which multiply the mesh's."""
    mesh = sheet(color=lambda x, y: (0.8, 0.2, 0.4, 1))
    left, middle, right = SPOTS
    ours = [
        thing("leaf", place(**left), mesh=mesh),
        thing("leaf", place(**middle)),
        thing("leaf", place(**right, color=[0.5, 1, 0.25, 1]), mesh=mesh, instanced=True),
    ]
    wanted = zip(SPOTS, [(0.2, 0.4, 0.8), (1, 1, 1), (0.2, 0.1, 0.4)], strict=True)
    return ours, [thing(own(TINT * np.array(color)), place(**spot)) for spot, color in wanted]


def sided(*color, **where):
    """Its second UV, which lies across the first, cuts off the top half and tilts the normal."""
    mesh = sheet(uv2=lambda x, y: (0.5 + y, 0.5 - x))
    half = sheet(lambda x, y: (x, 0.5 * y - 0.25, 0), normal=lambda x, y: (-0.5, 0, 1))
    return [thing("leaf", place(**where), mesh=mesh)], [
        thing(
            own(TINT * np.array(color)), place(**where), mesh=turned_over(half) if where else half
        )
    ]


def blended():
    """Seen from behind, and mixed by the vertices' red."""
    mesh = sheet(color=lambda x, y: (0.6, 0, 0, 1), uv2=lambda x, y: (0.5, 0))
    where = place(turn=np.pi, values={"under_tint": [0.9, 0.4, 0.3]})
    color = 0.2 * linear(0.9, 0.4, 0.3) + 0.3 * linear(0.3, 0.5, 0.9)
    return [thing("both", where, mesh=mesh)], [thing(own(color))]


def waves(*, instanced, width=1.2):
    where = place(scale=np.array([width, 0.9, 1.1]), roll=0.5, turn=0.3)

    def moved(x, y):
        angle, weight = 5 * x + 2 * y, 0.5 + y
        at = where["matrix"][:3, :2] @ [x, y]
        return at + weight * np.array([0.1 * np.cos(angle), 0.2 + 0 * x, 0.12 * np.sin(angle)])

    mesh = sheet(divisions=32, color=lambda x, y: (1, 1, 1, 0.5 - y))
    wanted = sheet(moved, 32) if width > 0 else turned_over(sheet(moved, 32))
    return [thing("leaf", where, mesh=mesh, instanced=instanced)], [
        thing(own([TINT] * 3), mesh=wanted)
    ]


def holed(*, instanced):
    where = place(scale=0.5, turn=0.5)
    mesh = sheet(lambda x, y: (2 * x, 2 * y, 0))
    wanted = sheet(lambda x, y: (2 * x, y + 0.5, 0.4 * x + 0.2))
    return [thing("holed", where, mesh=mesh, instanced=instanced)], [
        thing(own(), where, mesh=wanted)
    ]


def behind(*colors, measures):
    """A pane that reads the screen half a unit higher, where there are two cards."""
    left = thing(unlit(0.1, 0.5, 0.3), place(-0.25, 0.5, -0.25, 0.5))
    right = thing(unlit(0.7, 0.2, 0.1), place(0.25, 0.5, 0.125, 0.5))
    # What is transparent is not on the screen.
    veil = thing(unlit(*GREY, additive=True), place(0, 0.5, 0.2, 0.25))
    values = {"higher": 0.25 / ROWS, "measures": measures}
    pane = thing("lens", place(z=0.25, scale=np.array([1, 0.5, 1]), values=values))
    halves = [
        thing(unlit(*color), place(x, 0, 0.25, 0.5))
        for x, color in zip((-0.25, 0.25), colors, strict=True)
    ]
    return [left, right, veil, pane], [left, right, veil, *halves]


def measured(away, own_depth):
    return min(away - 5.7, 1), away / 40, own_depth / 8


EXHIBITS = {
    "a value for each mesh": varied(instanced=False),
    "a value for each instance": varied(instanced=True),
    "vertex colours": painted(),
    "a cut-out's front": sided(1, 1, 1),
    "a cut-out's back": sided(0.5, 1, 0.5, turn=np.pi),
    "additive and unshaded": ([thing("glow")], [thing(unlit(0.3, 0.1, 0.05, additive=True))]),
    "waves": waves(instanced=False),
    "waves on an instance": waves(instanced=True),
    "waves in a mirror": waves(instanced=False, width=-1.2),
    "two materials in one": blended(),
    "discard": holed(instanced=False),
    "a lift on a scaled instance": holed(instanced=True),
    "the screen's colour": behind((0.1, 0.5, 0.3), (0.7, 0.2, 0.1), measures=False),
    "the screen's depth": behind(measured(6.25, 5.75), measured(5.875, 5.75), measures=True),
}
WITH_SHADOWS = (
    "a value for each instance",
    "a cut-out's back",
    "discard",
    "waves",
    "two materials in one",
)


def listed(things, x=0.0, y=0.0):
    """As JSON, with each matrix as its columns."""
    shift = place(x, y)["matrix"]
    return [
        each
        | {"places": [p | {"matrix": (shift @ p["matrix"]).T.tolist()} for p in each["places"]]}
        for each in things
    ]


def scenes():
    """By name: the objects, and whether the camera has perspective."""
    wall = listed(
        [
            thing(
                own([0.35] * 3, shadow=False),
                place(z=-WALL, scale=np.array([COLUMNS, ROWS, 1]) * 2),
            )
        ]
    )
    made = [list(wall), list(wall)]
    for n, pair in enumerate(EXHIBITS.values()):
        centre = 2 * (n % COLUMNS) + 1 - COLUMNS, ROWS - 1 - 2 * (n // COLUMNS)
        for objects, things in zip(made, pair, strict=True):
            objects += listed(things, *centre)
    cards = [
        thing(own((0.02, 0.3, 0.9)), place(-2, 1, scale=2, turn=0.5)),
        thing(own(), place(2, 1, scale=2)),
    ]
    view = wall + listed(cards)
    halves = (place(x, z=EYE - 1, scale=2, values={"measures": x > 0}) for x in (-1, 1))
    film = listed([thing("lens", *halves)])
    return {
        "ours": {"objects": made[0], "perspective": False},
        "theirs": {"objects": made[1], "perspective": False},
        "view": {"objects": view, "perspective": True},
        "filmed": {"objects": view + film, "perspective": True},
    }


def cell(pixels, exhibit):
    row, column = divmod(list(EXHIBITS).index(exhibit), COLUMNS)
    return pixels[row * CELL : (row + 1) * CELL, column * CELL : (column + 1) * CELL, :3]


def faults(drawn):
    """The exhibits that differ in more pixels than their edges have, with that number."""
    errors = {
        name: np.abs(cell(drawn["ours"], name) - cell(drawn["theirs"], name)).max(axis=-1) * 255
        for name in EXHIBITS
    }
    counts = {name: int((error > 3).sum()) for name, error in errors.items()}
    return {name: count for name, count in counts.items() if count > 12}


def shadow_areas(pixels):
    wall = pixels[-1, -1, :3]
    cells = (cell(pixels, name) for name in WITH_SHADOWS)
    return [int(((np.ptp(c, axis=-1) < 0.01) & (c[..., 0] < wall[0] - 0.15)).sum()) for c in cells]


def film_errors(drawn, *, at_edges=True):
    """In 255ths: of the colours, and of the distances to a card, the wall and the far plane at 20.

    The camera sees 90 degrees from top to bottom, so a unit at the exhibits is 12 pixels.
    """
    middle, half = SIZE[0] // 2, SIZE[1] // 2
    colors = np.abs(drawn["filmed"] - drawn["view"])[:, :middle, :3]
    if not at_edges:
        slopes = np.abs(np.gradient(drawn["view"][:, :middle, :3], axis=(0, 1)))
        colors = colors[slopes.max(axis=(0, 3)) < 0.02]
    seen = drawn["filmed"][[half - 12, half + 24, 2], middle + 24]
    wanted = [(*measured(away, 1), 1) for away in (EYE, EYE + WALL, 20)]
    return 255 * np.percentile(colors, 99), 255 * np.abs(seen - to_srgb(np.array(wanted))).max()
