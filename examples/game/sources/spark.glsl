// A spark, which adds its light to what is behind it.
// @additive
// @unshaded

uniform vec3 glow = vec3(1.0, 0.6, 0.2); // @instance @color

void material(Inputs i, inout Material m) {
    vec2 p = 2.0 * i.uv - 1.0;
    float core = max(1.0 - length(p), 0.0);
    m.albedo = glow;
    m.emission = vec3(pow(core, 8.0));
    m.alpha = core * (core * core + exp(-60.0 * abs(p.x * p.y)));
}
