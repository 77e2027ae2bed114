#version 300 es
precision highp sampler3D;
uniform sampler2D heights; // @filter(mipmap)
uniform sampler3D volume; // @wrap(clamp)
uniform samplerCube sky;
in vec3 place;
out vec4 shade;
out vec2 uv;

void main() {
    uv = place.xy;
    shade = texture(heights, uv) + textureLod(heights, uv, 1.0) + texture(volume, place);
    shade += texelFetch(heights, ivec2(gl_VertexID % textureSize(heights, 1).x, 2), 0);
    shade += texture(sky, place);
    gl_Position = vec4(place, 1.0);
}
