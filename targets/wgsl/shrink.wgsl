// Draws a mipmap level from the one before it, with no sampler: not every device filters all floats.
@group(0) @binding(0) var larger: texture_2d<f32>;

@fragment
fn shrink(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(larger);
    let at = position.xy * vec2f(size) / vec2f(max(size / 2u, vec2u(1u))) - 0.5;
    let low = vec2u(at);
    let high = min(low + 1u, size - 1u);
    let share = round(256.0 * fract(at)) / 256.0;
    let below = mix(textureLoad(larger, low, 0), textureLoad(larger, vec2u(high.x, low.y), 0), share.x);
    let above = mix(textureLoad(larger, vec2u(low.x, high.y), 0), textureLoad(larger, high, 0), share.x);
    return mix(below, above, share.y);
}
