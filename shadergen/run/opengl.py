"""Run GLSL with moderngl. This module lives in a worker process, and draws pictures itself."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from shadergen.run.draws import Draw, Scenes, side_read
from shadergen.run.opengl_context import (
    current_context,
    idle_framebuffer,
    last_program,
    new_program,
    owned,
)
from shadergen.run.opengl_context import driver as driver
from shadergen.run.opengl_context import has_compute as has_compute
from shadergen.run.opengl_context import has_es as has_es
from shadergen.run.opengl_inputs import Inputs
from shadergen.run.opengl_kernels import run_kernel
from shadergen.run.opengl_programs import ProgramScene, render_in_strips
from shadergen.support.errors import RunError
from shadergen.support.stages import stage_of

_DTYPES = {"rgba8": "f1", "rgba16f": "f2", "rgba32f": "f4"}


class _Pass:
    """A render pass or the final picture: its shader, its inputs and its output textures."""

    def __init__(self, draw: Draw, program: Any, outputs: int, cleanup: ExitStack) -> None:
        context, reflection = current_context(), draw.reflection
        self._draw, self._program = draw, program
        self.inputs = Inputs(draw, program, cleanup)
        is_compute = stage_of(reflection).is_dispatched
        create = context.texture3d if len(draw.extent) == 3 else context.texture
        dtype = _DTYPES[reflection["format"]] if is_compute or outputs > 1 else "f4"
        self.outputs = [owned(create(draw.extent, 4, dtype=dtype), cleanup) for _ in range(outputs)]
        is_drawn = not is_compute or outputs > 1
        self._targets = [
            owned(context.framebuffer([each]), cleanup) for each in self.outputs if is_drawn
        ]
        for target in self._targets:
            target.clear()
        self._triangle = None if is_compute else owned(context.vertex_array(program, []), cleanup)
        self._clears = "discard" in str(draw.code)

    def run(self, frame: int, passes: Mapping[str, "_Pass"]) -> Any:
        """Draw one frame, and return the texture that holds it."""
        side = frame % len(self.outputs)
        if len(self.outputs) > 1:
            self.inputs.write(self._draw.clocked(frame))
        self.inputs.bind(lambda entry: passes[entry["pass"]].outputs[side_read(entry, frame)])
        if self._triangle is None:
            binding = self._draw.reflection["output"]["binding"]
            self.outputs[side].bind_to_image(binding, read=False, write=True)
            self._program.run(*self._draw.workgroups)
            current_context().memory_barrier()
        else:
            self._targets[side].use()
            if self._clears:
                self._targets[side].clear()
            render_in_strips(self._draw, self._targets[side], self._triangle, 3)
        return self.outputs[side]


class _Scene:
    """A picture and its render passes, with their state after the frames drawn so far."""

    def __init__(self, draw: Draw, cleanup: ExitStack) -> None:
        def texts(each: Draw) -> tuple[str, str | None]:
            return str(each.code), each.reflection.get("vertex_shader")

        program = last_program(*texts(draw), frozenset(draw.uniforms))
        self._picture, self._frames = _Pass(draw, program, 1, cleanup), 0
        self._passes = {
            each.reflection["name"]: _Pass(each, new_program(*texts(each)), 2, cleanup)
            for each in draw.passes
        }
        cleanup.callback(idle_framebuffer().use)
        self._mipmapped = set(filter(draw.is_mipmapped, self._passes))
        for texture in (t for name in self._mipmapped for t in self._passes[name].outputs):
            texture.build_mipmaps()

    def show(self, draw: Draw) -> bytes:
        for frame in draw.frames_due(self._frames):
            for name, each in self._passes.items():
                drawn = each.run(frame, self._passes)
                if name in self._mipmapped:
                    drawn.build_mipmaps()
        self._frames = draw.frames
        self._picture.inputs.write(draw.changes)
        return bytes(self._picture.run(draw.frames - 1, self._passes).read())


_pictures, _programs = Scenes(_Scene), Scenes(ProgramScene)


def warm_up() -> None:
    current_context()


def run(draw: Draw) -> None:
    try:
        if draw.dispatch:
            run_kernel(draw, draw.dispatch)
        else:
            with _programs.of(draw) if draw.geometry else _pictures.of(draw) as scene:
                draw.save(scene.show(draw))
    finally:  # so that the next draw is not blamed
        fault = current_context().error
    if fault != "GL_NO_ERROR":
        raise RunError(f"OpenGL reported {fault}")
