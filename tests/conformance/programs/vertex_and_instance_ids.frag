#version 300 es
precision highp float;
flat in int id;
in vec2 corner;
out vec3 color;

void main() { color = vec3(corner, float(id) / 24.0); }
