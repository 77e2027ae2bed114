"""Run `shadergen preview`."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

FLAT = """#include "level.inc"
uniform float red = 0.2; // @range(0, 1, 0.1) Red <img src=x onerror=alert(1)>
uniform vec3 tint = vec3(0.0, 0.0, 0.4); // @color Tint
void mainImage(out vec4 c, in vec2 p) {
    float clock = iTime / 50.0; // @stage Clock
    c = vec4(vec3(red, LEVEL, 0.0) + tint, 1.0);
}
"""


@contextmanager
def preview(*arguments, port=0, measures=False):
    line = [sys.executable, "-m", "shadergen", "preview", "--port", str(port), *arguments]
    environment = os.environ | ({} if measures else {"SHADERGEN_GPU_COMPILERS": "absent"})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        line,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as server:
        try:
            yield server.stdout.readline().split()[2].rstrip(";")
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=60)[1], server.returncode) == ("", 0)


@contextmanager
def reloading(page):
    before = page.get_attribute("body", "data-loaded")
    yield
    expect(page.locator("body")).not_to_have_attribute("data-loaded", before)
