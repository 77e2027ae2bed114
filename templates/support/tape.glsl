// What a traced shader is given; see lower/tracing/. `SIDE`, `traced`, `asked` and `where` are bound
// by the compiler.

// One question about one site, and the value of that site which was kept last.
struct Tape {
    int site;
    // Keeping ends with the value of this number, or with one whose magnitude has at least these bits.
    int wanted;
    uint threshold;
    // The clock counts the values that all sites note. Nothing is kept from `until` on.
    int clock;
    int until;
    int count;
    uint largest;
    int keptAt;
    int keptNumber;
    uvec4 bits;
    uvec4 path;
};

Tape tape;

// Bits are compared, since a compiler may assume that there is no NaN.
uint largestOf(uvec4 bits) {
    uvec4 sizes = bits & 0x7fffffffu;
    return max(max(sizes.x, sizes.y), max(sizes.z, sizes.w));
}

// This is inlined thousands of times. With a branch in it, or with what it decides fed back into the
// next decision, LLVM takes several times as long to compile a sheet.
bool keeps(int site, uint largest) {
    bool isAsked = site == tape.site && tape.clock < tape.until;
    tape.count += int(isAsked);
    bool isKept = isAsked && tape.count <= tape.wanted && tape.largest < tape.threshold;
    tape.largest = max(tape.largest, isAsked ? largest : 0u);
    tape.keptAt = isKept ? tape.clock : tape.keptAt;
    tape.keptNumber = isKept ? tape.count : tape.keptNumber;
    return isKept;
}

void keep(int site, uvec4 bits, uvec4 path) {
    bool isKept = keeps(site, largestOf(bits));
    tape.bits = isKept ? bits : tape.bits;
    tape.path = isKept ? path : tape.path;
}

void tick() {
    tape.clock++;
}

void note(int site, uvec4 bits, uvec4 path) {
    keep(site, bits, path);
    tick();
}

// The note of a hidden site, of which only the magnitude matters.
void watch(int site, uvec4 bits) {
    uint largest = largestOf(bits);
    bool isKept = keeps(site, largest);
    tape.bits.x = isKept ? largest : tape.bits.x;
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
        // Query 0 asks for the last value, 1 for the first NaN, 2 for the first that is not finite,
        // and 2 + n for value n. Where there is no such value, the answer is the last.
        int query = asked.z + question % asked.w;
        uint threshold = query == 1 ? 0x7f800001u : query == 2 ? 0x7f800000u : 0xffffffffu;
        tape = Tape(asked.x + question / asked.w, query > 2 ? query - 2 : 0x7fffffff, threshold, 0, where.z, 0, 0u, 0, 0, uvec4(0u), uvec4(0u));
        traced(vec2(where.xy / 2 * 2 + place % 2) + 0.5);
        uvec3 rest = uvec3(tape.keptAt, tape.keptNumber, loopsStillRun(float(asked.w)));
        words = quad % 4 == 0 ? tape.bits.xyz : quad % 4 == 1 ? uvec3(tape.bits.w, tape.path.xy) : quad % 4 == 2 ? uvec3(tape.path.zw, 0u) : rest;
    }
    uvec3 high = words >> 24u;
    return vec4(words & 0xffffffu, high.x | high.y << 8u | high.z << 16u);
}
