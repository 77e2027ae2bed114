#version 450
// The last workgroups lie outside the images, where loads give zero and stores are dropped.
// groups = 3, 3, 1
layout(local_size_x = 8, local_size_y = 4) in;
layout(rgba8, binding = 0) uniform image2D photo; // only read, though not declared so
layout(rgba16f, binding = 1) uniform writeonly image2D glow;
layout(rgba32f, binding = 2) uniform image3D volume;
layout(r32f, binding = 3) uniform image2DArray sheets;
layout(rgba8i, binding = 4) uniform iimage2D marks;
layout(r32ui, binding = 5) uniform uimage2D counts;
uniform sampler2D map;
uniform sampler2DShadow depths;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = imageLoad(photo, at) + vec4(imageLoad(photo, at + ivec2(-1, 1)).rgb, 0.0);
    sum.a += texture(depths, vec3((vec2(at) + 0.5) / vec2(16, 8), 0.5));
    imageStore(glow, at, sum + texelFetch(map, at % textureSize(map, 0), 0));
    imageStore(volume, ivec3(at, 1), imageLoad(volume, ivec3(at, 2)) + vec4(imageSize(volume), 0));
    imageStore(sheets, ivec3(at, 3), imageLoad(sheets, ivec3(at, 0)).rrgg * imageSize(sheets).z);
    imageStore(marks, at, imageLoad(marks, at).wzyx - imageSize(marks).xyxy);
    imageAtomicAdd(counts, at / 4, uint(at.x));
    imageAtomicMax(counts, ivec2(9, 7), uint(at.x * at.y));
}
