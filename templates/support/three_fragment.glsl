// What three.js declares for a ShaderMaterial's fragment shader, when it draws to an sRGB screen.

float luminance(vec3 light) {
    return dot(light, vec3(0.2126, 0.7152, 0.0722));
}

vec4 LinearTransferOETF(vec4 light) {
    return light;
}

vec4 sRGBTransferOETF(vec4 light) {
    vec3 curve = 1.055 * pow(light.rgb, vec3(0.41666)) - 0.055;
    return vec4(mix(curve, 12.92 * light.rgb, lessThanEqual(light.rgb, vec3(0.0031308))), light.a);
}

vec4 sRGBTransferEOTF(vec4 color) {
    vec3 curve = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(curve, color.rgb / 12.92, lessThanEqual(color.rgb, vec3(0.04045))), color.a);
}

vec4 linearToOutputTexel(vec4 light) {
    return sRGBTransferOETF(light);
}
