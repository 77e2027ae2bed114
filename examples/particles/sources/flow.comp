// Moves particles through curl noise. Each column of the images is one thread of them, which
// leaves a ring at one point.
#include <shadergen/noise/hash.glsl>
#include <shadergen/noise/warp.glsl>

layout(local_size_x = 8, local_size_y = 8) in;

struct Particle {
    vec3 position;
    uint births; // 0 in a new buffer, so that every particle starts on the ring
};

layout(std430) buffer Particles { Particle particles[]; };
// What is drawn: the position and the share of its life that is over, and the velocity.
layout(rgba32f) uniform writeonly image2D places;
layout(rgba32f) uniform writeonly image2D motions;

uniform float time; // Seconds since the start
uniform float delta = 0.016; // Seconds since the last step
uniform float life = 8.0; // @range(1, 20) Seconds
uniform float turbulence = 0.07; // @range(0, 0.3)

vec3 velocity(vec3 p) {
    vec3 eddies = curl(0.7 * p + vec3(0.0, -0.012 * time, 0.0), 7u);
    vec3 whirl = vec3(-p.z, 0.0, p.x) / (0.6 + dot(p.xz, p.xz));
    return turbulence * eddies + 0.45 * whirl;
}

vec3 birthplace(ivec2 cell, int threads) {
    float angle = 6.2831853 * float(cell.x) / float(threads);
    vec3 scatter = 0.07 * (random3(cell.x, 1u) - 0.5) + 0.0015 * (random3(cell, 2u) - 0.5);
    return 1.05 * vec3(cos(angle), 0.0, sin(angle)) + scatter;
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = imageSize(places);
    if (any(greaterThanEqual(cell, size))) return;
    int index = cell.y * size.x + cell.x;
    Particle particle = particles[index];

    // A thread's particles are born in turn. Until its first birth, a particle has no size.
    float lives = max(time / life - (float(cell.y) + random1(cell.x, 3u)) / float(size.y), 0.0);
    uint births = uint(ceil(lives));
    float age = fract(lives), seconds = delta;
    if (births != particle.births || births == 0u) {
        particle = Particle(birthplace(cell, size.x), births);
        seconds = min(delta, age * life);
    }

    // The velocity halfway through the step keeps a particle from spiralling out of an eddy.
    vec3 motion = velocity(particle.position + 0.5 * seconds * velocity(particle.position));
    particle.position += seconds * motion;

    particles[index] = particle;
    imageStore(places, cell, vec4(particle.position, age));
    imageStore(motions, cell, vec4(motion, 0.0));
}
