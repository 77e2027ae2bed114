#version 300 es
precision highp float;
uniform highp usamplerCube faces;
in vec3 at;
out vec4 color;

void main() { color = vec4(texture(faces, at)) / 100.0; }
