// Functions and variables named like the ones that a translator adds.
float floorMod(float x, float y) { return x * y; }
float hermiteStep(float a, float b, float x) { return a + b * x; }
int remainder(int a, int b) { return a + b; }
vec4 shade(vec2 fragCoord) { return vec4(fragCoord / 64.0, 0.0, 0.0); }
void store(inout float u_output) { u_output *= 0.5; }
void bake() {}
const float u_origin = 0.25, u_resolution = 0.5, vs_main = 0.125, canvasSize = 1.0, Params = 0.5;
float _leading, trailing_, u_time;
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 c = shade(fragCoord);
    _leading = u_origin; trailing_ = u_resolution * vs_main * canvasSize; u_time = Params;
    c.r = floorMod(mod(c.r, 0.3), 2.0) + trailing_;
    c.b = hermiteStep(0.1, 0.5, smoothstep(1.0, c.r, c.g)) * u_time;
    c.a = float(remainder(int(fragCoord.x) % 4, 1)) / 4.0 * _leading;
    store(c.g);
    bake();
    fragColor = c;
}
