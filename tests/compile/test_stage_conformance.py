"""Hard programs and kernels on every target, against their untranslated run in OpenGL.

Their inputs are made up from what they declare. A line `// Refused by TARGETS: WORDS` in a source
names the targets that cannot take it, and what their error has to say.
"""

import re
from dataclasses import replace

import numpy as np
import pytest

import shadergen
from tests.helpers.stage_trials import TARGETS, StageTrial, conformance_trials, faults_by_name

TRIALS = conformance_trials()
NOISE = "#include <shadergen/noise.glsl>\n"
KERNEL = """layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Points {{ vec4 points[]; }};
{}
void main() {{
    vec3 p = 3.0 * points[gl_GlobalInvocationID.x].xyz, slope;
    {}
    points[gl_GlobalInvocationID.x] = vec4(slope + swirl(p), height(p));
}}
"""
SWIRL = "vec3 swirl(vec3 p) { return curl(p) + worley(p) + simplex(p.xy); }\n"
WAVES = """// @gradient
float height(vec3 p) { return 0.0 {% for n in (1, 2) %} + sin({{ n }}.0 * p.x) * p.y {% endfor %}; }"""


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    """OpenGL gets the last kernel with the noises as a library, and the rest written by hand."""
    folder = tmp_path_factory.mktemp("library")
    (library := folder / "swirl.glsl").write_text(NOISE + SWIRL)
    (kernel := folder / "waves.comp.jinja").write_text(
        NOISE + KERNEL.format(SWIRL + WAVES, "heightGrad(p, slope);")
    )
    by_hand = KERNEL.format(
        "float height(vec3 p) { return (sin(p.x) + sin(2 * p.x)) * p.y; }",
        "slope = vec3((cos(p.x) + 2 * cos(2 * p.x)) * p.y, sin(p.x) + sin(2 * p.x), 0);",
    )
    plain = f"#version 450\n{shadergen.generate(library, 'glsl450').code}{by_hand}"
    waves = StageTrial(kernel, groups=(2, 1, 1), reference=(plain,))
    return faults_by_name(TRIALS | {"waves": waves})


@pytest.mark.parametrize("name", TRIALS)
def test_gives_the_same_everywhere(faults, name):
    found = dict(faults[name])
    for targets, words in re.findall("// Refused by (.*): (.*)", TRIALS[name].texts[0]):
        for target in set(TARGETS).intersection(targets.split(", ")):
            assert re.match(rf"SourceError: .*:\d+:\d+: error: .*{words}", found.pop(target))
    assert found == {}


def test_a_kernel_may_use_noises_gradients_and_templates(faults):
    assert faults["waves"] == {}


@pytest.mark.parametrize("name", TRIALS)
def test_the_comparison_would_notice_a_shader_that_does_nothing(name):
    trial = TRIALS[name]
    blank = {key: np.zeros_like(value) for key, value in trial.expected.items()}
    assert trial.difference(trial.inputs if trial.is_kernel else blank)
    assert not trial.difference(replace(trial).expected)


@pytest.mark.parametrize("name", [name for name in TRIALS if TRIALS[name].is_kernel])
def test_the_reflection_has_the_drivers_offsets(name):
    def places(offset, shape, strides):
        steps = (np.arange(n or 2) * stride for n, stride in zip(shape, strides, strict=True))
        return np.ravel(offset + sum(np.ix_(*steps))).tolist()

    theirs = {
        block: sorted(
            at for each in members for at in places(each.offset, each.shape, each.strides)
        )
        for block, members in TRIALS[name].declared.buffers.items()
    }
    ours = {
        buffer["parameter"]: sorted(
            at for m in buffer["members"] for at in places(m["offset"], m["shape"], m["strides"])
        )
        for buffer in shadergen.generate(TRIALS[name].source, "spirv").reflection["buffers"]
    }
    assert ours == theirs
