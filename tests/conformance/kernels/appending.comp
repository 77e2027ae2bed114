#version 450
// Appends through an atomic counter, whose result a loop uses. Only one invocation appends, so
// the order is fixed. The two structs look alike to HLSL.
// groups = 1, 1, 1
layout(local_size_x = 4) in;
struct Near { uint id; };
struct Far { uint id; };
layout(std430, binding = 0) coherent buffer List { uint end; uint ids[]; };
layout(r32i, binding = 0) coherent uniform iimage2D marks;

uint keyOf(Near near) { return near.id + 1000u; }
uint keyOf(Far far) { return far.id + 2000u; }

void main() {
    uint count = gl_LocalInvocationIndex == 2u ? 2u + ids[255] % 5u : 0u;
    uint start = atomicAdd(end, count);
    for (uint i = 0u; i < count; i++) {
        ids[start + i] = keyOf(Near(i)) * keyOf(Far(start));
    }
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(marks, at, imageLoad(marks, at) + int(count) + 1);
}
