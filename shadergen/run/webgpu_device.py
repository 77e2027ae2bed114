"""wgpu's device, and the modules and pipelines that are kept for the next draw."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from shadergen.run.drivers import choose_device, wanted_device
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.paths import TARGETS
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX

# They are used where the device has them. The last two are for kernels' images.
_FEATURES = (
    "float32-filterable",
    "texture-adapter-specific-format-features",
    "texture-format16bit-norm",
)
# A binding's number, its entry in the layout, and its resource.
Binding = tuple[int, dict[str, Any], Any]


@cache
def current_device() -> Any:
    try:
        import wgpu

        adapters = wgpu.gpu.enumerate_adapters_sync() if wanted_device() else ()
        adapter = choose_device((each.info["device"], each) for each in adapters)
        adapter = adapter or wgpu.gpu.request_adapter_sync(power_preference="high-performance")
        features = [name for name in _FEATURES if name in adapter.features]
        return adapter.request_device_sync(required_features=features)
    except Exception as error:
        raise MissingToolError(f"WebGPU does not start ({' '.join(str(error).split())})") from None


def driver() -> str:
    import wgpu

    info = current_device().adapter.info
    return (
        f"wgpu {wgpu.__version__} on {info['device']}, {info['backend_type']} {info['description']}"
    )


@contextmanager
def reported() -> Iterator[None]:
    current_device()
    import wgpu

    try:
        yield
    except wgpu.GPUError as error:
        if "device is lost" in str(error):
            for holder in (
                _pipeline,
                shader_module,
                current_device,
            ):  # the next shader gets a new one
                holder.cache_clear()
            raise RunError("the shader crashed wgpu's driver, which lost its device") from None
        raise RunError(f"wgpu rejected the shader: {str(error).strip()}") from None


@lru_cache(maxsize=1)
def shader_module(code: str | bytes) -> Any:
    return current_device().create_shader_module(code=code)


@lru_cache(maxsize=1)  # the slabs of a bake share one pipeline, which takes long to compile
def _pipeline(code: str | bytes, vertex_code: str | bytes | None, settings: str) -> tuple[Any, Any]:
    device, module = current_device(), shader_module(code)
    entry_points, entries, state = json.loads(settings)
    # An explicit layout, since an automatic one leaves out what the shader does not read.
    group_layout = device.create_bind_group_layout(entries=entries)
    layout = device.create_pipeline_layout(bind_group_layouts=[group_layout])
    stages = {s: {"module": module, "entry_point": name} for s, name in entry_points.items()}
    if COMPUTE.name in stages:
        return device.create_compute_pipeline(layout=layout, **stages), group_layout
    if VERTEX.name not in stages:
        vertex_code = (TARGETS / "wgsl/vertex.wgsl").read_text(encoding="utf-8")
    if vertex_code:
        stages.setdefault(VERTEX.name, {})["module"] = device.create_shader_module(code=vertex_code)
    stages[VERTEX.name]["buffers"] = state.pop("buffers", [])
    stages[FRAGMENT.name]["targets"] = state.pop("targets")
    return device.create_render_pipeline(layout=layout, **stages, **state), group_layout


def pipeline_and_group(
    code: str | bytes,
    entry_points: Mapping[str, str],
    bindings: Sequence[Binding],
    vertex_code: str | bytes | None = None,
    **state: Any,
) -> tuple[Any, Any]:
    """Return a pipeline and its bind group. `state` is that of a render pipeline."""
    visibility = "|".join(entry_points).upper()
    entries = [{"binding": n, "visibility": visibility, **kind} for n, kind, _ in bindings]
    settings = json.dumps([entry_points, entries, state])  # which makes them hashable
    pipeline, layout = _pipeline(code, vertex_code, settings)
    resources = [{"binding": n, "resource": resource} for n, _, resource in bindings]
    return pipeline, current_device().create_bind_group(layout=layout, entries=resources)
