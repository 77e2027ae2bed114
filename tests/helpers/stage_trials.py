"""Run programs and kernels on every target, and compare with the untranslated source in OpenGL."""

import ast
import os
import re
import warnings
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from shadergen.jobs.devices import with_workarounds
from shadergen.jobs.execution import run_all
from shadergen.jobs.loading import load
from shadergen.jobs.planning import plan_job
from shadergen.jobs.request import Request
from shadergen.support.errors import caught
from shadergen.support.worker import Worker
from tests.helpers.opengl import image_format
from tests.helpers.sources import ROOT
from tests.helpers.tint import tint_errors
from tests.helpers.vkd3d import vkd3d_errors

EVERY_TARGET = "gles300 glsl450 wgsl hlsl spirv msl godot"
TARGETS = tuple(os.environ.get("TEST_TARGETS", EVERY_TARGET).split())
REFERENCE = Worker("tests.helpers.opengl", "the untranslated shader")
# Both are shares of a value, or of 1 if that is larger. Integers have to be equal.
PIXEL_TOLERANCE, BUFFER_TOLERANCE = 2 / 255, 1e-4


def made_up(name, shape, dtype, low=-1):
    """Numbers that depend only on the name: floats up to 1, and integers that are small."""
    random, dtype = np.random.default_rng(zlib.crc32(name.encode())), np.dtype(dtype)
    if dtype.kind == "f":
        return random.uniform(low, 1, shape).astype(dtype)
    return random.integers(-99 * (low < 0 and dtype.kind == "i"), 100, shape).astype(dtype)


@dataclass
class StageTrial:
    """A `.vert` or `.comp` file. Whatever it declares and `given` lacks is made up."""

    source: Path
    # By the driver's names. A buffer is its bytes.
    given: dict = field(default_factory=dict)
    size: tuple = (40, 30)
    vertices: int = 24
    instances: int = 1
    groups: tuple = (2, 2, 1)
    # The elements of an open array, and the last axes of a texture or an image.
    length: int = 256
    extent: tuple = (4, 8, 16)
    # What OpenGL runs, if not the files' own texts.
    reference: tuple = ()
    tolerance: float | None = None

    @property
    def is_kernel(self):
        return self.source.suffix != ".vert"

    @cached_property
    def texts(self):
        files = [self.source, *[self.source.with_suffix(".frag")] * (not self.is_kernel)]
        return self.reference or tuple(path.read_text("utf-8") for path in files)

    @cached_property
    def declared(self):
        return REFERENCE.call("declarations", *self.texts, timeout=120)

    def numbers(self, variable, shape):
        if variable.scalar == "bool":
            return made_up(variable.name, shape, "u4") % 2
        return made_up(variable.name, shape, f"{variable.scalar[0]}4")

    def texels(self, variable):
        shape = {"2D": self.extent[1:], "Cube": (6, 8, 8)}.get(variable.texture_shape, self.extent)
        format_ = image_format(variable, self.texts[0] if "image" in variable.type else "")
        channels, bits, ending = re.fullmatch(r"(\D+)(\d+)(.*)", format_).groups()
        kind = {"f": "f", "i": "i", "_snorm": "i"}.get(ending, "u")
        return made_up(variable.name, (*shape, len(channels)), f"{kind}{int(bits) // 8}", low=0)

    def buffer(self, name):
        members, size = self.declared.buffers[name], self.declared.sizes[name]
        if open_ := [each for each in members if each.counts[:1] == (0,)]:
            size = min(each.offset for each in open_) + self.length * open_[0].strides[0]
        data = np.zeros(size, "u1")
        for each in members:
            view = each.within(data)
            view[...] = self.numbers(each, view.shape)
        return data

    @cached_property
    def inputs(self):
        found = {name: self.buffer(name) for name in self.declared.buffers}
        for each in self.declared.attributes:
            found[each.name] = self.numbers(each, (self.vertices, *(each.shape or (1,))))
        for each in self.declared.uniforms:
            found[each.name] = (
                self.texels(each) if each.texture_shape else self.numbers(each, each.shape)
            )
        return found | {name: self.given[name] for name in found.keys() & self.given.keys()}

    @cached_property
    def expected(self):
        drawing = "draw", self.size, self.vertices, self.instances
        function, *settings = ("dispatch", self.groups) if self.is_kernel else drawing
        return REFERENCE.call(function, self.texts, self.inputs, *settings, timeout=120)

    @cached_property
    def parameters(self):
        """The inputs by shadergen's names, where a uniform block goes by its instance's name."""
        found, text = dict(self.inputs), "\n".join(self.texts)
        for each in (u for u in self.declared.uniforms if not u.texture_shape):
            name = each.name
            if each.block and name.startswith(f"{each.block}."):
                instance = re.search(rf"\b{each.block}\s*{{[^}}]*}}\s*(\w+)", text)[1]
                name = instance + name.removeprefix(each.block)
            found[name] = np.ravel(found.pop(each.name)).tolist()
        return found

    def plan(self):
        """Return the job that `render` or `run` makes, with no target yet."""
        drawing = {"size": self.size, "vertices": self.vertices, "instances": self.instances}
        settings = {"groups": self.groups} if self.is_kernel else drawing
        request = Request(parameters=self.parameters, timeout=120, **settings)
        return plan_job(load(self.source, request), request)

    def named(self, result):
        """Return a job's result in the form of `expected`."""
        names = result.dtype.names
        if self.is_kernel or (names and names[1:]):
            return {name: result[name] for name in names}
        # three.js has a name of its own for gl_FragColor.
        ((name, like),) = self.expected.items()
        return {name: (result[names[0]] if names else result)[..., : like.shape[-1]]}

    def compared(self, found):
        """Yield the name of each part of the result, what it is, and what it should be."""
        float_images = [u.name for u in self.declared.uniforms if u.type.startswith("image")]
        for name, wanted in self.expected.items():
            # What a kernel cannot write is not in its result.
            ours = found.get(name, self.inputs.get(name) if self.is_kernel else None)
            for each in self.declared.buffers.get(name, ()):
                yield f"{name}: {each.name}", each.within(ours), each.within(wanted)
            if name in self.declared.buffers:
                continue
            ours = np.reshape(ours, wanted.shape)
            if name in float_images and wanted.dtype.kind != "f":
                # GLSL lets a float be stored as either of the two nearest steps.
                ours = np.where(abs(ours.astype(int) - wanted) <= 1, wanted, ours)
            yield name, ours, wanted

    def difference(self, found):
        """Say how a result differs from the reference's, or return an empty string."""
        tolerance = self.tolerance or (BUFFER_TOLERANCE if self.is_kernel else PIXEL_TOLERANCE)
        for name, ours, wanted in self.compared(found):
            if (wrong := is_wrong(ours, wanted, tolerance)).any():
                at = tuple(np.argwhere(wrong)[0].tolist())
                return (
                    f"{name} is {wrong.mean():.1%} wrong; at {at}, {ours[at]} and not {wanted[at]}"
                )
        return ""


def conformance_trials():
    """A line such as `// groups = 3, 1, 1` in a source changes a setting of its trial."""
    folder, trials = ROOT / "tests/conformance", {}
    for path in sorted([*folder.glob("programs/*.vert"), *folder.glob("kernels/*.comp")]):
        lines = re.findall(r"(?m)^// (\w+) = (.*)", path.read_text("utf-8"))
        settings = {name: ast.literal_eval(value) for name, value in lines}
        trials[f"{path.parent.name}/{path.stem}"] = StageTrial(path, **settings)
    return trials


def is_wrong(ours, wanted, tolerance):
    """Where the reference has no finite number, GLSL defines none."""
    if wanted.dtype.kind != "f":
        return np.asarray(ours != wanted)
    # A half float may be rounded either way.
    tolerance = max(tolerance, np.finfo(wanted.dtype).eps)
    with np.errstate(invalid="ignore", over="ignore"):
        ours, wanted = ours.astype("f8"), wanted.astype("f8")
        return np.isfinite(wanted) & ~(abs(ours - wanted) <= tolerance * np.maximum(1, abs(wanted)))


def _for_vkd3d(hlsl):
    """vkd3d lacks globallycoherent, SampleCmp's offsets, and GetDimensions for what is written."""
    hlsl = hlsl.replace("globallycoherent ", "")
    hlsl = re.sub(r"(SampleCmp\w*\(.*), int2\([^)]*\)", r"\1", hlsl)
    return re.sub(r"\w+\.GetDimensions\((dimensions\w*)\.x.*", r"\1 = 1;", hlsl)


def _told(error):
    return f"{type(error).__name__}: {error}"


def _refusals(compiled):
    """Yield what Tint and vkd3d say against the shaders, each with the row that it belongs in."""
    wgsl = [(row, job.shader.code) for row, _, job in compiled if job.target == "wgsl"]
    for (row, _), errors in zip(wgsl, tint_errors(c for _, c in wgsl) if wgsl else (), strict=True):
        yield row, "Tint", errors
    for row, _, job in (each for each in compiled if each[-1].target == "hlsl"):
        for stage, entry in job.shader.reflection["entry_points"].items():
            yield row, "vkd3d", vkd3d_errors(_for_vkd3d(job.shader.code), stage, entry=entry)


def faults_by_name(trials, targets=TARGETS):
    """{name: {target or compiler: what is wrong}}; an empty inner dict means that all are right."""
    faults, compiled = {name: {} for name in trials}, []
    with warnings.catch_warnings(action="ignore"):
        for name, trial in trials.items():
            planned = caught(trial.plan)
            for target in (t for t in targets if not (trial.is_kernel and t == "gles300")):
                job = (
                    planned
                    if isinstance(planned, Exception)
                    else caught(_compiled, planned, target)
                )
                if isinstance(job, Exception):
                    faults[name][target] = _told(job)
                elif target != "msl":  # which nothing here can run
                    compiled.append((faults[name], trial, job))
        results = run_all([job for _, _, job in compiled])
    for (row, trial, job), result in zip(compiled, results, strict=True):
        if isinstance(result, Exception):
            row[job.target] = _told(result)
        elif wrong := trial.difference(trial.named(result)):
            row[job.target] = wrong
    for row, compiler, errors in _refusals(compiled):
        row |= {compiler: errors} if errors else {}
    return faults


def _compiled(job, target):
    job = replace(job, target=target)
    return (job if target == "msl" else with_workarounds(job)).compiled()
