// Fills a part of a grid. `sampled` is given a call of the function that `@grid` marks.
layout(local_size_x = 64) in;

// The host computes the coordinates of each axis in turn, so that no GPU rounds them its own way.
layout(std430) readonly buffer GridRequest {
    int countX, countY, first, count, two;
    float coordinates[];
} request;
layout(std430) writeonly buffer GridResult {
    uint wasCut;
    float samples[];
} result;

float sampled(vec3 p) { return p.x; }

void main() {
    int n = int(gl_GlobalInvocationID.x);
    if (n >= request.count) {
        return;
    }
    int index = request.first + n, row = index / request.countX;
    float x = request.coordinates[index % request.countX];
    float y = request.coordinates[request.countX + row % request.countY];
    float z = request.coordinates[request.countX + request.countY + row / request.countY];
    result.samples[n] = sampled(vec3(x, y, z));
    // Mesa's software driver leaves every loop after 65,535 iterations in all, and so this one.
    int rounds = 0;
    for (int i = 0; i < request.two; i++) {
        rounds = 2 * rounds + 1;
    }
    if (rounds != 3) {
        result.wasCut = 1u;
    }
}
