// Draws a mipmap level from the one before it.
@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var blending: sampler;

@fragment
fn shrink(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size = max(textureDimensions(larger) / 2u, vec2u(1u));
    return textureSampleLevel(larger, blending, position.xy / vec2f(size), 0.0);
}
