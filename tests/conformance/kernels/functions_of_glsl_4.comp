#version 450
layout(local_size_x = 16) in;
struct Results { ivec4 counts, bits; uvec4 fields, carries, packs; ivec4 signedFields; vec4 floats, unpacked; };
layout(std430, binding = 0) readonly buffer Given { ivec4 given[]; };
layout(std430, binding = 1) writeonly buffer Found { Results found[]; };

void main() {
    uint n = gl_GlobalInvocationID.x + 32u * gl_WorkGroupID.y;
    ivec4 i = n < 4u ? ivec4(0, -1, 1, 0x80000000) : given[n] * 0x01234567;
    uvec4 u = uvec4(i);
    vec4 f = vec4(given[n]) / 71.0;
    int offset = int(n % 17u), width = int(n / 4u);
    Results r;
    r.counts = ivec4(bitCount(i.xy), bitCount(u.zw)) + 64 * findLSB(i) + 4096 * findLSB(u.wzyx);
    r.bits = findMSB(i) + 64 * findMSB(u) ^ bitfieldReverse(i);
    r.fields = bitfieldExtract(u, offset, width) ^ bitfieldInsert(u, u.yzwx, offset, width);
    r.signedFields = bitfieldExtract(i, offset, width) + bitfieldInsert(i, i.wzyx, 0, 32);
    uvec2 high, low;
    ivec2 signedHigh, signedLow;
    umulExtended(u.xy, u.zw, high, low);
    imulExtended(i.xy, i.zw, signedHigh, signedLow);
    r.carries.x = uaddCarry(u.x, u.y, r.carries.y);
    r.carries.z = usubBorrow(u.z, u.w, r.carries.w);
    r.packs = uvec4(packUnorm4x8(f), packSnorm4x8(f), high ^ low + uvec2(signedHigh - signedLow));
    r.packs = mix(r.packs, u, equal(u & 7u, uvec4(0)));
    ivec4 exponent;
    vec4 fraction = frexp(f, exponent);
    r.floats = fma(fraction, vec4(exponent), ldexp(f, given[n] & 3));
    r.unpacked = unpackUnorm4x8(u.x) + unpackSnorm4x8(u.y);
    found[n] = r;
}
