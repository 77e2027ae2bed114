// Rock, with snow in its hollows.

#include "stone" as rock
#include "snow.glsl" as snow

uniform float depth = 0.4; // @range(0, 1, 0.01) Depth of the snow
uniform float rock_relief = 1.0;

void material(Inputs i, inout Material m) {
    Material below = rock(i), above = snow(i);
    above.height += mix(0.05, 0.22, depth);
    m = mix(below, above, smoothstep(-0.002, 0.004, above.height - below.height));
}
