#version 300 es
precision highp float;
in vec3 shade;
out vec4 color;

void punch() { if ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 5 == 0) discard; }

void main() {
    punch();
    color = vec4(shade, 1.0);
    gl_FragDepth = 1.0 - gl_FragCoord.z;
    if (gl_FragCoord.x < 20.0) return;
    gl_FragDepth = 0.5 * (shade.r + gl_FragDepth);
}
