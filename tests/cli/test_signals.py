import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

ENDLESS = """// @size 4096
vec4 effect(Inputs i) {
    for (int n = 0; n < 50000; n++) i.uv = cos(i.uv.yx * 2.9);
    return i.uv.xyxy;
}"""


def members(group):
    """The processor time of each living process in the group, in clock ticks."""
    ticks = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, own_group, *rest = path.read_text().rpartition(")")[2].split()
            if state != "Z" and int(own_group) == group:
                ticks.append(int(rest[8]))
    return ticks


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill), (signal.SIGHUP, os.kill)],
)
def test_a_signal_ends_every_process_in_the_middle_of_a_draw(write, folder, number, send):
    """Left alone, the draws would run into their time limit of a minute."""
    (scratch := folder / "scratch").mkdir()
    targets = ["-t", "gles300", "-t", "godot", "-t", "wgsl"]
    process = subprocess.Popen(
        [sys.executable, "-m", "shadergen", "test", write("a.glsl", ENDLESS), *targets],
        env=os.environ | {"TMPDIR": str(scratch)},
        process_group=0,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    try:
        while max(members(process.pid)) < 2 * os.sysconf("SC_CLK_TCK"):
            time.sleep(0.1)
        send(process.pid, number)
        assert process.wait(20) != 0
        assert members(process.pid) == []
        assert list(scratch.glob("tmp*")) == []
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
