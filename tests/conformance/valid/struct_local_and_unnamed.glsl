// Structs declared inside functions, twice under one name, and fields named like other things.
struct light { float length, dot; vec2 step; };
struct Pair { light Pair, light; };
float first(float x) { struct Box { float v[2]; } b = Box(float[2](x, 0.5)); return b.v[0] * b.v[1]; }
float second(float x) { struct Box { int n; }; Box all[2] = Box[2](Box(1), Box(3)); return float(all[int(x * 2.0)].n) / 4.0; }
struct { float a; } lone;
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    Pair p = Pair(light(uv.x, uv.y, uv), light(0.1, 0.2, uv.yx));
    lone.a = p.Pair.length * p.light.step.x;
    float light = p.light.dot;
    fragColor = vec4(first(uv.x), second(uv.y), lone.a + light, 1.0);
}
