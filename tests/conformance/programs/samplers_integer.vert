#version 300 es
uniform highp usampler2D palette;
in vec3 place;
flat out uvec4 entry;

void main() {
    entry = texelFetch(palette, ivec2(gl_VertexID & 15, 3), 0);
    gl_Position = vec4(1.3 * place.xy, place.z, 1.0);
}
