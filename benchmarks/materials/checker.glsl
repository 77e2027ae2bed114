// The floor of a prototype level: a checkerboard with grid lines.

uniform float squares = 2.0;
uniform vec3 light = vec3(0.85);           // @color
uniform vec3 dark = vec3(0.3);             // @color
uniform vec3 lines = vec3(1.0, 0.55, 0.1); // @color

void material(Inputs i, inout Material m) {
    vec2 cell = floor(i.uv * squares);
    float parity = mod(cell.x + cell.y, 2.0);
    vec2 grid = step(0.98, fract(i.uv * 0.5 + 0.01));
    m.albedo = mix(mix(light, dark, parity), lines, max(grid.x, grid.y));
    m.roughness = 0.7;
}
