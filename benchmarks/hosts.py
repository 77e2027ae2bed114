"""Run a shader again and again, with no compiling or reading back inside the timed part."""

from functools import cache

import moderngl
import numpy as np
import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

from shadergen.compile.driver import compile_program
from shadergen.jobs.devices import suited_to_device
from shadergen.jobs.loading import load_all
from shadergen.jobs.planning import plan_run
from shadergen.jobs.request import make_request
from shadergen.run.draws import pack
from shadergen.support.formats import FORMATS
from shadergen.textures.texels import to_floats

VERTEX = """
out vec2 uv;
void main() {
    uv = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
}"""


@cache
def context():
    made = moderngl.create_context(standalone=True, backend="egl", require=450)
    made.gc_mode = "auto"
    return made


@cache
def device():
    set_instance_extras(backends=["Primary"])  # its OpenGL backend would take over our context
    return wgpu.gpu.request_adapter_sync(power_preference="high-performance").request_device_sync()


class Kernel:
    """A compute shader in OpenGL."""

    def __init__(self, code, size, format_, groups):
        self.program, self._groups = context().compute_shader(code), groups
        create = context().texture3d if len(size) == 3 else context().texture
        self._output = create(size, 4, dtype=f"f{FORMATS[format_].channel_bytes}")
        self._dtype = FORMATS[format_].dtype

    def __call__(self):
        self._output.bind_to_image(0, read=False, write=True)
        self.program.run(*self._groups)
        context().finish()

    def texels(self):
        context().memory_barrier()
        return to_floats(np.frombuffer(self._output.read(), self._dtype))


class WgslKernel:
    def __init__(self, shader):
        self._reflection = reflection = shader.reflection
        self._format, size = FORMATS[reflection["format"]], reflection["size"]
        usage = "STORAGE_BINDING|COPY_SRC"
        self._output = device().create_texture(
            size=size, dimension="3d", format=self._format.wgsl, usage=usage
        )
        data = bytearray(reflection["uniform_buffer"]["size"])
        for entry in reflection["uniforms"]:
            packed = pack(entry["type"], entry["default"])
            data[entry["offset"] : entry["offset"] + len(packed)] = packed
        buffer = device().create_buffer_with_data(data=data, usage="UNIFORM")
        module = device().create_shader_module(code=shader.code)
        self._pipeline = device().create_compute_pipeline(layout="auto", compute={"module": module})
        resources = ({"buffer": buffer}, self._output.create_view())
        self._group = device().create_bind_group(
            layout=self._pipeline.get_bind_group_layout(0),
            entries=[{"binding": n, "resource": each} for n, each in enumerate(resources)],
        )

    def __call__(self):
        encoder = device().create_command_encoder()
        commands = encoder.begin_compute_pass()
        commands.set_pipeline(self._pipeline)
        commands.set_bind_group(0, self._group)
        commands.dispatch_workgroups(*self._reflection["dispatch"])
        commands.end()
        device().queue.submit([encoder.finish()])
        self._read((1, 1, 1))  # waits for the dispatch

    def _read(self, size):
        layout = {"bytes_per_row": size[0] * self._format.texel_bytes, "rows_per_image": size[1]}
        return device().queue.read_texture({"texture": self._output}, layout, size)

    def texels(self):
        return to_floats(np.frombuffer(self._read(self._reflection["size"]), self._format.dtype))


def kernel(shader):
    if shader.target == "wgsl":
        return WgslKernel(shader)
    return Kernel(shader.code, *(shader.reflection[key] for key in ("size", "format", "dispatch")))


def bake_kernel(source, target, size, parameters=None, options=None):
    """The kernel that `bake` runs on this machine."""
    request = make_request(sources=[source], size=size, parameters=parameters, options=options)
    (program,) = load_all(request)
    job = suited_to_device(plan_run(program, request, target))
    return kernel(
        compile_program(
            program, target, size=job.size, defaults=job.values, variant=job.workarounds
        )
    )


class Picture:
    """A fragment shader in OpenGL, drawn to 8 bits."""

    def __init__(self, code, size, uniforms):
        program = context().program(code.partition("\n")[0] + VERTEX, code)
        for name, numbers in uniforms.items():
            if program.get(name, None) is not None:
                program[name].value = numbers[0] if len(numbers) == 1 else tuple(numbers)
        self._target = context().framebuffer([context().texture(size, 4)])
        self._triangle = context().vertex_array(program, [])

    def __call__(self):
        self._target.use()
        self._triangle.render(vertices=3)
        context().finish()

    def texels(self):
        return to_floats(np.frombuffer(self._target.read(components=4), np.uint8))


def picture(shader, **values):
    defaults = {entry["name"]: entry["default"] for entry in shader.reflection["uniforms"]}
    return Picture(shader.code, shader.reflection["size"], defaults | values)


def gap(*results):
    """Between things that have run, or their texels."""
    first, second = (each if isinstance(each, np.ndarray) else each.texels() for each in results)
    return f"within {np.abs(first - second).max() * 255:.2g}/255"


def psnr(first, second):
    return f"{-10 * np.log10(np.mean((first[..., :3] - second[..., :3]) ** 2) + 1e-12):.0f} dB"
