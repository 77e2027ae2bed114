#version 310 es
// groups = 3, 2, 2
layout(local_size_x = 2, local_size_y = 3, local_size_z = 2) in;
layout(std430, binding = 0) buffer Ids { uvec4 ids[]; };
uniform uint salt;
const uint WIDTH = gl_WorkGroupSize.x;

uint joined(uvec3 v) { return v.x | v.y << 8 | v.z << 16; }

uint place() {
    uvec3 all = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
    return at.x + all.x * (at.y + all.y * at.z);
}

void main() {
    ids[place()] = uvec4(joined(gl_LocalInvocationID), joined(gl_WorkGroupID), gl_LocalInvocationIndex, salt + WIDTH);
}
