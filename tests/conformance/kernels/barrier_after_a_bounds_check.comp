#version 450
// groups = 3, 1, 1
// The usual guard against a last, partial workgroup. Here it lets every invocation through.
layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Values { float values[]; };
shared float tile[16];

void main() {
    uint n = gl_GlobalInvocationID.x;
    if (n >= uint(values.length())) return;
    tile[gl_LocalInvocationID.x] = values[n];
    barrier();
    values[n] = tile[15u - gl_LocalInvocationID.x];
}
