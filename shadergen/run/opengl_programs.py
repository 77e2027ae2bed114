"""Draw a program's triangles in OpenGL."""

from contextlib import ExitStack
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw
from shadergen.run.opengl_context import current_context, gl, idle_framebuffer, last_program, owned
from shadergen.run.opengl_inputs import Inputs

_COLOR = 0x1800
# For each scalar: its letter in moderngl's formats, and in the names of OpenGL's functions.
_LETTERS = {"float": ("f", "f"), "int": ("i", "i"), "uint": ("u", "ui")}


def render_in_strips(draw: Draw, target: Any, triangles: Any, count: int, copies: int = 1) -> None:
    for number, strip in enumerate(draw.strips):
        if number:
            current_context().finish()
        target.scissor = strip
        triangles.render(vertices=count, instances=copies)
    target.scissor = None


class ProgramScene:
    def __init__(self, draw: Draw, cleanup: ExitStack) -> None:
        context = current_context()
        program = last_program(str(draw.code), str(draw.vertex_code), frozenset(draw.uniforms))
        self._inputs = Inputs(draw, program, cleanup)
        self._triangles = _vertex_array(draw, program, cleanup)
        outputs = {e["location"]: NAMED[e["type"]].scalar for e in draw.reflection["outputs"]}
        # moderngl needs an attachment at every location up to the last.
        self._scalars = [outputs.get(location, "float") for location in range(max(outputs) + 1)]
        colors = [
            owned(context.texture(draw.extent, 4, dtype=f"{_LETTERS[scalar][0]}4"), cleanup)
            for scalar in self._scalars
        ]
        self._outputs = [colors[location] for location in outputs]
        depth = owned(context.depth_renderbuffer(draw.extent), cleanup)
        self._target = owned(context.framebuffer(colors, depth), cleanup)
        cleanup.callback(idle_framebuffer().use)

    def show(self, draw: Draw) -> bytes:
        assert draw.geometry
        context, count = current_context(), draw.geometry.indices.length // 4
        self._inputs.write(draw.changes)
        self._inputs.bind()
        self._target.use()
        self._target.clear()
        for location, scalar in enumerate(self._scalars):  # that leaves integers undefined
            gl(f"glClearBuffer{_LETTERS[scalar][1]}v", _COLOR, location, bytes(16))
        context.enable(context.DEPTH_TEST)
        context.depth_func = "<="
        render_in_strips(draw, self._target, self._triangles, count, draw.geometry.instances)
        context.disable(context.DEPTH_TEST)
        return b"".join(each.read() for each in self._outputs)


def _vertex_array(draw: Draw, program: Any, cleanup: ExitStack) -> Any:
    assert draw.geometry
    context = current_context()
    indices = owned(context.buffer(draw.geometry.indices.mapped()), cleanup)
    triangles = owned(context.vertex_array(program, [], indices, 4), cleanup)
    for entry in draw.reflection["attributes"]:
        words, is_per_instance = draw.geometry.attributes[entry["name"]]
        buffer, type_ = owned(context.buffer(words.mapped()), cleanup), NAMED[entry["type"]]
        for column in range(type_.columns):
            triangles.bind(
                entry["location"] + column,
                "i" if type_.is_integer else "f",
                buffer,
                f"{type_.rows}{_LETTERS[type_.scalar][0]}",
                offset=4 * type_.rows * column,
                stride=4 * type_.size,
                divisor=int(is_per_instance),
            )
    return triangles
