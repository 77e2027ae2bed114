"""Time things side by side, and print rows of a Markdown table."""

import statistics
import subprocess
import sys
import time
from functools import partial

HEADER = "| Work | Baseline | Its time | shadergen | Ratio | Check |\n|---|---|---|---|---|---|"


def medians(*works, runs=5):
    """Of runs in turn, after one each to warm up. A work may return its own time."""
    seconds = [[] for _ in works]
    for _ in range(runs + 1):
        for work, times in zip(works, seconds, strict=True):
            start = time.perf_counter()
            own = work()
            times.append(own if isinstance(own, float) else time.perf_counter() - start)
    return [statistics.median(times[1:]) for times in seconds]


def duration(seconds):
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-5 else ("ns", 1e9)
    return f"{float(f'{seconds * factor:.3g}'):,g} {unit}"


def row(work, baseline, theirs, ours, check=""):
    compared = (
        f"{duration(theirs)} | {duration(ours)} | {theirs / ours:.2f}"
        if theirs
        else f"| {duration(ours)} |"
    )
    print(f"| {work} | {baseline} | {compared} | {check} |", flush=True)


def command(*line, module="shadergen", **options):
    whole = [sys.executable, "-m", module, *map(str, line)]
    return partial(subprocess.run, whole, check=True, capture_output=True, **options)
