"""Choose for each test whether llvmpipe runs LLVM's optimiser, as it does for users.

Most pictures are tiny, so the optimiser would take most of their time. It stays on for the
built-ins' goldens in shadergen.toml, and for tests that are marked `optimised`.
"""

import os

import pytest

from shadergen.run import runtimes

USUAL = os.environ.setdefault("GALLIVM_PERF", "nopt")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    is_optimised = item.path.name == "shadergen.toml" or item.get_closest_marker("optimised")
    if os.environ["GALLIVM_PERF"] != (wanted := "" if is_optimised else USUAL):
        os.environ["GALLIVM_PERF"] = wanted
        # A driver reads it only as it starts.
        for running in (runtimes.opengl().worker, runtimes.webgpu().worker, runtimes.godot()):
            running.stop()
