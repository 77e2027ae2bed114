#version 100
// Both stages have a function, a struct and a global of one name, which differ.
attribute vec3 position;
attribute vec2 uv;
uniform mat2 turn;
varying vec2 vUv;
struct Pair { float a, b; };
float gain = 0.5;

float bend(float x) { return x * gain; }

void main() {
    Pair input_ = Pair(uv.x, uv.y);
    vUv = turn * vec2(bend(input_.a), input_.b);
    gl_PointSize = 2.0;
    gl_Position = vec4(position, 1.0);
}
