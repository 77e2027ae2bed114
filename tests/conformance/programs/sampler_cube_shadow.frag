#version 300 es
precision highp float;
uniform highp samplerCubeShadow faces;
in vec3 at;
out vec4 color;

void main() { color = vec4(texture(faces, vec4(at, 0.5 + 0.4 * at.x))); }
