// What three.js declares for a ShaderMaterial's fragment shader, when it draws to an sRGB screen.

vec4 linearToOutputTexel(vec4 light) {
    vec3 curve = 1.055 * pow(light.rgb, vec3(0.41666)) - 0.055;
    return vec4(mix(curve, 12.92 * light.rgb, lessThanEqual(light.rgb, vec3(0.0031308))), light.a);
}
