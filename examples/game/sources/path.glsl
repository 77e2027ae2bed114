// Cobbles, with moss where the vertices are painted green. The second UV lays a worn patch over them.

uniform vec3 stone = vec3(0.6, 0.56, 0.5); // @color
uniform vec3 moss = vec3(0.25, 0.42, 0.12); // @color

void material(Inputs i, inout Material m) {
    vec2 waves = sin(12.566371 * i.uv);
    float cobble = sqrt(waves.x * waves.x * waves.y * waves.y + 0.02);
    float grown = smoothstep(-0.15, 0.15, i.color.g - 0.25 - 0.6 * cobble);
    float worn = smoothstep(0.35, 0.1, distance(i.uv2, vec2(0.5)));
    m.albedo = mix(stone * (0.4 + 0.6 * cobble), moss, grown) * (1.0 + 0.6 * worn);
    m.roughness = 0.9 - 0.3 * worn;
    m.height = 0.02 * cobble;
}
