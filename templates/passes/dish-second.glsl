// A frame's second step.

#include <shadergen/passes/gray-scott.glsl>

uniform sampler2D dish; // @pass(dish-first.glsl) @filter(nearest)

vec4 effect(Inputs i) {
    return vec4(react(dish, i.uv), 0.0, 1.0);
}
