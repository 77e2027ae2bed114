#version 300 es
layout(location = 3) in vec3 place;
in float weight;
in ivec2 cell;
in uint mask;
in mat2 turn;
in vec4 tint;
in vec2 unused;
out vec4 shade;

void main() {
    shade = 0.5 + 0.2 * tint + vec4(0.2 * weight, vec2(cell) / 400.0, float(mask & 7u) / 40.0);
    gl_Position = vec4(place.xy + 0.3 * turn * place.yx, place.z, 1.0);
}
