#version 300 es
precision highp float;
precision highp int;
in vec3 world;
flat in int id;
layout(location = 4) out uvec2 bits;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec2 pair[2];
layout(location = 6) out int object;

void main() {
    albedo = vec4(100.0 * world, -1.0);
    for (int n = 0; n < 2; n++) albedo[n] += 1.0;
    pair[0] = world.xy;
    pair[1] = albedo.zw;
    bits = uvec2(0xfffffff0u, 16777217u) + uint(id);
    object = -2000000001 - id;
}
