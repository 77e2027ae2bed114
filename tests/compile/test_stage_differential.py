"""Generated programs and kernels on every target, against their untranslated run in OpenGL.

For a long run: DIFFERENTIAL_BATCHES=50 DIFFERENTIAL_SEED=7 pytest tests/compile/test_stage_differential.py
"""

import random

import pytest

from shadergen import RunError
from shadergen.support.tools import GLSLANG
from tests.compile.test_differential import BATCHES, SEED
from tests.helpers.stage_programs import kernel_trial, program_trial
from tests.helpers.stage_trials import faults_by_name

EACH = 2


def has_reference(trial):
    """Mesa refuses or crashes on a few valid sources. An invalid one is the generator's fault."""
    try:
        return bool(trial.expected)
    except RunError as error:
        for stage, text in zip(
            ("comp",) if trial.is_kernel else ("vert", "frag"), trial.texts, strict=True
        ):
            if "must be a constant expression" not in str(error):
                GLSLANG.run("--stdin", "-S", stage, given=text.encode())
        return False


@pytest.mark.parametrize("batch", range(BATCHES))
def test_generated_programs_and_kernels(batch, tmp_path):
    trials = {}
    for make in (program_trial, kernel_trial):
        names = (f"{make.__name__}-{SEED}-{batch}-{number}" for number in range(10 * EACH))
        usable = filter(
            has_reference, (make(random.Random(name), tmp_path / name) for name in names)
        )
        trials |= {str(trial.source): trial for trial in (next(usable) for _ in range(EACH))}
    assert {name: faults for name, faults in faults_by_name(trials).items() if faults} == {}
