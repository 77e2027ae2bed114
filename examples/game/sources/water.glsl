// Gerstner waves over whatever has been drawn, which bends, fades with depth and gets a rim of foam.

uniform sampler2D screen; // @screen
uniform sampler2D depth; // @depth
uniform vec3 deep = vec3(0.03, 0.3, 0.38); // @color
uniform float clarity = 1.5; // @range(0.1, 10) How far one sees into it

vec3 wave(vec2 p, float time, vec2 heading, float size) {
    float k = 6.2831853 / size;
    float angle = k * dot(heading, p) - sqrt(9.8 * k) * 0.3 * time;
    return 0.2 / k * vec3(heading * cos(angle), sin(angle));
}

// It rises along the mesh's normal, so the swatch, which stands upright, has waves too.
vec3 displacement(Inputs i) {
    vec3 across = cross(i.normal, vec3(1.0, 0.0, 0.0));
    vec2 p = vec2(i.worldPosition.x, dot(i.worldPosition, across));
    vec3 sum = wave(p, i.time, vec2(0.8, 0.6), 0.45) + wave(p, i.time, vec2(-0.28, 0.96), 0.27);
    return mat3(vec3(1.0, 0.0, 0.0), across, i.normal) * sum;
}

void material(Inputs i, inout Material m) {
    float below = texture(depth, i.screenUv).r - i.depth;
    vec3 tilt = i.normal - i.baseNormal;
    vec2 bent = i.screenUv + 0.06 * min(below, 1.0) / i.depth * vec2(tilt.x, tilt.y - tilt.z);
    // What stands in front of the water must not be bent into it.
    bent = texture(depth, bent).r > i.depth ? bent : i.screenUv;
    float seen = exp(-max(below, 0.0) / clarity);
    float foam = smoothstep(0.12, 0.0, below);
    m.albedo = mix(deep * (1.0 - seen), vec3(0.9), foam);
    m.emission = texture(screen, bent).rgb * seen * (1.0 - foam);
    m.roughness = 0.25 + 0.6 * foam;
}
