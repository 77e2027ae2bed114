#version 100
precision highp float;
uniform sampler2D map;
varying vec2 vUv;
struct Pair { vec2 b, a; };
float gain = 0.25;

float bend(float x) { return x + gain; }

void main() {
    Pair position = Pair(vUv, vUv.yx);
    gl_FragColor = texture2D(map, 0.3 * position.a);
    gl_FragColor.r = 0.5 * bend(gl_FragColor.g);
}
