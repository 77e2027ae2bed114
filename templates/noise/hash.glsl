// Integer hashes. They give the same bits on every GPU, which sine and float hashes do not.
#pragma once

// MurmurHash3's finaliser.
uint hash(uint bits) {
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16u);
}

// PCG3D, after Jarzynski and Olano.
uvec3 hash(uvec3 bits) {
    bits = bits * 1664525u + 1013904223u;
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    bits ^= bits >> 16u;
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    return bits;
}

// A number in [0, 1] for each cell.
float random(ivec2 cell) {
    return float(hash(hash(uint(cell.y)) ^ uint(cell.x))) / 4294967295.0;
}
