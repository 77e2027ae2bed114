"""Run a compute shader on wgpu. Do so in a worker, since wgpu takes OpenGL's context away."""

import wgpu


def compute(code, buffers):
    """The two floats that it stores. `buffers` are uniform data, by group and binding."""
    device, usage = wgpu.utils.get_default_device(), wgpu.BufferUsage
    stage = {"module": device.create_shader_module(code=code), "entry_point": "main"}
    pipeline = device.create_compute_pipeline(layout="auto", compute=stage)
    result = device.create_buffer(size=8, usage=usage.STORAGE | usage.COPY_SRC)
    bound = {
        at: device.create_buffer_with_data(data=data, usage=usage.UNIFORM)
        for at, data in buffers.items()
    }
    bound[0, 0] = result
    encoder = device.create_command_encoder()
    commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    for group in {group for group, _ in bound}:
        entries = [
            {"binding": n, "resource": {"buffer": each}}
            for (g, n), each in bound.items()
            if g == group
        ]
        layout = pipeline.get_bind_group_layout(group)
        commands.set_bind_group(group, device.create_bind_group(layout=layout, entries=entries))
    commands.dispatch_workgroups(1)
    commands.end()
    device.queue.submit([encoder.finish()])
    return list(device.queue.read_buffer(result).cast("f"))
