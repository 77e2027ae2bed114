// One step of Gray and Scott's model: y feeds on x, and both spread.
#pragma once

uniform float feed = 0.0545; // @range(0.01, 0.09, 0.0005) How fast the food is topped up
uniform float kill = 0.062;  // @range(0.04, 0.07, 0.0005) How fast the growth dies

vec2 react(sampler2D dish, vec2 uv) {
    vec2 here = texture(dish, uv).xy;
    vec2 spread = -here;
    for (int n = 0; n < 9; n++) {
        vec2 way = vec2(n % 3 - 1, n / 3 - 1);
        float weight = n == 4 ? 0.0 : n % 2 == 1 ? 0.2 : 0.05;
        spread += weight * texture(dish, uv + way / iResolution.xy).xy;
    }
    float eaten = here.x * here.y * here.y;
    return here + vec2(1.0, 0.5) * spread + vec2(feed * (1.0 - here.x) - eaten, eaten - (feed + kill) * here.y);
}
