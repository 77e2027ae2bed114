#version 300 es
// A flat varying comes from a triangle's last vertex, and the others allow for perspective.
in vec4 place;
in vec3 tint;
flat out vec3 face;
flat out ivec2 signedPair;
flat out uint large;
centroid out vec2 inside;
smooth out float even;
out vec3 neverRead;
invariant gl_Position;

void main() {
    face = tint;
    signedPair = ivec2(tint.xy * 1000.0);
    large = 0xfffffff0u + uint(abs(tint.z) * 15.0);
    inside = tint.zx;
    even = tint.y;
    neverRead = tint;
    gl_Position = vec4(place.xyz, 1.0) * (2.0 + 1.5 * place.w);
}
