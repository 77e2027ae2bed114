"""Run many sources on every target in one batch, and compare with what they should draw."""

import os
import tempfile
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from shadergen import ShadergenError
from shadergen.compile.driver import load_program
from shadergen.compile.variant import AS_SHIPPED, Variant
from shadergen.jobs.baked_textures import with_baked_textures
from shadergen.jobs.devices import with_workarounds
from shadergen.jobs.execution import run_all
from shadergen.jobs.generating import submission
from shadergen.jobs.job import Job
from shadergen.jobs.request import Request
from shadergen.project.settings import bind
from shadergen.run.validation import validate
from tests.helpers.reference import render_untranslated
from tests.helpers.tint import tint_errors

TARGETS = tuple(os.environ.get("TEST_TARGETS", "gles300 glsl450 godot wgsl").split())
TOLERANCE = 2 / 255
# By default the trials run the very text that users get, even where a driver has faults with it.
AS_USERS_RUN = bool(os.environ.get("TEST_WORKAROUNDS"))


@dataclass
class Trial:
    source: str | Path
    # What it should draw; by default, what the source itself draws untranslated.
    expected: object = None
    size: tuple = (64, 64)
    time: float = 1.5
    version: str = "300 es"
    format: str | None = None
    parameters: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    include: tuple = ()
    tolerance: float = TOLERANCE
    # A Shadertoy is opaque, but most trials want a fourth channel to compare.
    keeps_alpha: bool = True
    workarounds: Variant = AS_SHIPPED
    # Whether the driver's own faults are avoided for the run, as the commands do.
    as_users_run: bool = AS_USERS_RUN


def with_alpha(program):
    output = replace(program.output, is_opaque=False)
    return replace(program, interface=replace(program.interface, output=output))


def draw_everywhere(trials, targets=TARGETS):
    """For each trial, {target: texels as drawn, or the text of a fault}. WGSL also meets Tint."""
    drawn = [{} for _ in trials]
    jobs = []
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for number, trial in enumerate(trials):
            path = trial.source
            if isinstance(path, str):
                path = Path(folder, f"trial{number}.glsl")
                path.write_text(trial.source, encoding="utf-8")
            try:
                program = load_program(path, trial.options, trial.include)
                if trial.keeps_alpha:
                    program = with_alpha(program)
                settings = (trial.size, trial.format or program.format, trial.time)
                given = bind(program, trial.parameters)
                bound = (given.values, with_baked_textures(program, given, Request(timeout=120)))
                for target in targets:
                    job = Job(
                        program,
                        target,
                        *settings,
                        *bound,
                        timeout=120,
                        workarounds=trial.workarounds,
                    )
                    job = (
                        with_workarounds(job)
                        if trial.workarounds == AS_SHIPPED and trial.as_users_run
                        else job
                    )
                    jobs.append((drawn[number], job, job.shader))
            except ShadergenError as error:
                drawn[number].update(dict.fromkeys(targets, str(error)))
    for (row, job, _), output in zip(jobs, run_all([j for _, j, _ in jobs]), strict=True):
        row[job.target] = str(output) if isinstance(output, Exception) else output
    for names, check in (
        (
            ("gles300", "glsl450"),
            lambda shaders: validate([submission(shader, 120) for shader in shaders]),
        ),
        (("wgsl",), lambda shaders: tint_errors(shader.code for shader in shaders)),
    ):
        chosen = [(row, shader) for row, _, shader in jobs if shader.target in names]
        faults = check([shader for _, shader in chosen]) if chosen else []
        for (row, shader), fault in zip(chosen, faults, strict=True):
            if fault:
                row[shader.target] = f"invalid: {fault}"
    return drawn


def faults_by_name(trials, targets=TARGETS):
    """{name: {target: what is wrong}}; an empty inner dict means that every target is right."""
    faults = {}
    rows = draw_everywhere(list(trials.values()), targets)
    for (name, trial), row in zip(trials.items(), rows, strict=True):
        expected = trial.expected
        if expected is None:
            text = (
                trial.source if isinstance(trial.source, str) else trial.source.read_text("utf-8")
            )
            expected = render_untranslated(text, trial.size, trial.time, trial.version)
        found = {target: _fault(row[target], expected, trial.tolerance) for target in targets}
        faults[name] = {target: fault for target, fault in found.items() if fault}
    return faults


def _fault(actual, expected, tolerance):
    if isinstance(actual, str):
        return actual
    actual = actual / 255 if actual.dtype == np.uint8 else actual.astype(np.float64)
    error = np.abs(actual - expected)
    if (error <= tolerance * 1.0001).all():
        return ""
    worst = np.unravel_index(error.argmax(), error.shape)
    wrong = (~(error <= tolerance)).any(axis=-1).mean()
    return f"{error[worst] * 255:.1f}/255 off at {tuple(map(int, worst))}; {wrong:.1%} wrong"
