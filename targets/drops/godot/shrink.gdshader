shader_type canvas_item;
render_mode unshaded, blend_disabled;

uniform sampler2D larger : filter_nearest;
uniform vec2 larger_size;
uniform vec2 size;
uniform vec2 corner;
// If so, each quarter of a level has the four bytes of one channel.
uniform bool is_packed;

void fragment() {
	const uvec4 SHIFTS = uvec4(0u, 8u, 16u, 24u);
	vec2 pixel = FRAGCOORD.xy - corner;
	vec2 quarter = is_packed ? step(2.0 * ceil(0.5 * size), pixel) : vec2(0.0);
	pixel -= quarter * 2.0 * ceil(0.5 * size);
	vec2 at = round(256.0 * (pixel * larger_size / size - 0.5)) / 256.0;
	vec4 sum = vec4(0.0);
	for (int n = 0; n < 4; n++) {
		vec2 texel = floor(at) + vec2(float(n & 1), float(n >> 1));
		vec2 weights = 1.0 - abs(at - texel);
		texel = min(texel, larger_size - 1.0) + quarter * 2.0 * ceil(0.5 * larger_size);
		vec4 value = texelFetch(larger, ivec2(texel), 0);
		uvec4 bytes = uvec4(value * 255.0 + 0.5) << SHIFTS;
		if (weights.x * weights.y > 0.0) {
			sum += weights.x * weights.y * (is_packed ? vec4(uintBitsToFloat(bytes.x | bytes.y | bytes.z | bytes.w)) : value);
		}
	}
	COLOR = is_packed ? vec4((uvec4(floatBitsToUint(sum.x)) >> SHIFTS) & uvec4(255u)) / 255.0 : sum;
}
