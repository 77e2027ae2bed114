// What a traced shader is given; see lower/tracing/. `SIDE`, `traced`, `asked` and `where` are bound
// by the compiler.

// One question about one site, and the best answer so far.
struct Tape {
    int site;
    int query;
    // The clock counts the values that all sites note. Nothing is kept from `until` on.
    int clock;
    int until;
    int count;
    int keptAt;
    int keptCount;
    uint fault;
    uvec4 bits;
    uvec4 path;
};

Tape tape;

// Query 0 asks for a site's last value, 1 for the first of its worst, 2 for the first of the last run
// that is finite, infinite or NaN alike, and 3 + n for value n.
void keep(int site, uvec4 bits, uvec4 path) {
    if (site == tape.site && tape.clock < tape.until) {
        // Bits are compared, since a compiler may assume that there is no NaN.
        uvec4 sizes = bits & 0x7fffffffu;
        uint largest = max(max(sizes.x, sizes.y), max(sizes.z, sizes.w));
        uint fault = uint(largest >= 0x7f800000u) + uint(largest > 0x7f800000u);
        bool isWorse = tape.query == 1 && fault > tape.fault;
        bool isChanged = tape.query == 2 && fault != tape.fault;
        if (tape.query == 0 || isWorse || isChanged || tape.query == 3 + tape.count) {
            tape.keptAt = tape.clock;
            tape.keptCount = tape.count;
            tape.fault = fault;
            tape.bits = bits;
            tape.path = path;
        }
        tape.count++;
    }
}

void tick() {
    tape.clock++;
}

void note(int site, uvec4 bits, uvec4 path) {
    keep(site, bits, path);
    tick();
}

void stop() {
    tape.until = min(tape.until, tape.clock);
}

// A path is a stack of eight 16-bit numbers: of calls, and of loops' turns.
uvec4 pushed(uvec4 path, uint number) {
    return path << 16u | uvec4(number, path.xyz >> 16u);
}

uvec4 turned(uvec4 path) {
    return uvec4(path.x + uint((path.x & 0xffffu) < 0xffffu), path.yzw);
}

// Each 2x2 quad of the sheet computes the quad of the traced pixel, so that derivatives are right.
// Four quads answer one question, each with three words in floats that hold 24 bits exactly.
vec4 sheet(vec2 fragCoord) {
    ivec2 place = ivec2(fragCoord);
    int quad = place.y / 2 * (SIDE / 2) + place.x / 2;
    int question = quad / 4;
    uvec3 words = uvec3(0u);
    if (question < asked.y * asked.w) {
        int site = asked.x + question / asked.w;
        tape = Tape(site, asked.z + question % asked.w, 0, where.z, 0, -1, 0, 0u, uvec4(0u), uvec4(0u));
        traced(vec2(where.xy / 2 * 2 + place % 2) + 0.5);
        uvec3 rest = uvec3(tape.keptAt, tape.count, loopsStillRun(float(asked.w)));
        words = quad % 4 == 0 ? tape.bits.xyz : quad % 4 == 1 ? uvec3(tape.bits.w, tape.path.xy) : quad % 4 == 2 ? uvec3(tape.path.zw, tape.keptCount) : rest;
    }
    uvec3 high = words >> 24u;
    return vec4(words & 0xffffffu, high.x | high.y << 8u | high.z << 16u);
}
