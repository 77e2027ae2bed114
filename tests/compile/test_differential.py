"""Generated programs on every target, against their untranslated draw.

For a long run: DIFFERENTIAL_BATCHES=100 DIFFERENTIAL_SEED=7 pytest tests/compile/test_differential.py
"""

import os

import pytest
from hypothesis import HealthCheck, Phase, given, reject, seed, settings

from shadergen import RunError
from shadergen.compile.variant import AS_SHIPPED, Variant
from shadergen.support.tools import GLSLANG
from shadergen.support.worker import Worker
from tests.helpers.programs import programs
from tests.helpers.reference import PRELUDE
from tests.helpers.targets import Trial, faults_by_name

BATCHES = int(os.environ.get("DIFFERENTIAL_BATCHES", "1"))
SEED = int(os.environ.get("DIFFERENTIAL_SEED", "0"))
SIZE = (8, 8)
REWRITTEN = Variant(anchors_loops=True, is_flat=True, moves_tables=True)
REFERENCE = Worker("tests.helpers.reference", "the untranslated shader")


@pytest.mark.parametrize("batch", range(BATCHES))
def test_generated_programs(batch, tmp_path):
    trials = {}

    # Godot and Chromium take seconds to start, so the examples are collected and run together.
    @seed(f"{SEED}/{batch}")
    @settings(
        max_examples=40,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(programs())
    def collect(source):
        try:
            expected = REFERENCE.call("render_or_refuse", source, SIZE, timeout=120)
        except RunError as error:
            # Mesa refuses or crashes on a few valid programs, and so has no picture.
            if "must be a constant expression" not in str(error):
                GLSLANG.run(
                    "--stdin", "-S", "frag", given=f"#version 300 es\n{PRELUDE}{source}".encode()
                )
            reject()
        path = tmp_path / f"program{len(trials)}.glsl"
        path.write_text(source)
        variant = REWRITTEN if len(trials) % 8 == 7 else AS_SHIPPED
        trials[str(path)] = Trial(path, expected, SIZE, tolerance=0.4 / 255, workarounds=variant)

    collect()
    assert len(trials) >= 30
    assert {name: faults for name, faults in faults_by_name(trials).items() if faults} == {}
