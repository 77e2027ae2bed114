// Stands in for the kernel's images, to test how particles are drawn.
// @size 16x4
// @format rgba32f

vec4 field(vec2 p) {
    float angle = 6.2831853 * p.x + 1.5 * p.y;
    return vec4((0.5 + p.y) * vec2(cos(angle), sin(angle)), 0.6 * p.y - 0.3, 0.05 + 0.9 * p.y).xzyw;
}
