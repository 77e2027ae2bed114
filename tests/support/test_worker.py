import pytest

import shadergen
from shadergen.support.worker import Worker


def test_a_crash_costs_one_call():
    worker = Worker("os", "the test's process")
    with pytest.raises(shadergen.RunError, match="the test's process crashed"):
        worker.call("_exit", 3, timeout=30)
    assert worker.call("fspath", "again", timeout=30) == "again"
