"""Order the files of tests, and choose for each whether trees are verified and LLVM optimises.

Most pictures are tiny, so the optimiser would take most of their time. It stays on, as for
users, for the built-ins' goldens in shadergen.toml, and for tests that are marked `optimised`.
"""

import os
from collections import Counter

import pytest

from shadergen.run import runtimes

# Each of the many processes that import NumPy would start threads that spin for a while.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
USUAL = os.environ.setdefault("GALLIVM_PERF", "nopt")
# Their few tests take minutes. At the end of a run they would leave the other cores idle.
SLOW = ("test_windows.py", "test_stage_differential.py", "test_differential.py", "test_docs.py")
# Verifying the tree after each transform takes a fifth of the compiler's time. These folders and
# files compile ordinary sources over and over, and hand the results to real engines.
UNVERIFIED = {
    "api",
    "cli",
    "drops",
    "golden",
    "npm",
    "playground",
    "test_docs.py",
    "test_windows.py",
}


def pytest_collection_modifyitems(items):
    counts = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.name not in SLOW, -counts[item.path], item.path))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    is_verified = UNVERIFIED.isdisjoint(item.path.parts[-2:])
    os.environ["SHADERGEN_VERIFY"] = "1" * is_verified  # also for the commands that tests start
    is_optimised = item.path.name == "shadergen.toml" or item.get_closest_marker("optimised")
    if os.environ["GALLIVM_PERF"] != (wanted := "" if is_optimised else USUAL):
        os.environ["GALLIVM_PERF"] = wanted
        # A driver reads it only as it starts.
        for running in (runtimes.opengl().worker, runtimes.webgpu().worker, runtimes.godot()):
            running.stop()
