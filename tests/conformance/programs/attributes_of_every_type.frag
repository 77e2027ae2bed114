#version 300 es
precision highp float;
in vec4 shade;
out vec4 color;

void main() { color = shade; }
