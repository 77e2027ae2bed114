// `a < b, c > d` looks like a template to WGSL; `<` before `>>` and `>=` too.
float both(bool a, bool b) { return 0.25 * float(a) + 0.5 * float(b); }
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    ivec2 p = ivec2(fragCoord);
    int a = p.x, b = p.y;
    bvec3 v = bvec3(a < b, b >= 20, a < b >> 1);
    float picked = a < b ? float(b > 40) : 0.5;
    fragColor = vec4(both(a < 30, b > (a)), dot(vec3(v), vec3(0.3)), picked, (a < b) != (a > 9));
}
