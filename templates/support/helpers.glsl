// Stand-ins for what some target lacks or leaves undefined. A transform asks for one by name
// and says what the type names T and S mean. F, I, U and B are the types of T's size.

// Like smoothstep, but also defined when the edges are reversed.
T hermiteStep(S edge0, S edge1, T x) {
    T t = clamp((x - edge0) / (edge1 - edge0), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

// Like %, but also defined for negative operands: the result has the sign of a.
T remainder(T a, S b) {
    return a - b * (a / b);
}

// GLSL's mod: the result has the sign of y.
T floorMod(T x, S y) {
    return x - y * floor(x / y);
}

T splitFraction(T x, out T whole) {
    whole = trunc(x);
    return x - whole;
}

// Hides a constant from the compiler, which would refuse it.
T atRunTime(T value) {
    return value;
}

// The sRGB curve, within one part in 15,000 up to white and 0.25% up to 16. Software renderers run
// this for every pixel, and take several times as long over pow.
vec3 toLinear(vec3 srgb) {
    vec3 t = srgb * (1.0 / 12.92);
    vec3 curve = ((t + 3.6980713) * t + 0.6298643) * t + 0.014160309;
    curve = (curve * t + 7.4221567e-5) * t + 1.3000777e-7;
    curve *= 113.95594 / ((t + 0.45940385) * t + 0.017509461);
    return mix(curve, t, lessThanEqual(t, vec3(0.0031308)));
}

vec3 toSrgb(vec3 light) {
    vec3 curve = 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055;
    return mix(light * 12.92, curve, greaterThan(light, vec3(0.0031308)));
}

// Clamps and encodes, but lets NaN through so that it cannot pass for a colour.
vec4 toDisplay(vec4 color) {
    vec4 c = mix(clamp(color, 0.0, 1.0), color, isnan(color));
    return vec4(toSrgb(c.rgb), c.a);
}

vec4 toBrightDisplay(vec4 color) {
    return vec4(toSrgb(color.rgb), color.a);
}

// Compares bits, since a compiler may assume that there is no NaN.
vec4 watched(vec4 value, float middle, uvec4 reach, vec4 alarm) {
    uvec4 away = floatBitsToUint(value - middle) & 0x7fffffffu;
    return any(greaterThan(away, reach)) ? alarm : value;
}

// Some renderers convert colours to linear light. Then gray, set to 0.5, arrives as 0.214.
vec3 engineToLinear(vec3 color, vec3 gray) {
    if (gray.r < 0.4) {
        return color;
    }
    return toLinear(color);
}

// Some renderers convert colours to linear light. Then gray, set to 0.5, arrives as 0.214.
vec3 engineToSrgb(vec3 color, vec3 gray) {
    if (gray.r < 0.4) {
        return toSrgb(color);
    }
    return color;
}

// A renderer that has converted gray to linear light wants the result in linear light too.
vec4 srgbToEngine(vec4 color, vec3 gray) {
    if (gray.r < 0.4) {
        return vec4(toLinear(color.rgb), color.a);
    }
    return color;
}

// dot, added up in one order on every driver: a hash would magnify any difference.
float orderedDot3(vec3 a, vec3 b) {
    vec3 terms = a * b;
    return terms.z + terms.y + terms.x;
}

// dot, added up in one order on every driver: a hash would magnify any difference.
float orderedDot4(vec4 a, vec4 b) {
    vec4 terms = a * b;
    return terms.w + terms.z + terms.y + terms.x;
}

T mirrored(T coordinate) {
    return 1.0 - abs(2.0 * fract(0.5 * coordinate) - 1.0);
}

vec2 choose2(vec2 a, vec2 b, bvec2 takesB) {
    return vec2(takesB.x ? b.x : a.x, takesB.y ? b.y : a.y);
}

vec3 choose3(vec3 a, vec3 b, bvec3 takesB) {
    return vec3(takesB.x ? b.x : a.x, takesB.y ? b.y : a.y, takesB.z ? b.z : a.z);
}

vec4 choose4(vec4 a, vec4 b, bvec4 takesB) {
    return vec4(takesB.x ? b.x : a.x, takesB.y ? b.y : a.y, takesB.z ? b.z : a.z, takesB.w ? b.w : a.w);
}

T fraction(T x) {
    return x - floor(x);
}

T blend(T a, T b, T t) {
    return a * (1.0 - t) + b * t;
}

// As on a GPU, a NaN is passed over.
float smaller(float a, float b) {
    return b < a || isnan(a) ? b : a;
}

// As on a GPU, a NaN is passed over.
float larger(float a, float b) {
    return b > a || isnan(a) ? b : a;
}

// As on a GPU, a NaN gives the lower end.
float clamped(float x, float low, float high) {
    float raised = x > low ? x : low;
    return raised < high ? raised : high;
}

// abs(float(int(bits))), with less work for the units that compute floats.
float magnitudeOf(uint bits) {
    uint negative = 0u - (bits >> 31u);
    return float((bits ^ negative) - negative);
}

T signOf(T x) {
    return x > T(0) ? T(1) : x < T(0) ? T(-1) : x;
}

// A half goes to the even neighbour.
T nearestEven(T x) {
    T below = floor(x);
    bool isOdd = below - 2.0 * floor(0.5 * below) > 0.0;
    return x - below > 0.5 || (x - below == 0.5 && isOdd) ? below + 1.0 : below;
}

// A GPU gives some number for a division by zero, where a CPU would stop.
int signedQuotient(int a, int b) {
    return b == 0 ? 0 : b == -1 ? int(0u - uint(a)) : a / b;
}

T slopeWidth(T x) {
    return abs(dFdx(x)) + abs(dFdy(x));
}

T inverseSinh(T x) {
    return sign(x) * log(abs(x) + sqrt(x * x + 1.0));
}

T inverseCosh(T x) {
    return log(x + sqrt(x * x - 1.0));
}

T inverseTanh(T x) {
    return 0.5 * log((1.0 + x) / (1.0 - x));
}

mat2 inverse2(mat2 m) {
    return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));
}

mat3 inverse3(mat3 m) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(cofactors) * (1.0 / dot(m[0], cofactors[0]));
}

mat4 inverse4(mat4 m) {
    vec3 s = cross(m[0].xyz, m[1].xyz);
    vec3 t = cross(m[2].xyz, m[3].xyz);
    vec3 u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    vec3 v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    vec4 row0 = vec4(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t));
    vec4 row1 = vec4(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t));
    vec4 row2 = vec4(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s));
    vec4 row3 = vec4(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s));
    return transpose(mat4(row0, row1, row2, row3)) * (1.0 / (dot(s, v) + dot(t, u)));
}

// The bits of the nearest 16-bit float.
uint toHalf(float x) {
    uint signBit = (floatBitsToUint(x) >> 16u) & 0x8000u;
    uint magnitude = floatBitsToUint(x) & 0x7fffffffu;
    if (magnitude > 0x7f800000u) {
        return 0x7e00u;
    }
    if (magnitude < 0x38800000u) {
        return signBit | uint(roundEven(abs(x) * 16777216.0));
    }
    uint rounded = magnitude - 0x38000000u + 0xfffu + ((magnitude >> 13u) & 1u);
    return signBit | min(rounded >> 13u, 0x7c00u);
}

// The value of the 16-bit float in the low bits.
float fromHalf(uint bits) {
    uint magnitude = bits & 0x7fffu;
    uint bias = magnitude >= 0x7c00u ? 0x70000000u : 0x38000000u;
    float normal = uintBitsToFloat((magnitude << 13u) + bias);
    float value = magnitude < 0x400u ? float(magnitude) / 16777216.0 : normal;
    return (bits & 0x8000u) == 0u ? value : -value;
}

uint toSnorm(float x) {
    return uint(int(roundEven(clamp(x, -1.0, 1.0) * 32767.0))) & 0xffffu;
}

float fromSnorm(uint bits) {
    return max(float(int(bits << 16u) >> 16) / 32767.0, -1.0);
}

uint toUnorm(float x) {
    return uint(roundEven(clamp(x, 0.0, 1.0) * 65535.0));
}

float fromUnorm(uint bits) {
    return float(bits & 0xffffu) / 65535.0;
}

// False once the driver has begun to leave loops early. `size` is any positive uniform: it keeps
// the compiler from counting the rounds itself.
bool loopsStillRun(float size) {
    int rounds = size > 0.0 ? 3 : 4;
    int trace = 0;
    for (int i = 0; i < rounds; i++) {
        trace = trace * 2 + 1;
    }
    return trace == 7;
}

T smoothstepSlope(S from, S to, T x) {
    S perUnit = sign(to - from) / max(abs(to - from), 1e-14);
    T t = clamp((x - from) * perUnit, 0.0, 1.0);
    return 6.0 * perUnit * t * (1.0 - t);
}

// A slope that has overflowed belongs to a value that has levelled off.
T finiteRate(T rate) {
    return abs(rate) < 3e38 ? rate : 0.0;
}

// A slope that has overflowed belongs to a value that has levelled off.
T finiteRates(T rates) {
    return mix(T(0.0), rates, lessThan(abs(rates), T(3e38)));
}

// log2(exp2(a) + exp2(b)), with no overflow on the way.
T addLogs(T a, T b) {
    T peak = max(a, b);
    return peak + log2(exp2(a - peak) + exp2(b - peak));
}

T normalized(T v) {
    return v * inversesqrt(dot(v, v));
}

T reflected(T incident, T normal) {
    return incident - 2.0 * dot(normal, incident) * normal;
}

T refracted(T incident, T normal, float ratio) {
    float cosine = dot(normal, incident);
    float squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    return squared < 0.0 ? T(0.0) : ratio * incident - (ratio * cosine + sqrt(max(squared, 0.0))) * normal;
}

T facingForward(T normal, T incident, T reference) {
    return dot(reference, incident) < 0.0 ? normal : -normal;
}

vec2 flipped(vec2 uv) {
    return vec2(uv.x, 1.0 - uv.y);
}

ivec2 flippedTexel(ivec2 texel, ivec2 size) {
    return ivec2(texel.x, size.y - 1 - texel.y);
}

// The width and height of a pass, and the row of its texture at which it starts.
ivec3 passArea(sampler2D state, bool isPacked) {
    return ivec3(textureSize(state, 0) / (isPacked ? 2 : 1), 0);
}

// The same for one mipmap level, in a texture that has them all below each other.
ivec3 stackedArea(sampler2D state, bool isPacked, int level) {
    ivec2 size = passArea(state, isPacked).xy / ivec2(1, 2) - ivec2(0, 16);
    int row = (size.y - (size.y >> level) + level) * (isPacked ? 4 : 2);
    return ivec3(max(size >> level, 1), row);
}

// If packed, each quarter of the area has the four bytes of one channel. The second starts at an even texel.
vec4 passTexel(sampler2D state, ivec2 texel, ivec3 area, bool isPacked) {
    ivec2 first = texel + ivec2(0, area.z);
    vec4 value = texelFetch(state, first, 0);
    if (isPacked) {
        ivec2 second = first + area.xy + (area.xy & 1);
        mat4 quarters = mat4(
            value, texelFetch(state, ivec2(second.x, first.y), 0),
            texelFetch(state, ivec2(first.x, second.y), 0), texelFetch(state, second, 0));
        mat4 bytes = transpose(quarters) * 255.0;
        value = uintBitsToFloat(uvec4(bytes[0] + 0.5) | uvec4(bytes[1] + 0.5) << 8u | uvec4(bytes[2] + 0.5) << 16u | uvec4(bytes[3] + 0.5) << 24u);
    }
    return all(lessThan(uvec2(texel), uvec2(area.xy))) ? value : vec4(0.0);
}

// Filters as a GPU does, in 256ths of a texel, so that a texel's centre gives just that texel.
vec4 passLookup(sampler2D state, vec2 uv, ivec3 area, bool isPacked, bool isLinear, bool repeats) {
    vec2 size = vec2(area.xy);
    vec2 at = isLinear ? round(256.0 * (uv * size - 0.5)) / 256.0 : floor(uv * size);
    vec4 sum = vec4(0.0);
    for (int n = 0; n < (isLinear ? 4 : 1); n++) {
        vec2 corner = floor(at) + vec2(n & 1, n >> 1);
        vec2 weights = 1.0 - abs(at - corner);
        ivec2 texel = ivec2(repeats ? mod(corner + 0.5, size) : clamp(corner, vec2(0.0), size - 1.0));
        if (weights.x * weights.y > 0.0) {
            sum += weights.x * weights.y * passTexel(state, texel, area, isPacked);
        }
    }
    return sum;
}

// The mipmap level for a pixel, from how far the next pixels lie across and down the texture.
float levelOfDetail(vec2 across, vec2 down, ivec2 size) {
    across *= vec2(size);
    down *= vec2(size);
    return 0.5 * log2(max(max(dot(across, across), dot(down, down)), 1e-14));
}

// Blends the two mipmap levels around `level`.
vec4 stackedLookup(sampler2D state, vec2 uv, float level, bool isPacked, bool repeats) {
    ivec3 largest = stackedArea(state, isPacked, 0);
    level = clamp(level, 0.0, floor(log2(float(max(largest.x, largest.y)) + 0.5)));
    vec4 sum = vec4(0.0);
    for (int n = 0; n < 2; n++) {
        float weight = abs(float(1 - n) - fract(level));
        if (weight > 0.0) {
            sum += weight * passLookup(state, uv, stackedArea(state, isPacked, int(level) + n), isPacked, true, repeats);
        }
    }
    return sum;
}

// Blends four texels of each of the two mipmap levels around `level`.
vec4 mipmapLookup(sampler2D levels, vec2 uv, float level, bool repeats) {
    ivec2 largest = textureSize(levels, 0);
    level = clamp(level, 0.0, floor(log2(float(max(largest.x, largest.y)) + 0.5)));
    vec4 sum = vec4(0.0);
    for (int n = 0; n < 8; n++) {
        int own = int(level) + (n >> 2);
        vec2 size = vec2(max(largest >> own, 1));
        vec2 at = round(256.0 * (uv * size - 0.5)) / 256.0;
        vec2 corner = floor(at) + vec2(n & 1, (n >> 1) & 1);
        vec3 weights = 1.0 - abs(vec3(at - corner, level - float(own)));
        ivec2 texel = ivec2(repeats ? mod(corner + 0.5, size) : clamp(corner, vec2(0.0), size - 1.0));
        if (weights.x * weights.y * weights.z > 0.0) {
            sum += weights.x * weights.y * weights.z * texelFetch(levels, texel, own);
        }
    }
    return sum;
}

// The way to a point of a cube's face. The faces are +x, -x, +y, -y, +z and -z, as in every graphics API.
vec3 cubeRay(int face, vec2 uv) {
    vec2 st = 2.0 * uv - 1.0;
    float side = (face & 1) == 0 ? 1.0 : -1.0;
    vec3 ray = face < 4 ? vec3(st.x, side, side * st.y) : vec3(side * st.x, -st.y, side);
    return face < 2 ? vec3(side, -st.y, -side * st.x) : ray;
}

int cubeFace(vec3 ray) {
    vec3 reach = abs(ray);
    int axis = reach.z >= max(reach.x, reach.y) ? 2 : reach.y >= reach.x ? 1 : 0;
    return 2 * axis + int(ray[axis] < 0.0);
}

// Where a ray meets the plane of a face: the inverse of cubeRay.
vec2 cubePoint(int face, vec3 ray) {
    vec3 centre = cubeRay(face, vec2(0.5));
    vec3 across = cubeRay(face, vec2(1.0, 0.5)) - centre;
    vec3 down = cubeRay(face, vec2(0.5, 1.0)) - centre;
    return 0.5 + 0.5 * vec2(dot(ray, across), dot(ray, down)) / max(dot(ray, centre), 1e-14);
}

float cubeLevelOfDetail(vec3 ray, vec3 across, vec3 down, ivec2 size) {
    int face = cubeFace(ray);
    vec2 uv = cubePoint(face, ray);
    return levelOfDetail(cubePoint(face, ray + across) - uv, cubePoint(face, ray + down) - uv, size);
}

// Reads a cube whose faces lie in two rows of three. A texel beyond a face's edge is the next face's.
vec4 cubeLookup(sampler2D faces, vec3 ray, float level, int side, bool isStacked, bool isLinear) {
    int face = cubeFace(ray);
    vec2 uv = cubePoint(face, ray);
    level = clamp(level, 0.0, round(log2(float(side))));
    vec4 sum = vec4(0.0);
    for (int n = 0; n < (isLinear ? 8 : 1); n++) {
        int own = int(level) + (n >> 2);
        float size = float(side >> own);
        vec2 at = isLinear ? round(256.0 * (uv * size - 0.5)) / 256.0 : min(floor(uv * size), size - 1.0);
        vec2 corner = floor(at) + vec2(n & 1, (n >> 1) & 1);
        vec3 weights = 1.0 - abs(vec3(at - corner, level - float(own)));
        if (weights.x * weights.y * weights.z > 0.0) {
            vec3 way = cubeRay(face, (corner + 0.5) / size);
            int tile = cubeFace(way);
            ivec2 texel = ivec2(min(cubePoint(tile, way) * size, size - 0.5) + size * vec2(tile % 3, tile / 3));
            texel.y += isStacked ? stackedArea(faces, false, own).z : 0;
            sum += weights.x * weights.y * weights.z * texelFetch(faces, texel, isStacked ? 0 : own);
        }
    }
    return sum;
}

// A point between two rows belongs to the upper one, and has to stay with it.
vec2 flippedToTexel(vec2 uv, ivec2 size) {
    return vec2(uv.x, 1.0 - (floor(uv.y * float(size.y)) + 0.5) / float(size.y));
}

// A texture that is marked as sRGB gives linear light by itself.
vec3 toLinearUnless(vec3 color, bool isDecoded) {
    return isDecoded ? color : toLinear(color);
}

// The distance along the camera's axis, from a texture that holds it as it is.
vec4 plainDepth(vec4 texel) {
    return vec4(texel.r, 0.0, 0.0, 1.0);
}

// The distance along the camera's axis, from three parts that each fit a 16-bit float.
vec4 partedDepth(vec4 texel) {
    return vec4(1024.0 * texel.r + texel.g + texel.b, 0.0, 0.0, 1.0);
}

// The distance along the camera's axis, from a depth buffer.
vec4 bufferDepth(vec4 texel, vec4 curve) {
    return vec4((curve.x * texel.r + curve.y) / (curve.z * texel.r + curve.w), 0.0, 0.0, 1.0);
}

T pick1(T a, T b, bool takesB) {
    return takesB ? b : a;
}

T pick2(T a, T b, bvec2 takesB) {
    return T(takesB.x ? b.x : a.x, takesB.y ? b.y : a.y);
}

T pick3(T a, T b, bvec3 takesB) {
    return T(takesB.x ? b.x : a.x, takesB.y ? b.y : a.y, takesB.z ? b.z : a.z);
}

T pick4(T a, T b, bvec4 takesB) {
    return T(takesB.x ? b.x : a.x, takesB.y ? b.y : a.y, takesB.z ? b.z : a.z, takesB.w ? b.w : a.w);
}

U countBits(U bits) {
    bits -= (bits >> 1u) & 0x55555555u;
    bits = (bits & 0x33333333u) + ((bits >> 2u) & 0x33333333u);
    return (((bits + (bits >> 4u)) & 0x0f0f0f0fu) * 0x01010101u) >> 24u;
}

// A float's exponent gives the place. The bit below the highest is cleared, so nothing rounds up.
I highestBit(U bits) {
    return max(I(floatBitsToUint(F(bits & ~(bits >> 1u))) >> 23u) - 127, -1);
}

I lowestBit(U bits) {
    return max(I(floatBitsToUint(F(bits & (0u - bits))) >> 23u) - 127, -1);
}

T reversed(T value) {
    U bits = U(value);
    bits = ((bits >> 1u) & 0x55555555u) | ((bits & 0x55555555u) << 1u);
    bits = ((bits >> 2u) & 0x33333333u) | ((bits & 0x33333333u) << 2u);
    bits = ((bits >> 4u) & 0x0f0f0f0fu) | ((bits & 0x0f0f0f0fu) << 4u);
    bits = ((bits >> 8u) & 0x00ff00ffu) | ((bits & 0x00ff00ffu) << 8u);
    return T((bits >> 16u) | (bits << 16u));
}

T extractField(T value, int offset, int count) {
    return count == 0 ? T(0) : (value << uint(32 - offset - count)) >> uint(32 - count);
}

T insertField(T whole, T field, int offset, int count) {
    T mask = T((0xffffffffu >> uint(32 - count)) << uint(offset));
    return count == 0 ? whole : (whole & ~mask) | ((field << uint(offset)) & mask);
}

F splitExponent(F x, out I exponent) {
    U bits = floatBitsToUint(x);
    U isNonZero = min(bits & 0x7f800000u, 1u);
    exponent = (I((bits >> 23u) & 255u) - 126) * I(isNonZero);
    return uintBitsToFloat(((bits & 0x807fffffu) | 0x3f000000u) * isNonZero);
}

U addWithCarry(U a, U b, out U carry) {
    U sum = a + b;
    carry = ((a & b) | ((a | b) & ~sum)) >> 31u;
    return sum;
}

U subtractWithBorrow(U a, U b, out U borrow) {
    U difference = a - b;
    borrow = ((~a & b) | ((~a | b) & difference)) >> 31u;
    return difference;
}

void multiplyWide(U a, U b, out U high, out U low) {
    U across = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    U along = (a & 0xffffu) * (b >> 16u) + (across & 0xffffu);
    high = (a >> 16u) * (b >> 16u) + (across >> 16u) + (along >> 16u);
    low = a * b;
}

void multiplySigned(I a, I b, out I high, out I low) {
    I across = (a >> 16) * (b & 0xffff) + I((U(a & 0xffff) * U(b & 0xffff)) >> 16u);
    I along = (a & 0xffff) * (b >> 16) + (across & 0xffff);
    high = (a >> 16) * (b >> 16) + (across >> 16) + (along >> 16);
    low = a * b;
}

uint toUnormBytes(vec4 x) {
    uvec4 bytes = uvec4(roundEven(clamp(x, 0.0, 1.0) * 255.0));
    return bytes.x | bytes.y << 8u | bytes.z << 16u | bytes.w << 24u;
}

vec4 fromUnormBytes(uint bits) {
    return vec4((uvec4(bits) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
}

uint toSnormBytes(vec4 x) {
    uvec4 bytes = uvec4(ivec4(roundEven(clamp(x, -1.0, 1.0) * 127.0))) & 255u;
    return bytes.x | bytes.y << 8u | bytes.z << 16u | bytes.w << 24u;
}

vec4 fromSnormBytes(uint bits) {
    return max(vec4(ivec4(uvec4(bits) << uvec4(24u, 16u, 8u, 0u)) >> 24) / 127.0, -1.0);
}

// The texel that a nearest sampler picks. `at` counts in texels.
I nearestTexel(F at, F size, B repeats) {
    F whole = floor(at);
    return I(mix(clamp(whole, F(0.0), size - 1.0), mod(whole + 0.5, size), repeats));
}

// Compares at.z with the depths around at.xy, and blends the answers as a shadow sampler does.
float shadowLookup(sampler2D depths, vec3 at, bool isLinear, bool repeats) {
    vec2 size = vec2(textureSize(depths, 0));
    vec2 place = isLinear ? at.xy * size - 0.5 : floor(at.xy * size);
    float lit = 0.0;
    for (int n = 0; n < 4; n++) {
        vec2 corner = floor(place) + vec2(n & 1, n >> 1);
        vec2 weights = 1.0 - abs(place - corner);
        ivec2 texel = ivec2(repeats ? mod(corner + 0.5, size) : clamp(corner, vec2(0.0), size - 1.0));
        lit += weights.x * weights.y * step(at.z, texelFetch(depths, texel, 0).r);
    }
    return lit;
}

// Compares at.w with the depths around at.xy in the layer at.z, and blends the answers.
float layerShadowLookup(sampler2DArray depths, vec4 at, bool isLinear, bool repeats) {
    vec3 size = vec3(textureSize(depths, 0));
    vec2 place = isLinear ? at.xy * size.xy - 0.5 : floor(at.xy * size.xy);
    int layer = int(clamp(at.z + 0.5, 0.0, size.z - 1.0));
    float lit = 0.0;
    for (int n = 0; n < 4; n++) {
        vec2 corner = floor(place) + vec2(n & 1, n >> 1);
        vec2 weights = 1.0 - abs(place - corner);
        ivec2 texel = ivec2(repeats ? mod(corner + 0.5, size.xy) : clamp(corner, vec2(0.0), size.xy - 1.0));
        lit += weights.x * weights.y * step(at.w, texelFetch(depths, ivec3(texel, layer), 0).r);
    }
    return lit;
}

// The size of an array texture's mipmap level.
ivec3 levelSize(ivec3 size, int level) {
    return ivec3(max(size.xy >> level, ivec2(1)), size.z);
}

// Coordinates in an array texture, with the layer that OpenGL would take.
T inWholeLayer(T at, float layers) {
    at.z = clamp(floor(at.z + 0.5), 0.0, layers - 1.0);
    return at;
}

// A varying some pixels away, from the bits of its value and of its steps along x and y.
float interpolated(uvec3 words, vec2 away) {
    vec3 numbers = uintBitsToFloat(words);
    return away == vec2(0.0) ? numbers.x : numbers.x + dot(numbers.yz, away);
}
