#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(r8, binding = 0) uniform image2D grey;
layout(rg16f, binding = 1) uniform image2D flow;
layout(rgba8_snorm, binding = 2) uniform image2D normals;
layout(rg32f, binding = 3) uniform image2D pairs;
layout(r16ui, binding = 4) uniform uimage2D labels;
layout(rgba16, binding = 5) uniform image2D deep;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(pairs, at, imageLoad(flow, at).wzyx + imageLoad(grey, at) + imageLoad(normals, at));
    imageStore(grey, at, vec4(at.x - 2) / 5.0);
    imageStore(flow, at, imageLoad(deep, at));
    imageStore(normals, at, -imageLoad(normals, at).gbar);
    imageStore(labels, at, imageLoad(labels, at) * 600u);
    imageStore(deep, at, imageLoad(deep, at).abgr);
}
