// Initialiser lists, swizzled scalars, run-time consts and mixed signs.
struct Lamp { vec2 at; float power; };
const Lamp LAMPS[] = {{{0.2, 0.3}, 1}, {vec2(0.8), 0.5},};
uniform float gain = 3 / 4.;
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    const vec2 uv = fragCoord / iResolution.xy;
    const float near = 1 - distance(uv, LAMPS[int(uv.x * 2)].at);
    uint n = 3;
    n += int(fragCoord.y) % 5;
    mat2 m = {{1, 0}, {uv.x, 2}};
    vec3 c = mix(near.xxx * gain, vec3(inverse(m)[1] + 0.5, n / 8.), 0.5);
    fragColor = vec4(pow(clamp(c, 0, 1), vec3(2)), max(0, uv.length() / 2.));
}
