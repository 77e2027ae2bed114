"""Translated programs and kernels against their untranslated sources.

Both sides are timed in one OpenGL host, and counted by the same GPU compilers.
"""

import re
import subprocess
import time
from array import array
from dataclasses import replace
from statistics import geometric_mean

import shadergen
from benchmarks.timing import medians, row
from shadergen.run import gpus
from shadergen.run.descriptors import bind_in_order, instructions
from tests.helpers import opengl
from tests.helpers.stage_trials import conformance_trials

TIMED, COUNTED = "glsl450", ("glsl450", "spirv")
LEAST_SECONDS = 0.02
# SPIR-V's numbers for three instructions, a decoration and two storage classes.
NAME, VARIABLE, DECORATE, LOCATION, INPUT, OUTPUT = 5, 59, 71, 30, 1, 3


def _texts(shader):
    return tuple(each.code for each in (shader.vertex, shader) if each)


def _locations(words, storage):
    """For each variable of this storage class, by name: the index of the word with its location."""
    every = list(instructions(words))
    names = {rest[0]: rest[1:].tobytes() for _, opcode, rest in every if opcode == NAME}
    own = {rest[1] for _, opcode, rest in every if opcode == VARIABLE and rest[2] == storage}
    marks = ((at, rest) for at, opcode, rest in every if opcode == DECORATE and rest[0] in own)
    return {names[rest[0]]: at + 3 for at, rest in marks if rest[1] == LOCATION}


def _linked(vertex, fragment):
    """glslang numbers each stage's varyings apart, and a GPU drops those that then differ."""
    first, last = array("I", vertex), array("I", fragment)
    outputs, inputs = _locations(first, OUTPUT), _locations(last, INPUT)
    for name in outputs.keys() & inputs.keys():
        last[inputs[name]] = first[outputs[name]]
    return last.tobytes()


def _instructions(texts, folder):
    """On each GPU, for the stages together."""
    stages = ("vert", "frag") if texts[1:] else ("comp",)
    for stage, text in zip(stages, texts, strict=True):
        (folder / f"a.{stage}").write_text(re.sub("#version.*", "#version 450", text, count=1))
    line = ["glslangValidator", "-V", "-R", "-l", "--amb", "--aml", *(f"a.{s}" for s in stages)]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)
    *first, last = ((folder / f"{stage}.spv").read_bytes() for stage in stages)
    last = bind_in_order(_linked(*first, last) if first else last)
    vertex = bind_in_order(*first, last) if first else None
    found = gpus._ask_all("statistics", last, vertex, bool(first), timeout=120)
    return [sum(each[gpu.statistics[0]] for each in found[name]) for name, gpu in gpus.GPUS.items()]


def instruction_ratios(trial, folder):
    """For each target, its instructions over the untranslated source's, on each GPU."""
    theirs = _instructions(trial.texts, folder)
    ours = {t: _instructions(_texts(shadergen.generate(trial.source, t)), folder) for t in COUNTED}
    return {t: [a / b for a, b in zip(ours[t], theirs, strict=True)] for t in COUNTED}


def _timer(trial, texts, inputs):
    """Return work that gives the processor time of one draw or dispatch, whatever else runs."""
    seconds = []

    def timed(function, *arguments):
        function(*arguments)  # the driver compiles now
        opengl.gl.Finish()
        start, count = time.process_time(), 0
        while (spent := time.process_time() - start) < LEAST_SECONDS:
            function(*arguments)
            opengl.gl.Finish()
            count += 1
        seconds.append(spent / count)

    def work():
        if trial.is_kernel:
            opengl.dispatch(texts, inputs, trial.groups, timed)
        else:
            opengl.draw(texts, inputs, trial.size, trial.vertices, trial.instances, timed)
        return seconds.pop()

    return work


def times(trial, runs=15):
    """The untranslated source's time, and then the translation's."""
    shader = shadergen.generate(trial.source, TIMED)
    kinds = ("attributes", "uniforms", "textures", "buffers", "images")
    entries = (entry for kind in kinds for entry in shader.reflection.get(kind, ()))
    ours = {
        e["name"]: trial.parameters[e["parameter"]]
        for e in entries
        if e.get("parameter") in trial.parameters
    }
    # The driver knows a buffer by its block's name, and the sampling by the source's comments.
    ours |= {name: trial.inputs[name] for name in trial.declared.buffers}
    texts = _texts(shader)
    return medians(_timer(trial, trial.texts, trial.inputs), _timer(trial, texts, ours), runs=runs)


def _by_kind():
    """Leave out what a counted target refuses, and WebGL 1, which glslang does not convert."""
    unfit = re.compile("#version 100|Refused by .*spirv")
    trials = {n: t for n, t in conformance_trials().items() if not unfit.search(t.texts[0])}
    for kind in ("programs", "kernels"):
        yield kind, {n.partition("/")[2]: t for n, t in trials.items() if n.startswith(kind)}


def stage_times(_folder):
    for kind, trials in _by_kind():
        larger = {"size": (512, 512), "vertices": 96, "groups": (1024, 1, 1), "length": 40_000}
        found = {name: times(replace(trial, **larger)) for name, trial in trials.items()}
        means = (geometric_mean(column) for column in zip(*found.values(), strict=True))
        row(f"{len(found)} conformance {kind}, geometric mean", "untranslated", *means)
        worst = min(found, key=lambda name: found[name][0] / found[name][1])
        row(f"the worst of them, `{worst}`", "untranslated", *found[worst])


def print_costs(label, found):
    """Print the rows for {name: instruction_ratios}."""
    for target in COUNTED:
        means = map(geometric_mean, zip(*(each[target] for each in found.values()), strict=True))
        overall = {name: geometric_mean(each[target]) for name, each in found.items()}
        worst, over = max(overall, key=overall.get), sum(r > 1.05 for r in overall.values())
        cells = " | ".join(f"{mean:.2f}" for mean in means)
        worst = f"`{worst}`, {overall[worst]:.2f}"
        print(f"| {len(found)} {label}, `{target}` | {cells} | {over} | {worst} |")


def stage_costs(folder):
    columns = ("Translated / untranslated", *gpus.GPUS, "Over 1.05", "Worst")
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for kind, trials in _by_kind():
        found = {name: instruction_ratios(trial, folder) for name, trial in trials.items()}
        print_costs(f"conformance {kind}", found)
