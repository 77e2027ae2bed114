"""Validate and run WGSL and SPIR-V with wgpu. This module lives in a worker process.

It draws pictures itself.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import pairwise
from typing import Any

from shadergen.run.draws import Draw, Scenes, side_read
from shadergen.run.webgpu_device import (
    Binding,
    current_device,
    pipeline_and_group,
    reported,
    shader_module,
)
from shadergen.run.webgpu_device import driver as driver
from shadergen.run.webgpu_inputs import Inputs, read_texels
from shadergen.run.webgpu_kernels import encode_dispatch, run_kernel
from shadergen.run.webgpu_programs import ProgramScene
from shadergen.run.wgpu_header import load_backend
from shadergen.support.formats import FORMATS
from shadergen.support.paths import TARGETS
from shadergen.support.sizes import Size
from shadergen.support.stages import FRAGMENT, stage_of

_FRAMES_IN_FLIGHT = 64


def warm_up() -> None:
    with suppress(ImportError):  # `current_device` reports it
        load_backend()
    current_device()


def validate(code: str) -> None:
    with reported():
        shader_module(code)


class _Pass:
    """A render pass or the final picture: its shader, its inputs and its output textures."""

    def __init__(self, draw: Draw, outputs: int, *, has_mipmaps: bool = False) -> None:
        self._draw, self._is_compute = draw, stage_of(draw.reflection).is_dispatched
        is_stated = self._is_compute or outputs > 1
        self.format = FORMATS[draw.reflection["format"] if is_stated else "rgba32f"]
        width, height, depth = (*draw.extent, 1)[:3]
        uses = ["COPY_SRC", "TEXTURE_BINDING", *["STORAGE_BINDING"] * self._is_compute]
        uses += ["RENDER_ATTACHMENT"] * (has_mipmaps or not self._is_compute)
        self.outputs = [
            current_device().create_texture(
                size=(width, height + draw.margin, depth),
                dimension=f"{len(draw.extent)}d",
                format=self.format.wgsl,
                mip_level_count=max(width, height).bit_length() if has_mipmaps else 1,
                usage="|".join(uses),
            )
            for _ in range(outputs)
        ]
        self._views = [each.create_view(mip_level_count=1) for each in self.outputs]
        self._shrinking = [list(_shrinking(each)) for each in self.outputs]
        self.inputs = Inputs(draw)
        covers_all = isinstance(draw.code, str) and "discard" not in draw.code
        self._load = "load" if covers_all else "clear"
        self._groups: dict[int, Any] = {}

    def bind(self, passes: Mapping[str, "_Pass"]) -> None:
        """Make the pipeline, and a bind group each for even and odd frames."""
        for frame in (0, 1):
            self._pipeline, self._groups[frame] = pipeline_and_group(
                self._draw.code,
                self._draw.reflection["entry_points"],
                list(self._bindings(frame, passes)),
                targets=[{"format": self.format.wgsl}],
            )

    def _bindings(self, frame: int, passes: Mapping[str, "_Pass"]) -> Iterator[Binding]:
        yield from self.inputs.bindings(
            lambda entry: passes[entry["pass"]].outputs[side_read(entry, frame)].create_view()
        )
        if self._is_compute:
            storage = {"access": "write-only", "format": self.format.wgsl}
            storage["view_dimension"] = f"{len(self._draw.extent)}d"
            view = self._views[frame % len(self._views)]
            yield self._draw.reflection["output"]["binding"], {"storage_texture": storage}, view

    def run(self, encoder: Any, frame: int) -> Any:
        """Encode one frame. Returns a new encoder if it had to submit the draw in strips."""
        side = frame % len(self.outputs)
        if len(self.outputs) > 1:
            self.inputs.write(self._draw.clocked(frame))
        if self._is_compute:
            encode_dispatch(encoder, self._pipeline, self._groups[frame % 2], self._draw.workgroups)
        else:
            drawing = self._pipeline, self._groups[frame % 2], self._views[side]
            for number, strip in enumerate(self._draw.strips):
                if number:
                    current_device().queue.submit([encoder.finish()])
                    encoder = current_device().create_command_encoder()
                _fill(encoder, *drawing, load="load" if number else self._load, strip=strip)
        for level in self._shrinking[side]:
            _fill(encoder, *level)
        return encoder


def _fill(
    encoder: Any, pipeline: Any, group: Any, view: Any, load: str = "load", strip: Size = ()
) -> None:
    attachment = {"view": view, "load_op": load, "store_op": "store", "clear_value": (0, 0, 0, 0)}
    commands = encoder.begin_render_pass(color_attachments=[attachment])
    commands.set_pipeline(pipeline)
    commands.set_bind_group(0, group)
    if strip:
        commands.set_scissor_rect(*strip)
    commands.draw(3)
    commands.end()


def _shrinking(texture: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Yield the pipeline, bind group and view that draw each mipmap level from the one above."""
    views = [
        texture.create_view(base_mip_level=n, mip_level_count=1)
        for n in range(texture.mip_level_count)
    ]
    for larger, smaller in pairwise(views):
        code = (TARGETS / "wgsl/shrink.wgsl").read_text(encoding="utf-8")
        read: Binding = 0, {"texture": {}}, larger
        targets = [{"format": texture.format}]
        yield *pipeline_and_group(code, {FRAGMENT.name: "shrink"}, [read], targets=targets), smaller


class _Scene:
    """A picture and its render passes, with their state after the frames drawn so far."""

    def __init__(self, draw: Draw, cleanup: ExitStack) -> None:
        self._picture, self._frames = _Pass(draw, 1), 0
        self._passes = {
            (name := each.reflection["name"]): _Pass(each, 2, has_mipmaps=draw.is_mipmapped(name))
            for each in draw.passes
        }
        for each in (*self._passes.values(), self._picture):
            each.bind(self._passes)
            for texture in each.outputs:
                cleanup.callback(texture.destroy)

    def _submit(self, passes: Iterable[_Pass], frame: int) -> None:
        encoder = current_device().create_command_encoder()
        for each in passes:
            encoder = each.run(encoder, frame)
        current_device().queue.submit([encoder.finish()])

    def show(self, draw: Draw) -> Any:
        picture, queue = self._picture, current_device().queue
        for frame in draw.frames_due(self._frames):
            self._submit(self._passes.values(), frame)
            if frame % _FRAMES_IN_FLIGHT == 0:
                queue.on_submitted_work_done_sync()
        self._frames = draw.frames
        picture.inputs.write(draw.values)
        self._submit([picture], draw.frames - 1)
        return read_texels(picture.outputs[0], picture.format.texel_bytes, draw.margin)


_pictures, _programs = Scenes(_Scene), Scenes(ProgramScene)


def run(draw: Draw) -> None:
    with reported():
        if draw.dispatch:
            run_kernel(draw, draw.dispatch)
        else:
            with _programs.of(draw) if draw.geometry else _pictures.of(draw) as scene:
                draw.save(scene.show(draw))
