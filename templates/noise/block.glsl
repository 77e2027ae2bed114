#pragma once

// The results for every combination of four x, four y and four z, as z0[y][x] and so on.
// In 2D, one mat4 holds them.
struct Block {
    mat4 z0;
    mat4 z1;
    mat4 z2;
    mat4 z3;
};

// The corners of the box around a block. Its coordinates rise or fall steadily on each axis.
// @internal
vec3 blockLow(vec4 x, vec4 y, vec4 z) {
    return min(vec3(x.x, y.x, z.x), vec3(x.w, y.w, z.w));
}

// @internal
vec3 blockHigh(vec4 x, vec4 y, vec4 z) {
    return max(vec3(x.x, y.x, z.x), vec3(x.w, y.w, z.w));
}

// @internal
vec2 blockLow(vec4 x, vec4 y) {
    return min(vec2(x.x, y.x), vec2(x.w, y.w));
}

// @internal
vec2 blockHigh(vec4 x, vec4 y) {
    return max(vec2(x.x, y.x), vec2(x.w, y.w));
}

// @internal
mat4 filledLayer(float value) {
    return mat4(vec4(value), vec4(value), vec4(value), vec4(value));
}

// @internal
Block filledBlock(float value) {
    return Block(filledLayer(value), filledLayer(value), filledLayer(value), filledLayer(value));
}

// Adds a plane of values to each of a block's four layers, with a weight for each.
// @internal
Block addLayers(Block block, mat4 plane, vec4 weights) {
    return Block(
        block.z0 + plane * weights.x, block.z1 + plane * weights.y,
        block.z2 + plane * weights.z, block.z3 + plane * weights.w);
}

// The column, row and layer of a grid's nth place.
// @internal
vec3 gridPlace(float n, vec3 counts) {
    vec2 passed = floor((n + 0.5) * (1.0 / vec2(counts.x, counts.x * counts.y)));
    return vec3(vec2(n, passed.x) - passed * counts.xy, passed.y);
}

// The position of the lowest bit that is set, read off a float's exponent; 0 if none is.
// @internal
float lowestBit(uint bits) {
    return float(max((floatBitsToInt(float(bits & (~bits + 1u))) >> 23) - 127, 0));
}

// Considers one more point for a block with this reach from its centre, to which `best` is nearest
// so far. `bits` has the points that can be nearest to some texel, the best one, and this one.
// @internal
void sift(vec3 point, vec3 reach, inout vec3 best, inout uvec3 bits) {
    // Within the block, the lead of one point over another changes by this at most.
    float swing = 2.0 * dot(reach, abs(point - best));
    float lead = dot(best, best) - dot(point, point);
    vec3 gap = max(abs(point) - reach, 0.0);
    bits.x &= lead > swing ? ~bits.y : ~0u;
    bits.x |= lead >= -swing && dot(gap, gap) < 1.0 ? bits.z : 0u;
    bits.y = lead >= 0.0 ? bits.z : bits.y;
    best = lead >= 0.0 ? point : best;
    bits.z <<= 1u;
}

// For numbers that are not negative. Their bits sort like integers, which need no care for NaN.
// @internal
vec4 least(vec4 a, vec4 b) {
    return intBitsToFloat(min(floatBitsToInt(a), floatBitsToInt(b)));
}

// One of the two may be negative.
// @internal
vec4 greatest(vec4 a, vec4 b) {
    return intBitsToFloat(max(floatBitsToInt(a), floatBitsToInt(b)));
}

// @internal
vec4 tentWeight(vec4 away) {
    return greatest(1.0 - abs(away), vec4(0.0));
}

// @internal
mat4 leastSums(mat4 layer, vec4 x, vec4 y) {
    return mat4(
        least(layer[0], x + y[0]), least(layer[1], x + y[1]),
        least(layer[2], x + y[2]), least(layer[3], x + y[3]));
}

// Lowers squared distances to those from a point with these offsets, wherever that is nearer.
// @internal
Block nearer(Block block, vec4 x, vec4 y, vec4 z) {
    x *= x;
    y *= y;
    z *= z;
    return Block(
        leastSums(block.z0, x, y + z[0]), leastSums(block.z1, x, y + z[1]),
        leastSums(block.z2, x, y + z[2]), leastSums(block.z3, x, y + z[3]));
}
