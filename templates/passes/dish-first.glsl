// Seeds the dish, and takes a frame's first step.

#include <shadergen/noise/hash.glsl>
#include <shadergen/passes/gray-scott.glsl>

uniform sampler2D dish; // @pass(dish-second.glsl) @filter(nearest)
uniform uint seed = 0u; // Seed

vec4 effect(Inputs i) {
    if (iFrame == 0) {
        const float CELL = 24.0;
        vec3 chance = random3(ivec2(i.fragCoord / CELL), seed);
        vec2 away = abs(mod(i.fragCoord, CELL) - floor(6.0 + 12.0 * chance.xy));
        return vec4(1.0, chance.z < 0.6 && away.x + away.y < 5.0 ? 0.5 : 0.0, 0.0, 1.0);
    }
    vec2 amounts = react(dish, i.uv);
    bool isTouched = iMouse.z > 0.0 && distance(i.fragCoord, iMouse.xy) < 4.0;
    return vec4(isTouched ? vec2(0.5) : amounts, 0.0, 1.0);
}
