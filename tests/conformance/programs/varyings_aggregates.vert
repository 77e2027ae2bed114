#version 300 es
struct Surface { vec3 normal; float gloss; mat2 frame; };
in vec3 place;
in vec4 seed;
out Surface surface;
out float weights[3];
out mat3x2 shear;
flat out ivec2 cells[2];

// An output may be read back, and written by any function.
void spread(inout float weight, int n) { weight = seed[n] + 0.5 * surface.gloss; }

void main() {
    surface = Surface(seed.xyz, seed.w, mat2(seed.wzyx));
    for (int n = 0; n < 3; n++) spread(weights[n], n);
    shear = mat3x2(seed, place.xy);
    shear[2].y *= -1.0;
    cells = ivec2[](ivec2(seed.xy * 9.0), ivec2(seed.zw * 9.0));
    gl_Position.xyz = place;
    gl_Position.w = 1.0;
    if (seed.x > 0.0) return;
    gl_Position.xy *= 1.2;
}
