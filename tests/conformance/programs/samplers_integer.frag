#version 300 es
precision highp float;
precision highp int;
uniform highp isampler2D tiles;
uniform highp usampler3D voxels; // @wrap(clamp)
uniform highp isampler2DArray sheets;
flat in uvec4 entry;
out vec4 color;

void main() {
    vec2 uv = gl_FragCoord.xy * 0.0613 - 0.7;
    ivec4 whole = texture(tiles, uv) - textureLod(sheets, vec3(uv, 2.0), 0.0);
    whole += texelFetchOffset(tiles, ivec2(gl_FragCoord.xy) % (textureSize(tiles, 0) - 2), 0, ivec2(1, 2));
    uvec4 natural = entry + texture(voxels, uv.xyx);
    color = vec4(uvec4(whole) + natural & 31u) / 31.0;
}
