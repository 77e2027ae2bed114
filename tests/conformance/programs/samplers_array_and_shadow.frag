#version 300 es
precision highp float;
uniform highp sampler2DArray layers;
uniform highp sampler2DShadow sun;
uniform highp sampler2DArrayShadow cascades;
in vec3 at;
out vec4 color;

float shadowed(highp sampler2DShadow map, vec3 p) { return texture(map, p); }

void main() {
    float depth = 0.5 + 0.4 * at.z, layer = floor(gl_FragCoord.x / 6.0) - 1.3;
    ivec3 size = textureSize(layers, 0);
    color = texture(layers, vec3(at.xy, layer)) + texelFetch(layers, ivec3(gl_FragCoord.xyx) % size, 0);
    color.r += shadowed(sun, vec3(at.xy, depth)) + textureProj(sun, 2.0 * vec4(at.yx, depth, 1.0));
    color.g += texture(cascades, vec4(at.xy, layer, depth));
    color.b += textureOffset(sun, vec3(at.xy, depth), ivec2(-2, 1));
    color.a += textureLod(sun, vec3(at.yx, depth), 0.0) + float(textureSize(sun, 0).y) / 16.0;
    color /= 4.0;
}
