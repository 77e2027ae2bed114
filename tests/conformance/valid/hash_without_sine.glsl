// A float hash magnifies the last bit of a dot product, so the order of its sum must not change.
vec2 scatter(vec2 cell) {
    vec3 a = fract(cell.xyx * vec3(0.1379, 0.1153, 0.0917));
    a += dot(a, a.zxy + 41.7);
    vec4 b = fract(cell.xyyx * vec4(0.1271, 0.0839, 0.1097, 0.1433));
    float lift = dot(b, b.wzxy + 27.9);
    b += lift;
    return fract(vec2((a.x + a.y) * a.z, (b.x + b.w) * b.y));
}
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = vec4(scatter(fragCoord), 0.5, 1.0);
}
