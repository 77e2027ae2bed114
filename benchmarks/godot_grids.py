"""A 65x65 chunk of examples/terrain in Godot: awaited grids beside single calls in a loop.

Each way has its own Godot with an empty scene, a window of 64x64 and no vertical sync. A time is
the median of 15 rounds (5 for GDScript's work), after one that warms up. Latency is from the call
to the samples, with one request under way. Throughput is with 32 (4 on worker threads).

The main thread's time is that of the call, of all that runs in `process_frame` until the samples
are there, and of what the frames in between take to draw beyond as many idle ones. On a software
driver, that includes waiting for the kernel. Frames come 60 times a second for this.

The example then runs for 600 frames at 60 a second, with its ball at 60 m/s and nothing drawn. A
frame's time is from `process_frame` to the last `_process`, after the first 60 frames.
"""

import json
import shutil
from pathlib import Path

import shadergen
from benchmarks.timing import row
from shadergen.run.godot_process import launch, read_until

_EXAMPLE = Path(__file__).parents[1] / "examples/terrain"


def godot_grids(folder):
    game = shutil.copytree(_EXAMPLE, folder / "game", ignore=shutil.ignore_patterns("addons", ".*"))
    shadergen.drop("godot", [game / "sources/terrain.glsl"], game / "addons/terrain")
    shutil.copyfile(Path(__file__).with_suffix(".gd"), game / "time.gd")
    for way, headless in (("the GPU", False), ("a worker thread", True)):
        with launch(game, "time.gd", headless=headless, renderer="mobile") as godot:
            times = json.loads(read_until("@end", godot.read_line, 300)[-1][5:])
        loop = times.pop("loop")
        for label, seconds in times.items():
            baseline = ("single calls", loop) if label in ("latency", "throughput") else ("", 0)
            row(f"65x65 from {way}: {label}", *baseline, seconds)
