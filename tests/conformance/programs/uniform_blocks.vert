#version 300 es
struct Lamp { vec3 place; float power; bool isOn; };
layout(std140) uniform Scene { mat3 turn; Lamp lamps[2]; float gains[3]; };
layout(std140, row_major) uniform Object { mat2x3 shear; ivec2 cell; bvec2 flips; } object;
uniform vec2 shift;
in vec3 place;
out vec3 world;

void main() {
    world = turn * place + object.shear * place.xy;
    gl_Position = vec4(place.xy + 0.2 * shift + 0.1 * gains[gl_VertexID % 3], place.z, 1.0);
}
