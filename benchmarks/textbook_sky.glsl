// The baseline for sky-clouds: a float clock, and colours that the host has made linear already.
// It is valid as both GLSL ES and gdshader.

uniform float clock;
uniform vec4 shape; // scale, coverage, softness, warp
uniform vec3 above;
uniform vec3 below;
uniform vec3 bright;
uniform vec3 dark;

uint stir(uint n) {
    n = (n ^ (n >> 16u)) * 0x85ebca6bu;
    n = (n ^ (n >> 13u)) * 0xc2b2ae35u;
    return n ^ (n >> 16u);
}

float post(ivec2 at) {
    return float(stir(stir(uint(at.y)) ^ uint(at.x))) / 4294967296.0;
}

float layers(vec2 p) {
    float total = 0.0;
    float weight = 0.5;
    for (int n = 0; n < 5; n++) {
        ivec2 at = ivec2(floor(p));
        vec2 t = fract(p);
        t *= t * (3.0 - 2.0 * t);
        float near = mix(post(at), post(at + ivec2(1, 0)), t.x);
        total += weight * mix(near, mix(post(at + ivec2(0, 1)), post(at + ivec2(1)), t.x), t.y);
        p = vec2(1.6 * p.x - 1.2 * p.y + 17.3, 1.2 * p.x + 1.6 * p.y + 9.1);
        weight *= 0.5;
    }
    return total;
}

vec4 paint(vec2 place) {
    vec2 p = place * vec2(1.0, 1.8) * shape.x;
    vec2 push = vec2(layers(p + vec2(0.0, 0.3 * clock)), layers(p + vec2(5.2, 1.3) - 0.2 * clock));
    float excess = layers(p + shape.w * push + vec2(clock, 0.0)) + shape.y - 1.0;
    vec3 cloud = mix(bright, dark, 0.8 * smoothstep(0.0, 0.35, excess));
    vec3 glow = mix(mix(below, above, sqrt(place.y)), cloud, smoothstep(0.0, shape.z, excess));
    glow = clamp(glow, 0.0, 1.0);
    vec3 curve = 1.055 * pow(glow, vec3(1.0 / 2.4)) - 0.055;
    return vec4(mix(12.92 * glow, curve, step(0.0031308, glow)), 1.0);
}
