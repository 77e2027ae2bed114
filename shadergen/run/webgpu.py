"""Validate and run WGSL and SPIR-V with wgpu. This module lives in a worker process."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Numbers, Scenes, Texture, level_sizes, pack, side_read
from shadergen.run.drivers import choose_device, wanted_device
from shadergen.run.wgpu_header import load_backend
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.formats import FORMATS
from shadergen.support.paths import TARGETS
from shadergen.support.sizes import Size
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX, stage_of

_VIEWS = {"sampler2D": "2d", "sampler3D": "3d", "samplerCube": "cube"}
_FRAMES_IN_FLIGHT = 64


@cache
def _device() -> Any:
    try:
        import wgpu

        adapters = wgpu.gpu.enumerate_adapters_sync() if wanted_device() else ()
        adapter = choose_device((each.info["device"], each) for each in adapters)
        adapter = adapter or wgpu.gpu.request_adapter_sync(power_preference="high-performance")
        features = [name for name in ("float32-filterable",) if name in adapter.features]
        return adapter.request_device_sync(required_features=features)
    except Exception as error:
        raise MissingToolError(f"WebGPU does not start ({' '.join(str(error).split())})") from None


def warm_up() -> None:
    with suppress(ImportError):  # `_device` reports it
        load_backend()
    _device()


def driver() -> str:
    import wgpu

    info = _device().adapter.info
    return (
        f"wgpu {wgpu.__version__} on {info['device']}, {info['backend_type']} {info['description']}"
    )


@contextmanager
def _reported() -> Iterator[None]:
    _device()
    import wgpu

    try:
        yield
    except wgpu.GPUError as error:
        if "device is lost" in str(error):
            for holder in (_pipeline, _module, _device):  # so that the next shader gets a new one
                holder.cache_clear()
            raise RunError("the shader crashed wgpu's driver, which lost its device") from None
        raise RunError(f"wgpu rejected the shader: {str(error).strip()}") from None


@lru_cache(maxsize=1)
def _module(code: str | bytes) -> Any:
    return _device().create_shader_module(code=code)


def validate(code: str) -> None:
    with _reported():
        _module(code)


@lru_cache(maxsize=1)  # the slabs of a bake share one pipeline, which takes long to compile
def _pipeline(code: str | bytes, interface: str) -> tuple[Any, Any]:
    """Return a pipeline and its bind group's layout. `interface` is JSON, to be hashable."""
    device, module = _device(), _module(code)
    entry_points, entries, format_ = json.loads(interface)
    # An explicit layout, since an automatic one leaves out what the shader does not read.
    group_layout = device.create_bind_group_layout(entries=entries)
    layout = device.create_pipeline_layout(bind_group_layouts=[group_layout])
    stages = {s: {"module": module, "entry_point": name} for s, name in entry_points.items()}
    if COMPUTE.name in stages:
        return device.create_compute_pipeline(layout=layout, **stages), group_layout
    if VERTEX.name not in stages:
        triangle = (TARGETS / "wgsl/vertex.wgsl").read_text(encoding="utf-8")
        stages[VERTEX.name] = {"module": device.create_shader_module(code=triangle)}
    stages[FRAGMENT.name]["targets"] = [{"format": format_}]
    return device.create_render_pipeline(layout=layout, **stages), group_layout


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
            _device().create_texture(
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
        self._data = bytearray(draw.reflection.get("uniform_buffer", {}).get("size", 16))
        self._buffer = _device().create_buffer(size=len(self._data), usage="UNIFORM|COPY_DST")
        self.write(draw.values)
        covers_all = isinstance(draw.code, str) and "discard" not in draw.code
        self._load = "load" if covers_all else "clear"
        self._groups: dict[int, Any] = {}

    def write(self, values: Iterable[tuple[dict[str, Any], Numbers]]) -> None:
        for entry, numbers in values:
            rows = NAMED[entry["type"]].rows
            for column in range(len(numbers) // rows):
                start, part = entry["offset"] + 16 * column, numbers[column * rows :][:rows]
                self._data[start : start + 4 * rows] = pack(entry["type"], part)
        _device().queue.write_buffer(self._buffer, 0, self._data)

    def bind(self, passes: Mapping[str, "_Pass"]) -> None:
        """Make the pipeline, and a bind group each for even and odd frames."""
        draw, reflection = self._draw, self._draw.reflection
        given = {
            e["name"]: _upload(draw.textures[e["name"]], e["type"])
            for e in reflection["textures"]
            if "pass" not in e
        }
        for frame in (0, 1):
            bindings = list(self._bindings(frame, given, passes))
            visibility = reflection["stage"].upper()
            entries = [{"binding": n, "visibility": visibility, **kind} for n, kind, _ in bindings]
            interface = json.dumps([reflection["entry_points"], entries, self.format.wgsl])
            self._pipeline, layout = _pipeline(draw.code, interface)
            self._groups[frame] = _device().create_bind_group(
                layout=layout, entries=[{"binding": n, "resource": r} for n, _, r in bindings]
            )

    def _bindings(
        self, frame: int, given: Mapping[str, Any], passes: Mapping[str, "_Pass"]
    ) -> Iterator[tuple[int, dict[str, Any], Any]]:
        """Yield the number, layout and resource of each binding."""
        reflection = self._draw.reflection
        if block := reflection.get("uniform_buffer"):
            yield block["binding"], {"buffer": {"type": "uniform"}}, {"buffer": self._buffer}
        for entry in reflection["textures"]:
            if "float32-filterable" not in _device().features:
                raise MissingToolError(f"{driver()} cannot filter float textures")
            view = given.get(entry["name"])
            view = view or passes[entry["pass"]].outputs[side_read(entry, frame)].create_view()
            yield entry["binding"], {"texture": {"view_dimension": _VIEWS[entry["type"]]}}, view
            yield entry["sampler_binding"], {"sampler": {}}, _sampler(entry)
        if self._is_compute:
            storage = {"access": "write-only", "format": self.format.wgsl}
            storage["view_dimension"] = f"{len(self._draw.extent)}d"
            view = self._views[frame % len(self._views)]
            yield reflection["output"]["binding"], {"storage_texture": storage}, view

    def run(self, encoder: Any, frame: int) -> Any:
        """Encode one frame. Returns a new encoder if it had to submit the draw in strips."""
        side = frame % len(self.outputs)
        if len(self.outputs) > 1:
            self.write(self._draw.clocked(frame))
        if self._is_compute:
            commands = encoder.begin_compute_pass()
            commands.set_pipeline(self._pipeline)
            commands.set_bind_group(0, self._groups[frame % 2])
            commands.dispatch_workgroups(*self._draw.workgroups)
            commands.end()
        else:
            drawing = self._pipeline, self._groups[frame % 2], self._views[side]
            for number, strip in enumerate(self._draw.strips):
                if number:
                    _device().queue.submit([encoder.finish()])
                    encoder = _device().create_command_encoder()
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
        entries = [{"binding": 0, "visibility": "FRAGMENT", "texture": {}}]
        interface = json.dumps([{FRAGMENT.name: "shrink"}, entries, texture.format])
        pipeline, layout = _pipeline(code, interface)
        read = [{"binding": 0, "resource": larger}]
        group = _device().create_bind_group(layout=layout, entries=read)
        yield pipeline, group, smaller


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
        encoder = _device().create_command_encoder()
        for each in passes:
            encoder = each.run(encoder, frame)
        _device().queue.submit([encoder.finish()])

    def show(self, draw: Draw) -> Any:
        picture, queue = self._picture, _device().queue
        for frame in draw.frames_due(self._frames):
            self._submit(self._passes.values(), frame)
            if frame % _FRAMES_IN_FLIGHT == 0:
                queue.on_submitted_work_done_sync()
        self._frames = draw.frames
        picture.write(draw.values)
        self._submit([picture], draw.frames - 1)
        width, height, depth = (*draw.extent, 1)[:3]
        return queue.read_texture(
            {"texture": picture.outputs[0], "origin": (0, draw.margin, 0)},
            {"bytes_per_row": width * picture.format.texel_bytes, "rows_per_image": height},
            (width, height, depth),
        )


_scenes = Scenes(_Scene)


def run(draw: Draw) -> None:
    with _reported(), _scenes.of(draw) as scene:
        draw.save(scene.show(draw))


def _sampler(entry: dict[str, Any]) -> Any:
    mode = "repeat" if entry["wrap"] == "repeat" else "clamp-to-edge"
    filtering = "nearest" if entry["filter"] == "nearest" else "linear"
    return _device().create_sampler(
        **{f"address_mode_{axis}": mode for axis in "uvw"},
        **{f"{use}_filter": filtering for use in ("min", "mag", "mipmap")},
    )


def _upload(texture: Texture, type_name: str) -> Any:
    device, format_ = _device(), FORMATS["rgba32f"]
    uploaded = device.create_texture(
        size=texture.size,
        dimension="3d" if type_name == "sampler3D" else "2d",
        format=format_.wgsl,
        mip_level_count=len(texture.levels),
        usage="TEXTURE_BINDING|COPY_DST",
    )
    for level, size in enumerate(level_sizes(texture, type_name)):
        device.queue.write_texture(
            {"texture": uploaded, "mip_level": level},
            texture.levels[level],
            {"bytes_per_row": size[0] * format_.texel_bytes, "rows_per_image": size[1]},
            size,
        )
    return uploaded.create_view(dimension=_VIEWS[type_name])
