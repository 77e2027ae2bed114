// Draws each particle as one thin triangle that points where it goes. It needs no attributes.

uniform sampler2D places; // @filter(nearest)
uniform sampler2D motions; // @filter(nearest)
uniform float width = 0.0022; // @range(0.001, 0.05)
uniform float trail = 0.12; // @range(0, 0.5) Seconds

out vec3 glow;

// From embers through rose to the blue of the night.
vec3 colorAt(float age) {
    vec3 color = mix(vec3(1.0, 0.93, 0.66), vec3(1.0, 0.5, 0.22), smoothstep(0.0, 0.16, age));
    color = mix(color, vec3(0.93, 0.22, 0.45), smoothstep(0.12, 0.4, age));
    color = mix(color, vec3(0.42, 0.3, 0.95), smoothstep(0.36, 0.66, age));
    return mix(color, vec3(0.15, 0.72, 0.95), smoothstep(0.62, 0.92, age));
}

void main() {
    int index = gl_VertexID / 3, corner = gl_VertexID % 3, threads = textureSize(places, 0).x;
    ivec2 cell = ivec2(index % threads, index / threads);
    vec4 place = texelFetch(places, cell, 0);
    vec3 head = (modelViewMatrix * vec4(place.xyz, 1.0)).xyz;
    vec3 motion = mat3(modelViewMatrix) * texelFetch(motions, cell, 0).xyz + 1e-6;

    float age = place.w, size = smoothstep(0.0, 0.01, age) * (1.0 - smoothstep(0.6, 1.0, age));
    vec3 across = width * size * normalize(cross(motion, head));
    vec3 offset = corner == 0 ? -trail * motion : corner == 1 ? across : -across;
    gl_Position = projectionMatrix * vec4(head + offset, 1.0);

    // A thread is lit like a hair: most where it lies across the light. Far ones sink into the dark.
    float along = dot(normalize(motion), normalize(vec3(-0.5, 0.8, 0.35)));
    float sheen = 1.0 - along * along;
    float nearness = smoothstep(-2.2, 0.5, head.z - modelViewMatrix[3].z);
    vec3 lit = colorAt(age) * (0.6 + 0.4 * sheen) + 0.22 * pow(sheen, 40.0);
    glow = mix(vec3(0.04, 0.04, 0.11), lit, 0.15 + 0.85 * nearness);
}
