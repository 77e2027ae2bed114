import os

import numpy as np

import shadergen
from tests.helpers.barriers import kernel
from tests.helpers.tint import tint_errors

SEEDS = range(int(os.environ.get("BARRIER_KERNELS", "8")))


def test_barriers_that_only_some_invocations_reach_change_nothing(write):
    def sums(source, target):
        given = {"Sums": np.zeros(32, np.uint32)}
        return shadergen.run(source, target=target, groups=2, parameters=given)["Sums"].tolist()

    codes = []
    for seed in SEEDS:
        plain = write("plain.comp", kernel(seed).replace("WAIT", ";"))
        waiting = write("waiting.comp", kernel(seed).replace("WAIT", "barrier();"))
        target = ("wgsl", "hlsl")[seed % 4 == 3]
        assert sums(waiting, target) == sums(plain, "glsl450"), seed
        codes += (each.shader.code for each in shadergen.build([waiting], targets=["wgsl"]))
    assert {seed: fault for seed, fault in enumerate(tint_errors(codes)) if fault} == {}
