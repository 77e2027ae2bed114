// A stand-in for one of Shadertoy's textures.
// Bayer's thresholds for ordered dithering.
// @size 8
// @format r8

vec4 field(vec2 p) {
    ivec2 texel = ivec2(p.x * 8.0, 7.0 - p.y * 8.0);
    int rank = 0;
    for (int bit = 0; bit < 3; bit++) {
        rank = 4 * rank + 2 * (((texel.x ^ texel.y) >> bit) & 1) + ((texel.y >> bit) & 1);
    }
    return vec4(float(rank) / 63.0);
}
