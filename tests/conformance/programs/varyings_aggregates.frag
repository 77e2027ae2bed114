#version 300 es
precision highp float;
struct Surface { vec3 normal; float gloss; mat2 frame; };
in Surface surface;
in float weights[3];
in mat3x2 shear;
flat in ivec2 cells[2];
out vec4 color;

vec2 lit(Surface s) { return s.frame * s.normal.xy * s.gloss; }

void main() {
    int n = int(gl_FragCoord.x) % weights.length();
    vec2 sum = lit(surface) + shear * surface.normal;
    color = 0.5 + 0.1 * vec4(sum, 3.0 * weights[n], cells[n & 1].y) * vec4(1, 1, 1, 0.5);
}
