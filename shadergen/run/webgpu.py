"""Validate and run WGSL with wgpu, and SPIR-V. This module lives in a worker."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Texture, level_sizes, pack
from shadergen.run.drivers import choose_device, wanted_device
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.formats import FORMATS
from shadergen.support.paths import TARGETS

_VIEWS = {"sampler2D": "2d", "sampler3D": "3d", "samplerCube": "cube"}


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


def run(draw: Draw) -> None:
    with _reported():
        _run(draw)


@lru_cache(maxsize=1)  # the slabs of a bake share one pipeline, which takes long to compile
def _pipeline(code: str | bytes, interface: str) -> tuple[Any, Any]:
    """The pipeline and its bind group's layout. `interface` is JSON, so that it can be a key."""
    device, module = _device(), _module(code)
    entry_points, entries = json.loads(interface)
    # An explicit layout, since an automatic one leaves out what the shader does not read.
    group_layout = device.create_bind_group_layout(entries=entries)
    layout = device.create_pipeline_layout(bind_group_layouts=[group_layout])
    stages = {s: {"module": module, "entry_point": name} for s, name in entry_points.items()}
    if "compute" in stages:
        return device.create_compute_pipeline(layout=layout, **stages), group_layout
    if "vertex" not in stages:
        triangle = (TARGETS / "wgsl/vertex.wgsl").read_text(encoding="utf-8")
        stages["vertex"] = {"module": device.create_shader_module(code=triangle)}
    stages["fragment"]["targets"] = [{"format": FORMATS["rgba32f"].wgsl}]
    return device.create_render_pipeline(layout=layout, **stages), group_layout


def _run(draw: Draw) -> None:
    device, reflection = _device(), draw.reflection
    is_compute = reflection["stage"] == "compute"
    format_ = FORMATS[reflection["format"] if is_compute else "rgba32f"]
    width, height, depth = (*draw.extent, 1)[:3]
    dimension = f"{len(draw.extent)}d"
    output = device.create_texture(
        size=(width, height + draw.margin, depth),
        dimension=dimension,
        format=format_.wgsl,
        usage=f"COPY_SRC|{'STORAGE_BINDING' if is_compute else 'RENDER_ATTACHMENT'}",
    )
    bindings = list(_inputs(draw))
    if is_compute:
        storage = {"access": "write-only", "format": format_.wgsl, "view_dimension": dimension}
        binding = reflection["output"]["binding"]
        bindings.append((binding, {"storage_texture": storage}, output.create_view()))
    visibility = reflection["stage"].upper()
    entries = [{"binding": n, "visibility": visibility, **kind} for n, kind, _ in bindings]
    pipeline, layout = _pipeline(draw.code, json.dumps([reflection["entry_points"], entries]))
    group = device.create_bind_group(
        layout=layout, entries=[{"binding": n, "resource": r} for n, _, r in bindings]
    )
    encoder = device.create_command_encoder()
    if is_compute:
        commands = encoder.begin_compute_pass()
    else:
        attachment = {"view": output.create_view(), "load_op": "clear", "store_op": "store"}
        commands = encoder.begin_render_pass(
            color_attachments=[{**attachment, "clear_value": (0, 0, 0, 0)}]
        )
    commands.set_pipeline(pipeline)
    commands.set_bind_group(0, group)
    if is_compute:
        commands.dispatch_workgroups(*draw.workgroups)
    else:
        commands.draw(3)
    commands.end()
    device.queue.submit([encoder.finish()])
    draw.save(
        device.queue.read_texture(
            {"texture": output, "origin": (0, draw.margin, 0)},
            {"bytes_per_row": width * format_.texel_bytes, "rows_per_image": height},
            (width, height, depth),
        )
    )
    output.destroy()


def _inputs(draw: Draw) -> Iterator[tuple[int, dict[str, Any], Any]]:
    """Each binding's number, layout and resource."""
    device, reflection = _device(), draw.reflection
    if block := reflection.get("uniform_buffer"):
        data = bytearray(block["size"])
        for entry in reflection["uniforms"]:
            numbers, rows = draw.uniforms[entry["name"]], NAMED[entry["type"]].rows
            for column in range(len(numbers) // rows):
                start = entry["offset"] + 16 * column
                data[start : start + 4 * rows] = pack(
                    entry["type"], numbers[column * rows :][:rows]
                )
        buffer = device.create_buffer_with_data(data=data, usage="UNIFORM")
        yield block["binding"], {"buffer": {"type": "uniform"}}, {"buffer": buffer}
    for entry in reflection["textures"]:
        view = _upload(draw.textures[entry["name"]], entry["type"])
        yield entry["binding"], {"texture": {"view_dimension": _VIEWS[entry["type"]]}}, view
        wrap = "repeat" if entry["wrap"] == "repeat" else "clamp-to-edge"
        filtering = "nearest" if entry["filter"] == "nearest" else "linear"
        sampler = device.create_sampler(
            **{f"address_mode_{axis}": wrap for axis in "uvw"},
            **{f"{use}_filter": filtering for use in ("min", "mag", "mipmap")},
        )
        yield entry["sampler_binding"], {"sampler": {}}, sampler


def _upload(texture: Texture, type_name: str) -> Any:
    device, format_ = _device(), FORMATS["rgba32f"]
    if "float32-filterable" not in device.features:
        raise MissingToolError(f"{driver()} cannot filter float textures")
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
