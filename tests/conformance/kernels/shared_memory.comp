#version 450
// groups = 3, 1, 1
layout(local_size_x = 32) in;
layout(std430, binding = 0) buffer Values { int values[]; };
layout(std430, binding = 1) buffer Tiles { vec3 tiles[]; };
struct Cell { vec3 color; bool isOdd; };
shared int sums[gl_WorkGroupSize.x];
shared Cell cells[32];

int scanned(int value) {
    uint n = gl_LocalInvocationIndex;
    sums[n] = value;
    for (uint step = 1u; step < 32u; step <<= 1) {
        memoryBarrierShared();
        barrier();
        int before = n >= step ? sums[n - step] : 0;
        barrier();
        sums[n] += before;
    }
    return sums[n];
}

void main() {
    uint n = gl_GlobalInvocationID.x, local = gl_LocalInvocationID.x;
    cells[local] = Cell(tiles[n], (values[n] & 1) == 1);
    values[n] = scanned(values[n]);
    Cell other = cells[31u - local];
    tiles[n] = other.isOdd ? other.color : -other.color.zyx;
    // What one invocation stores in a buffer, the others of its group see after a barrier.
    memoryBarrierBuffer();
    barrier();
    values[n + 128u] = values[n ^ 5u];
}
