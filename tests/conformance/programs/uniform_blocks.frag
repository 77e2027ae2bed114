#version 300 es
precision highp float;
precision highp int;
struct Lamp { vec3 place; float power; bool isOn; };
layout(std140) uniform Scene { mat3 turn; Lamp lamps[2]; float gains[3]; };
layout(std140, row_major) uniform Object { mat2x3 shear; ivec2 cell; bvec2 flips; } thing;
uniform vec2 shift;
in vec3 world;
out vec4 color;

void main() {
    color = vec4(0.5 + 0.1 * world, 0.5 + 0.2 * shift.y);
    for (int n = 0; n < 2; n++)
        color[n] += 0.05 * lamps[n].power * distance(world, lamps[n].place) + (lamps[n].isOn ? 0.1 : 0.0);
    color.ba += vec2(thing.cell) / 900.0 + 0.1 * vec2(thing.flips);
}
