"""Generate vertex and fragment pairs, and kernels, around the code of programs.py.

Attributes, varyings, uniform blocks, buffers and shared memory have random types and layouts, and
the generated code reads and writes them as it does its own variables.
"""

import re
from dataclasses import dataclass

import numpy as np

from tests.helpers.expressions import MATRICES, VECTORS
from tests.helpers.programs import SHOWN, Generator
from tests.helpers.stage_trials import StageTrial

HEADER = "precision highp float; precision highp int; uniform float one;"
NUMBERS = [name for name, (scalar, _) in VECTORS.items() if scalar != "bool"]
# The reference driver ignores a swizzle of a block's member if an index follows.
SWIZZLE_INDEX = re.compile(r"\.[xyzwrgbastpq]{2,4}\)*\[")
# Sixteen triangles, each over one pixel's centre.
CORNERS = [(x + dx, y + dy) for y in range(4) for x in range(4) for dx, dy in ((0.1, 0.2), (1.2, 0.3), (0.2, 1.1))]  # fmt: skip


@dataclass
class WholeTrial(StageTrial):
    """Its floats are small whole numbers, as the generated code expects."""

    def numbers(self, variable, shape):
        numbers = super().numbers(variable, shape)
        return np.round(7 * numbers) + 0.0 if variable.scalar == "float" else numbers


class StageGenerator(Generator):
    def __init__(self, random, structs=()):
        super().__init__(random)
        self.spare_names = [name for name in self.spare_names if name != "buffer"]
        self.structs |= structs
        self.inputs = []

    def access(self):
        access = super().access()
        access.readable += self.inputs
        return access

    def place(self, text, type_, access):
        while SWIZZLE_INDEX.search((found := super().place(text, type_, access))[0]):
            pass
        return found

    def selection(self, type_, access, depth):
        found = super().selection(type_, access, depth)
        return None if SWIZZLE_INDEX.search(found) else found

    def named(self, stem, types):
        return [(f"{stem}{n}", type_) for n, type_ in enumerate(types)]

    def any_members(self, stem):
        return self.named(stem, [self.any_type() for _ in range(self.random.randint(1, 3))])

    def struct(self, name, fields):
        self.structs[name] = fields
        return f"struct {name} {{ {declared(fields)} }};"

    def layout(self, *packings):
        return f"layout({self.pick(packings)}, {self.pick(('row_major', 'column_major'))})"

    def uniform_block(self):
        self.inputs += (members := self.any_members("given"))
        return f"{self.layout('std140')} uniform Given {{ {declared(members)} }};"

    def stage(self, version, declarations, pixel, before, after):
        """`after` makes the last statements, once the others are known."""
        lines = [f"#version {version} es", HEADER, *declarations, *self.definitions()]
        lines += ["void main() {", before, *self.work(pixel, (2, 1))]
        lines += [*(self.absorb(*each) for each in self.inputs), *after(), "}\n"]
        return "\n".join(lines).replace("iResolution.z", "one")


def declared(variables, qualifier=""):
    return " ".join(f"{qualifier} {type_} {name};" for name, type_ in variables)


def program_trial(random, path):
    vertex = StageGenerator(random)
    plain = [*NUMBERS, *(name for name, (columns, _) in MATRICES.items() if columns == 2)]
    common = [vertex.struct("Passed", vertex.named("field", random.choices(plain, k=2)))]
    common.append(vertex.uniform_block())
    fragment = StageGenerator(random, vertex.structs)
    kinds = ["Passed", f"{random.choice(plain)}[2]", *random.choices([*NUMBERS, *MATRICES], k=3)]
    varyings = vertex.named("passed", random.sample(kinds, 3))
    attributes = vertex.named("fed", random.choices(plain, k=2))
    fragment.inputs = [*vertex.inputs, *varyings]
    vertex.inputs += attributes
    vertex.globals += varyings
    varyings = [*varyings, ("handed", "uint")]
    path.with_suffix(".vert").write_text(
        vertex.stage(
            300,
            [
                *common,
                "in vec2 corner;",
                declared(attributes, "in"),
                declared(varyings, "flat out"),
            ],
            "ivec2(gl_VertexID % 7, gl_VertexID / 7) - 3",
            " ".join(f"{name} = {vertex.literal(type_)};" for name, type_ in varyings),
            lambda: ["handed = digest; gl_Position = vec4(corner / 2.0 - 1.0, 0.0, 1.0);"],
        )
    )
    path.with_suffix(".frag").write_text(
        fragment.stage(
            300,
            [*common, declared(varyings[::-1], "flat in"), "out vec4 shown;"],
            "ivec2(gl_FragCoord.xy) - 2",
            "digest = handed;",
            lambda: [f"shown = {SHOWN};"],
        )
    )
    given = {"one": 1, "corner": np.array(CORNERS, "f4")}
    return WholeTrial(path.with_suffix(".vert"), given, (4, 4), len(CORNERS), tolerance=0.4 / 255)


def kernel_trial(random, path):
    """Each invocation has its own item and tile, until it reads a neighbour's after the barrier."""
    kernel = StageGenerator(random)
    lines = ["layout(local_size_x = 4, local_size_y = 2) in;"]
    lines += [kernel.struct("Inner", kernel.any_members("inner")), kernel.uniform_block()]
    table, tile = kernel.any_members("table"), kernel.any_type(arrays=False)
    lines.append(kernel.struct("Item", fields := kernel.any_members("field")))
    lines += [
        f"{kernel.layout('std430', 'std140')} readonly buffer Table {{ {declared(table)} }};",
        f"{kernel.layout('std430', 'std140')} buffer Items {{ uint digests[16]; Item items[]; }};",
        f"shared {tile} tiles[8];",
        "#define SLOT gl_LocalInvocationIndex + 8u * gl_WorkGroupID.x",
    ]
    kernel.inputs += table
    kernel.globals += [(f"items[SLOT].{name}", type_) for name, type_ in fields]
    kernel.globals.append(own := ("tiles[gl_LocalInvocationIndex]", tile))

    def exchange():
        yield "items[SLOT + 16u] = items[SLOT]; memoryBarrierShared(); barrier();"
        yield kernel.absorb("tiles[gl_LocalInvocationIndex ^ 5u]", tile)
        yield "atomicAdd(digests[SLOT ^ 1u], digest + uint(items.length()));"

    start = f"{own[0]} = {kernel.literal(tile)};"
    path.with_suffix(".comp").write_text(
        kernel.stage(310, lines, "ivec2(gl_GlobalInvocationID.xy) - 3", start, exchange)
    )
    return WholeTrial(path.with_suffix(".comp"), {"one": 1}, groups=(2, 1, 1), length=33)
