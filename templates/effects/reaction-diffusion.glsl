// Coral that grows from a few seeds, as two chemicals react and spread. Drag to add more.
// @size 480x270

uniform sampler2D dish; // @pass(shadergen/passes/dish-second.glsl) @filter(nearest)

uniform vec3 ground = vec3(0.05, 0.12, 0.2); // @color Ground
uniform vec3 rim = vec3(0.85, 0.3, 0.35);    // @color Edges
uniform vec3 crest = vec3(1.0, 0.85, 0.6);   // @color Crests

float amount(vec2 pixel, Inputs i) {
    return texture(dish, pixel / i.resolution).y;
}

vec4 effect(Inputs i) {
    vec2 p = i.fragCoord;
    float here = amount(p, i);
    vec2 slope = vec2(amount(p + vec2(1, 0), i) - amount(p - vec2(1, 0), i), amount(p + vec2(0, 1), i) - amount(p - vec2(0, 1), i));
    vec3 color = mix(mix(ground, rim, smoothstep(0.06, 0.22, here)), crest, smoothstep(0.22, 0.4, here));
    return vec4(color * (0.9 + 1.8 * (slope.x - slope.y)), 1.0);
}
