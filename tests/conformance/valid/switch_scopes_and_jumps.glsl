// Variables shared between cases, nested switches, a uint selector, continue and return inside.
#define TWO 2
float pick(uint k) {
    switch (k) {
        default: return 0.9;
        case 0u: case 0xFFFFFFFFu: return 0.2;
        case uint(TWO): { return 0.5; }
    }
}
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    ivec2 cell = ivec2(fragCoord) / 16;
    vec3 c = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        switch (cell.x + i) {
            case 0:
                float shared_ = 0.1;
                const float lift = 0.05;
                c.r += shared_;
            case TWO: // falls in from above
                shared_ = 0.2;
                c.g += shared_ + lift;
                switch (cell.y) { case 1: c.b += 0.1; case 2: if (i > 1) break; c.r += 0.1; }
                break;
            case 3:
                for (int j = 0; ; j++) { if (j > cell.y) break; c.b += 0.05; }
                if (cell.y == 3) break;
                continue;
        }
        c += 0.03;
    }
    switch (cell.x) { case 5: ; }
    fragColor = vec4(c, pick(uint(cell.y - 1)));
}
