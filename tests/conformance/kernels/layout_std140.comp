#version 450
layout(local_size_x = 8) in;
struct Part { vec2 span; float weights[3]; bool isOn; };
struct Body { vec3 place; float mass; vec3 speed; Part parts[2]; mat3 inertia; mat2 turn; bvec3 locks; };
layout(std140, binding = 0) buffer Bodies { uint steps; vec3 gravity; Body bodies[]; };
layout(std140, binding = 1) readonly buffer Table { float gains[5]; vec2 pairs[3]; ivec3 cells[2]; mat4x2 wide; } table;
layout(std140, binding = 2) writeonly buffer Corners { vec3 corners[]; };
layout(std140, binding = 3) buffer Scalars { float scalars[]; };

void swap(inout float a, inout float b) { float c = a; a = b; b = c; }

void main() {
    uint n = gl_GlobalInvocationID.x + 16u * gl_WorkGroupID.y;
    Body body = bodies[n];
    body.place += body.inertia * gravity * table.gains[n % 5u];
    body.parts[n & 1u].span = body.turn * table.pairs[n % 3u] + table.wide[n & 3u];
    body.locks = not(body.locks).zxy;
    bodies[n + 32u] = body;
    bodies[n].speed.zx = vec2(table.cells[n & 1u]);
    bodies[n].parts[1] = body.parts[0];
    bodies[n].parts[0].isOn = body.parts[1].isOn != body.locks.y;
    bodies[n].turn[n & 1u][1] *= 2.0;
    bodies[n].inertia = transpose(bodies[n].inertia);
    swap(bodies[n].mass, bodies[n].parts[0].weights[n % 3u]);
    corners[n] = vec3(bodies.length(), corners.length(), scalars.length() + table.gains.length());
    scalars[n]++;
    if (n == 0u) steps += 1u;
}
