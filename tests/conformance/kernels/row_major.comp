#version 450
layout(local_size_x = 4, local_size_y = 2) in;
struct Frame { mat2x3 shear; float scale; };
layout(std430, row_major, binding = 0) buffer Frames { mat3x2 first; layout(column_major) mat3x2 second; Frame frames[]; };
layout(std140, binding = 1) buffer Turns { layout(row_major) mat2 turns[]; };
layout(std140, row_major, binding = 0) uniform Settings { mat4x3 view; };

void main() {
    uint n = gl_LocalInvocationIndex + 8u * (gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y);
    Frame frame = frames[n];
    turns[n] *= (first + second) * frame.shear;
    turns[n][1].x += frames[n].shear[n & 1u][n % 3u];
    frames[n].shear[0] = view * vec4(frame.shear[1], frame.scale);
    frames[n + 32u] = frame;
}
