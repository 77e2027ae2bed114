#version 300 es
precision highp float;
in vec2 slope;
out vec4 color;

void main() {
    color = gl_FragCoord * vec4(0.02, 0.03, 0.7, 0.5);
    color.rg += 0.2 * sin(vec2(dFdx(slope.x), dFdy(slope.y)) * 9.0) + 0.2;
    if (gl_FrontFacing) color.b += 0.3;
}
