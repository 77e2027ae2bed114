// @size 5x3x2

vec4 field(vec3 p) {
    return vec4(p, 1.0);
}
