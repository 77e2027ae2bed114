// Painted steel that is rusting through. It brings its own noise.

uniform float wear = 0.5;
uniform vec3 paint = vec3(0.15, 0.4, 0.45); // @color

float hash(vec2 p) {
    uvec2 q = uvec2(ivec2(p)) * uvec2(1597334673u, 3812015801u);
    return float((q.x ^ q.y) * 1597334673u) / 4294967296.0;
}

float noise(vec2 p) {
    vec2 cell = floor(p);
    vec2 f = fract(p);
    f = f * f * (3.0 - 2.0 * f);
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), f.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), f.x), f.y);
}

float fbm(vec2 p) {
    float value = 0.0;
    float amplitude = 0.5;
    for (int n = 0; n < 5; n++) {
        value += amplitude * noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
        amplitude *= 0.5;
    }
    return value;
}

void material(Inputs i, inout Material m) {
    float decay = fbm(i.uv * 3.0) + wear - 0.5;
    float flakes = noise(i.uv * 70.0);
    float bare = smoothstep(0.48, 0.5, decay);
    float rusty = smoothstep(0.51, 0.56, decay + 0.04 * flakes);
    vec3 rust = mix(vec3(0.12, 0.03, 0.01), vec3(0.45, 0.15, 0.03), flakes);
    m.albedo = mix(mix(paint, vec3(0.55), bare), rust, rusty);
    m.metallic = bare * (1.0 - rusty);
    m.roughness = mix(0.45, 0.9, rusty);
    m.height = 0.002 * rusty * flakes - 0.0005 * bare;
}
