#version 450
// groups = 4, 1, 1
// Each condition is the same for a whole workgroup, which WGSL's compilers cannot always see.
layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Values { uint values[]; };
layout(std430, binding = 1) buffer Rounds { uint rounds[]; };
uniform uint limit;
shared uint ring[16];
shared uint left;
shared bool isDone;

void rotate() {
    uint next = ring[(gl_LocalInvocationIndex + 1u) & 15u];
    barrier();
    ring[gl_LocalInvocationIndex] = 3u * next + 1u;
    barrier();
}

void main() {
    uint n = gl_GlobalInvocationID.x, local = gl_LocalInvocationIndex;
    if (gl_WorkGroupID.x == 2u || limit > 1000u) return;
    if (n / 16u == 3u) return;
    ring[local] = values[n];
    if (local == 0u) { left = 3u; isDone = false; }
    barrier();
    for (uint k = 0u; k <= rounds[gl_WorkGroupID.x] % 4u; k++) rotate();
    while (!isDone) {
        rotate();
        if (local == 0u) isDone = --left == 0u;
        barrier();
    }
    if ((ring[0] & 1u) == 0u) rotate();
    if (local > 11u) return;
    values[n] = ring[local];
}
