// A declaration as a condition, dangling else, empty bodies, dead code and values left unused.
float total;
void add(float x) { total += x; }
float forever(float x) { while (true) { if (x > 1.0) return x - 1.0; x += 0.37; } }
float early(float x) { return x; x = 5.0; return x; }
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    total = 0.0;
    int n = 0;
    while (bool more = n < int(uv.x * 4.0)) n += more ? 1 : 5;
    if (uv.x > 0.5) if (uv.y > 0.5) add(0.1); else add(0.3);
    uv.y > 0.25 ? add(0.2) : add(0.05);
    if (uv.x > 0.9); else add(0.1);
    for (int i = 0; i++ < 3;);
    ;;{}
    uv.x + 1.0;
    sin(total += 0.05);
    float;
    add(-(n, -0.1 * uv.x) - -(n, -uv.y) * 0.1);
    do { if (uv.y > 0.75) break; add(0.1); } while (false);
    fragColor = vec4(total, float(n) / 4.0, forever(uv.y) + early(0.1), 1.0);
}
