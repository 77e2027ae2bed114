#pragma once

// The results for every combination of four x, four y and four z, as z0[y][x] and so on.
struct Block {
    mat4 z0;
    mat4 z1;
    mat4 z2;
    mat4 z3;
};

// Where a cell falls within its period. Exact within four million cells of the origin, and faster
// than an integer remainder.
ivec3 wrapCell(vec3 cell, ivec3 period) {
    return ivec3(cell - vec3(period) * floor((cell + 0.5) / vec3(period)));
}

// The corners of the box around a block. Its coordinates rise or fall steadily on each axis.
vec3 blockLow(vec4 x, vec4 y, vec4 z) {
    return min(vec3(x.x, y.x, z.x), vec3(x.w, y.w, z.w));
}

vec3 blockHigh(vec4 x, vec4 y, vec4 z) {
    return max(vec3(x.x, y.x, z.x), vec3(x.w, y.w, z.w));
}

// Adds a plane of values to each of a block's four layers, with a weight for each.
Block addLayers(Block block, mat4 plane, vec4 weights) {
    return Block(
        block.z0 + plane * weights.x, block.z1 + plane * weights.y,
        block.z2 + plane * weights.z, block.z3 + plane * weights.w);
}

// Lowers a layer to the sums of four x terms and four y terms, wherever those are smaller.
mat4 nearer(mat4 layer, vec4 x, vec4 y) {
    return mat4(
        min(layer[0], x + y[0]), min(layer[1], x + y[1]),
        min(layer[2], x + y[2]), min(layer[3], x + y[3]));
}
