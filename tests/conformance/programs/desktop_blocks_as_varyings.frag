#version 450
in Shading { vec2 uv; flat int kind; noperspective float along; } incoming;
layout(location = 5) in vec2 there;
layout(location = 0) out vec4 color;

void main() {
    color = fma(vec4(incoming.uv + there, incoming.kind - 2, incoming.along), vec4(0.2), vec4(0.5));
}
