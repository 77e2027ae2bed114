"""Draw a pattern on a ground plane to the horizon: plain, filtered, and with many samples."""

import numpy as np

import shadergen

WIDTH, HEIGHT, SAMPLES = 96, 64, 8

SOURCE = """// @antialias %s

#include <shadergen/noise.glsl>
%s
vec4 pattern(vec2 p) { %s }
out vec4 color;
uniform vec2 resolution;
void main() {
    vec2 screen = gl_FragCoord.xy / resolution - vec2(0.5, 0.0);
    color = pattern(mat2(0.96, 0.28, -0.28, 0.96) * vec2(1.5 * screen.x, 1.0) / (1.04 - screen.y));
}"""


def views(write, body, before="", target="gles300"):
    """Return the plain, the filtered and the true picture. `body` returns four patterns in `p`."""

    def drawn(switch, scale=1):
        source = write(f"{switch}.glsl", SOURCE % (switch, before, body))
        size = (scale * WIDTH, scale * HEIGHT)
        return np.asarray(shadergen.render(source, target=target, size=size), float)

    fine = drawn("off", SAMPLES).reshape(HEIGHT, SAMPLES, WIDTH, SAMPLES, 4)
    return drawn("off"), drawn("on"), fine.mean((1, 3))


def errors(picture, truth):
    return np.sqrt(np.mean((picture - truth) ** 2, (0, 1)))
