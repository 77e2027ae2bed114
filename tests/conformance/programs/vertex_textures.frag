#version 300 es
precision highp float;
uniform sampler2D heights; // @filter(mipmap)
in vec4 shade;
in vec2 uv;
out vec4 color;

void main() { color = (shade + textureLod(heights, uv.yx, 2.0)) / 6.0; }
