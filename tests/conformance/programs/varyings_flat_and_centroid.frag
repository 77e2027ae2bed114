#version 300 es
precision highp float;
precision highp int;
smooth in float even;
centroid in vec2 inside;
flat in uint large;
flat in ivec2 signedPair;
flat in vec3 face;
in vec2 neverWritten;
out vec4 color;

void main() {
    color = 0.5 + 0.2 * vec4(face, even) + 0.2 * vec4(inside, vec2(signedPair % 1000 & 7) / 7.0);
    color.a += float(large & 15u) / 60.0;
}
