"""600 frames of Conway's Life, beside a loop written by hand for moderngl.

Start-up is left out on both sides: shadergen's time is that of `render` at 10 s less that at 0 s.
"""

import time
from functools import partial

import numpy as np

import shadergen
from benchmarks.hosts import VERTEX, context
from benchmarks.timing import medians, row

FRAMES = 600
RULE = """
    int around = 0;
    for (int n = 0; n < 9; n++) {
        around += int(texture(board, (p + vec2(n % 3 - 1, n / 3 - 1)) / iResolution.xy).r + 0.5);
    }
    bool isAlive = around == 3 || (around == 4 && texelFetch(board, ivec2(p), 0).r > 0.5);
    uint bits = (uint(p.x) * 0x9e3779b1u ^ uint(p.y) * 0x85ebca77u) * 0xc2b2ae3du;
    c = vec4(iFrame == 0 ? (bits ^ bits >> 15) * 0x2c1b3c6du < 0x60000000u : isAlive);
"""
SOURCE = f"""uniform sampler2D board; // @pass(life.glsl) @filter(nearest)
void mainImage(out vec4 c, vec2 p) {{{RULE}}}"""
BY_HAND = f"""#version 330
uniform sampler2D board; uniform vec3 iResolution; uniform int iFrame; out vec4 c;
void main() {{ vec2 p = gl_FragCoord.xy; {RULE}}}"""


def _by_hand(size):
    program = context().program("#version 330" + VERTEX, BY_HAND)
    program["iResolution"].value = (*size, 1)
    triangle = context().vertex_array(program, [])
    boards = [context().texture(size, 4, dtype="f4") for _ in range(2)]
    targets = [context().framebuffer([board]) for board in boards]
    for board in boards:
        board.filter = (context().NEAREST,) * 2

    def run():
        for frame in range(FRAMES + 1):
            program["iFrame"].value = frame
            boards[1 - frame % 2].use()
            targets[frame % 2].use()
            triangle.render(vertices=3)
        return np.frombuffer(boards[FRAMES % 2].read(), "f4").reshape(*size[::-1], 4)[::-1, :, 0]

    return run


def _frames_alone(render):
    times = [time.perf_counter()]
    for seconds in (0, FRAMES / 60):
        render(time=seconds)
        times.append(time.perf_counter())
    return times[2] - 2 * times[1] + times[0]


def passes(folder):
    (source := folder / "life.glsl").write_text(SOURCE)
    for size, targets in (
        ((64, 64), ("gles300",)),
        ((256, 256), ("gles300", "glsl450", "wgsl", "godot")),
        ((640, 360), ("gles300",)),
    ):
        theirs = _by_hand(size)
        for target in targets:
            render = partial(shadergen.render, source, target=target, size=size)
            is_same = (np.rint(render(time=FRAMES / 60)[..., 0]) == theirs()).all()
            times = medians(theirs, partial(_frames_alone, render), runs=3)
            work = f"{FRAMES} frames of Life, {size[0]}x{size[1]}, `{target}`"
            row(work, "a moderngl loop", *times, "the same" if is_same else "DIFFERENT")
