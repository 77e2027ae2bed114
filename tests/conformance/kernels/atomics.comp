#version 450
// Nothing here depends on the order of the invocations.
layout(local_size_x = 16) in;
struct Bin { uint count; int lowest; float untouched; };
layout(std430, binding = 0) buffer Totals { int sum, least, most; uint anded, ored, xored, winners, lock; ivec2 pair; Bin bins[]; };
layout(std430, binding = 1) buffer Values { int values[]; };
layout(std430, binding = 2) buffer Own { uint own[]; };
shared uint tickets, total;
shared int histogram[4];

void main() {
    uint local = gl_LocalInvocationIndex, n = gl_GlobalInvocationID.x + 32u * gl_WorkGroupID.y;
    int value = values[n];
    if (local < 4u) histogram[local] = 0;
    if (local == 0u) tickets = total = 0u;
    barrier();
    atomicAdd(sum, value);
    atomicMin(least, value);
    atomicMax(most, value);
    atomicAnd(anded, ~(1u << (value & 4)));
    atomicOr(ored, 1u << (value & 31));
    atomicXor(xored, uint(value));
    if (atomicExchange(lock, 1000u) != 1000u) atomicAdd(winners, 1u);
    atomicAdd(bins[value & 7].count, 1u);
    atomicMin(bins[value & 7].lowest, value);
    atomicAdd(pair.y, 2);
    atomicAdd(histogram[value & 3], value);
    atomicAdd(total, atomicAdd(tickets, 1u));
    barrier();
    values[n] = histogram[local & 3u] + int(total);
    uint before = own[n], missed = atomicCompSwap(own[n], before + 1u, 7u);
    own[n + 64u] = missed + 256u * atomicCompSwap(own[n], before, n);
    own[n] += atomicMax(own[n + 128u], 0x80000000u + n);
    if (local == 0u) {
        Bin copy = bins[20u + n];
        bins[100u + n] = copy;
    }
}
