// The standard scene: what lies behind a material where there is no engine.
// Three balls are sunk in a tiled floor, which falls away from the swatch's left edge.

// The distance from the camera, and the colour in linear light.
float sceneAt(vec2 uv, out vec3 color) {
    const vec3 BALLS[3] = vec3[3](vec3(0.3, 0.7, 0.15), vec3(0.7, 0.35, 0.2), vec3(0.8, 0.82, 0.1));
    const vec3 TINTS[3] = vec3[3](vec3(0.8, 0.08, 0.05), vec3(0.05, 0.25, 0.8), vec3(0.9, 0.65, 0.05));
    vec2 waves = sin(25.132741 * uv);
    color = mix(vec3(0.2, 0.17, 0.12), vec3(0.75, 0.68, 0.5), smoothstep(-0.05, 0.05, waves.x * waves.y));
    float depth = 1.0 + 2.0 * uv.x;
    for (int n = 0; n < 3; n++) {
        vec2 aside = (uv - BALLS[n].xy) / BALLS[n].z;
        float rise = max(1.0 - dot(aside, aside), 0.0);
        float light = 0.3 + 0.7 * max(dot(vec3(aside, rise), vec3(-0.45, 0.55, 0.7)), 0.0);
        color = mix(color, TINTS[n] * light, smoothstep(0.0, 0.06, rise));
        depth -= 3.5 * BALLS[n].z * rise;
    }
    return depth;
}
