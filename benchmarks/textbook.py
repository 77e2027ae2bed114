"""The baseline: the cloud volume as it is usually written, one voxel to an invocation.

python -m benchmarks.textbook SIZE OUTPUT
"""

import sys
from pathlib import Path

import moderngl

SHADER = """#version 450
layout(local_size_x = 8, local_size_y = 8, local_size_z = 8) in;
layout(rgba8, binding = 0) uniform writeonly image3D volume;
uniform float frequency = 4.0;

vec3 scatter(vec3 cell, float period) {
    vec3 a = fract(mod(cell, period) * vec3(0.1031, 0.1030, 0.0973));
    a += dot(a, a.yxz + 33.33);
    return fract((a.xxy + a.yxx) * a.zyx);
}

float puff(vec3 uvw, float period) {
    vec3 home = floor(uvw * period), inside = fract(uvw * period);
    float nearest = 1.0;
    for (int k = -1; k <= 1; k++)
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++) {
                vec3 cell = vec3(i, j, k);
                nearest = min(nearest, length(cell + scatter(home + cell, period) - inside));
            }
    return 1.0 - nearest;
}

float puffs(vec3 uvw, float period) {
    vec3 octaves = vec3(puff(uvw, period), puff(uvw, 2.0 * period), puff(uvw, 4.0 * period));
    return dot(octaves, vec3(0.625, 0.25, 0.125));
}

float gradients(vec3 p) {
    float sum = 0.0;
    for (int n = 0; n < 8; n++) {
        vec3 corner = floor(p) + vec3(n & 1, n >> 1 & 1, n >> 2), t = 1.0 - abs(p - corner);
        vec3 weight = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        float height = dot(normalize(scatter(corner, frequency) - 0.5), p - corner);
        sum += weight.x * weight.y * weight.z * height;
    }
    return sum * 1.1547;
}

void main() {
    vec3 uvw = vec3(gl_GlobalInvocationID) / vec3(imageSize(volume));
    vec3 detail = vec3(
        puffs(uvw, frequency), puffs(uvw, 2.0 * frequency), puffs(uvw, 4.0 * frequency));
    float shape = mix(detail.x, 1.0, 0.5 + 0.5 * gradients(uvw * frequency));
    imageStore(volume, ivec3(gl_GlobalInvocationID), vec4(shape, detail));
}
"""

if __name__ == "__main__":
    size = int(sys.argv[1])
    context = moderngl.create_context(standalone=True, backend="egl", require=450)
    volume = context.texture3d((size,) * 3, 4)
    volume.bind_to_image(0, read=False, write=True)
    context.compute_shader(SHADER).run(*[-(-size // 8)] * 3)
    context.memory_barrier()
    Path(sys.argv[2]).write_bytes(volume.read())
