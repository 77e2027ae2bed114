// Functions whose grids must give what their single calls do. Each takes one setting.

#include <shadergen/noise.glsl>

struct Hill {
    vec2 centre;
    float size;
};

uniform int octaves = 3;
uniform int rounds = 11;
uniform Hill hills[2] = Hill[2](Hill(vec2(0.5, 1.0), 0.7), Hill(vec2(-2.0, 0.3), 1.2));
const float LEVELS[5] = float[5](0.0, 0.3, 0.35, 0.8, 1.0);

// @grid
float noises(float x, float z, float gain) {
    vec2 p = vec2(x, z);
    return valueNoise(p, 1u) + worley(p, 2u) + simplex(p, 3u) + perlinFbm(p, 4u, octaves, 2.0, gain, 0.0);
}

// @grid
float solid(float x, float y, float z, float gain) {
    vec3 p = vec3(x, y, z);
    return perlin(p, 1u) + gain * worley(p, 2u) + (y > z ? simplex(p, 3u) : 0.5);
}

bool below(float height, float level, out float depth) {
    depth = level - height;
    return depth > 0.0;
}

// @grid
float branches(vec2 p, float level) {
    float height = perlin(p + 0.5 * perlin(2.0 * p, 5u), 6u), depth;
    if (below(height, level - 0.8, depth)) return -depth;
    for (int n = 0; n < 5; n++) {
        if (n == 1 && p.x > 0.0) continue;
        height += 0.25 * abs(valueNoise(p * float(n + 1), uint(n)));
        if (height > 0.6) break;
        if (n == 3 && p.y < 0.0) return 2.0;
    }
    switch (int(floor(p.y)) & 3) {
        case 0: height *= 2.0;
        case 1: height += 1.0; break;
        default: height = -height;
    }
    return level > 0.0 && p.x < 0.7 ? height + worley(p, 7u) : height;
}

// @grid
float integers(vec2 p, float scale) {
    ivec2 cell = ivec2(floor(3.0 * p));
    uint bits = uint(cell.x * 73856093 ^ cell.y) >> uint(cell.x & 3);
    int part = cell.y != 0 ? (cell.x & 1023) / cell.y : abs(cell.x) % 5;
    float weights[3] = float[3](1.0, 2.0, scale);
    weights[cell.x & 1] += float((cell.y & 1) == 0 ^^ bool(part));
    return LEVELS[bits % 5u] + float(min(part, 9) << (cell.y & 1)) + weights[(cell.x + cell.y & 3) % 3] + float(!bool(bits & 1u));
}

// @grid
float functions(float u, float v, float power) {
    float sum = pow(abs(sin(u) * cos(v)), power) + atan(fract(u), 1.0 + fract(v)) + sign(fract(u) - 0.4) + mod(u - v, 1.5);
    for (int n = 0; n < 2; n++) {
        sum += exp(-distance(vec2(u, v), hills[n].centre) / hills[n].size);
    }
    return sum + hills[int(floor(u)) & 1].size;
}

// More rounds than are written out.
// @grid
float lengthy(float x, float y, float gain) {
    float sum = 0.0;
    for (int n = 0; n < rounds; n++) sum += gain * fract(x * float(n) + y);
    return sum;
}

// Each sample has its own number of rounds.
// @grid
float escapes(float x, float y, float limit) {
    float count = 0.0;
    for (float z = fract(x) + fract(y) + 0.1; z < 50.0 * limit; z *= 1.25) count++;
    return count;
}

// @grid
float onlyAcross(float x, float y, float gain) {
    return gain * floor(x);
}

// @grid
float onlyDown(float x, float y, float gain) {
    return fract(y);
}

// @grid
float level(vec3 p, float gain) {
    return gain;
}
