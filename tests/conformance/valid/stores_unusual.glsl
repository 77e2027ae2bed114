// Compound stores whose targets have side effects, on matrices, swizzles and a large global array.
float table[64];
mat2x3 shared_[2];
int next(inout int i) { return i++ & 1; }
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    ivec2 p = ivec2(fragCoord);
    for (int k = 0; k < table.length(); k++) table[k] = float(k) / 64.0;
    int i = p.x / 8, counts[2] = int[2](p.y + 3, 11);
    counts[next(i)] %= 4;
    shared_ = mat2x3[2](mat2x3(vec3(0.1), vec3(0.2)), mat2x3(vec3(0.3), vec3(0.4)));
    mat2x3 before = shared_[next(i)]++;
    shared_[next(i)] /= 2.0;
    shared_[0][i & 1].zx -= 0.125;
    shared_[1][1][p.y % 3] *= 0.5;
    vec4 v[2] = vec4[2](vec4(0.1), vec4(0.2));
    v[next(i)].wy += vec2(0.3, 0.1);
    (v[0]).xz++;
    vec3 c = before[1] + 0.25 * (shared_[0] + shared_[1]) * vec2(0.5);
    fragColor = vec4(c * v[1].wyx + v[0].xyw * 0.2, table[p.x] * float(counts[0] % 8 + i % 4) / 12.0);
}
