"""Plant faults as a broken compiler or driver would, and see that each is caught.

docs/figures.md gives the count.
"""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.compile import driver
from shadergen.drops.folder import Draft
from shadergen.golden import drawing
from shadergen.project.model import ENGINE_NAMES
from shadergen.support.formats import MAPS
from tests.helpers.targets import TARGETS
from tests.helpers.twins import TWINS

RUNNING = (*TARGETS, "hlsl", "spirv", *TWINS)
WAVES = """uniform float gain = 0.375;
const float TWIST = 2.625;
float waves(vec2 p) {
    float sum = 0.0;
    for (int n = 0; n < 7; n++) sum += sin(TWIST * p.x + p.y * float(n)) / 16.0;
    bool isStar = floor(p * 24.0) == vec2(3.0, 20.0);
    return 0.5 + gain * sum + (distance(p, vec2(0.625)) < 0.28125 ? 0.125 : 0.0) + (isStar ? 0.15625 : 0.0);
}
"""
PICTURE = f"// @size 24\n{WAVES}vec4 effect(Inputs i) {{ return vec4(waves(i.uv), i.uv, 1.0); }}"
# By what each stands for: a pattern in the shipped text, and what takes its place.
IN_THE_TEXT = {
    "constant": (r"2\.625", "2.0"),
    "default": (r"0\.375", "0.5"),
    "function": (r"\b([sS])in\(", r"\1inh("),
    "loop": (r"(< |in |range\()7\b", r"\g<1>6"),
    "operator": (r"/ 16\.0|/ 16\b", r"* 16.0"),
    "edge": (r"0\.28125", "0.3"),
    "star": (r"0\.15625", "0.0"),
    "syntax": (r"0\.125", "0.125 +* )"),
}
# These hosts take the defaults from the reflection data.
NO_DEFAULTS = ("gles300", "wgsl", "hlsl", "spirv")
# No validator of a drop reads these. qsb compiles the text of Qt's shaders before it is written.
UNREAD = (".md", ".html", ".ts", ".qml", ".qsb", ".vert", ".frag")
MATERIAL = """// @size 12
float displacement(Inputs i) { return 0.140625 + 0.1 * i.uv.x; }
void material(Inputs i, inout Material m) {
    vec2 p = i.uv;
    m.albedo = vec3(0.171875 + 0.5 * p.x);
    m.emission = vec3(0.203125 + 0.1 * p.y);
    m.roughness = 0.234375 + 0.5 * p.y;
    m.metallic = 0.265625 + 0.5 * p.x;
    m.occlusion = 0.296875 + 0.5 * p.y;
    m.height = 0.328125 + 0.0390625 * sin(6.0 * p.x);
}"""
IN_THE_MAPS = {
    "displacement": "0.140625",
    "albedo": "0.171875",
    "emission": "0.203125",
    "roughness": "0.234375",
    "metallic": "0.265625",
    "occlusion": "0.296875",
    "orm": "0.296875",
    "height": "0.328125",
    "normal": "0.0390625",
}


def _with(index, change):
    def fault(texels):
        texels[index] = change(texels[index])
        return texels

    return fault


IN_THE_RESULT = {
    "upside-down": lambda texels: texels[::-1, ::-1],
    "shifted": lambda texels: np.roll(texels, (1, 1), (0, 1)),
    "darker": lambda texels: texels * 0.95,
    "one-texel": _with(np.s_[5, 5, 0], lambda value: value - 0.04),
    "last-row": _with(np.s_[-1], lambda row: 0),
    "alpha": _with(np.s_[..., 3], lambda alpha: 0.9 * alpha),
    "nan": _with(np.s_[2, 7, 0], lambda _: np.nan),
}


@contextmanager
def miscompiled(fault_of):
    """`fault_of` takes a source's name, and gives a pattern and its replacement, or None."""
    wrap = driver.wrap

    def faulty(program, *rest):
        texts, fault = wrap(program, *rest), fault_of(program.name)
        return tuple(re.sub(*fault, text) for text in texts) if fault else texts

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHADERGEN_NO_CACHE", "1")
        patch.setattr(driver, "wrap", faulty)
        yield


@contextmanager
def misdrawn(fault_of):
    run_all = drawing.run_all

    def faulty(jobs):
        for job, texels in zip(jobs, run_all(jobs), strict=True):
            floats = texels / 255 if texels.dtype == np.uint8 else texels
            yield fault_of(job.program.name)(floats.astype("f4"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drawing, "run_all", faulty)
        yield


def passing(targets=()):
    return {
        (r.case, r.target) for r in shadergen.run_tests(targets=targets).results if not r.message
    }


def test_on_every_target_and_twin(write):
    write("shadergen.toml", 'sources = ["*.glsl"]')
    for name in ("clean", *IN_THE_TEXT):
        write(f"{name}.glsl", PICTURE)
    assert shadergen.run_tests(targets=["gles300"], update=True).passed
    harmless = {("clean", target) for target in RUNNING}
    with miscompiled(IN_THE_TEXT.get):
        assert passing(RUNNING) == harmless | {("default", target) for target in NO_DEFAULTS}


def test_in_the_result_of_every_target_and_twin(write):
    write("shadergen.toml", 'sources = ["*.glsl"]')
    for name in ("clean", *IN_THE_RESULT):
        write(f"{name}.glsl", PICTURE)
    assert shadergen.run_tests(targets=["gles300"], update=True).passed
    with misdrawn(lambda name: IN_THE_RESULT.get(name, np.asarray)):
        assert passing(RUNNING) == {("clean", target) for target in RUNNING}


@pytest.mark.parametrize("twin", TWINS)
def test_in_a_twin_that_is_evaluated(write, twin):
    points = (np.indices((24, 24)).reshape(2, -1).T + 0.5) / 24
    wanted = shadergen.evaluate(write("clean.glsl", WAVES), "waves", points)

    def is_right(name):
        try:
            found = shadergen.evaluate(write(f"{name}.glsl", WAVES), "waves", points, target=twin)
        except shadergen.RunError:
            return False
        return np.allclose(found, wanted, atol=1e-3)

    with miscompiled(IN_THE_TEXT.get):
        assert list(filter(is_right, ("clean", *IN_THE_TEXT))) == ["clean"]


def test_in_every_map(write):
    assert set(IN_THE_MAPS) == set(MAPS)
    case = '[[case]]\nsource = "{}.glsl"\nmap = "{}"\n'
    pairs = [(fault, name) for name in MAPS for fault in ("clean", f"in-{name}", *IN_THE_RESULT)]
    write("shadergen.toml", 'targets = ["gles300"]\n' + "".join(case.format(*p) for p in pairs))
    for fault in {fault for fault, _ in pairs}:
        write(f"{fault}.glsl", MATERIAL)
    assert shadergen.run_tests(update=True).passed
    texts = {f"in-{name}": (number, f"1.1 * {number}") for name, number in IN_THE_MAPS.items()}
    with miscompiled(texts.get), misdrawn(lambda name: IN_THE_RESULT.get(name, np.asarray)):
        assert passing() == {(f"clean-{name}", "gles300") for name in MAPS}


@pytest.mark.parametrize("engine", ENGINE_NAMES)
def test_in_every_file_of_code_that_a_drop_has(write, folder, engine, monkeypatch):
    sources = [write("flat.glsl", PICTURE), write("lit.glsl", MATERIAL), write("own.glsl", WAVES)]
    for source in sources:
        fault = {source.stem: (r"0\.1(25|71875)", "0.1 +* )")}
        with miscompiled(fault.get), pytest.raises(shadergen.ShadergenError):
            shadergen.drop(engine, [source], "out")
    assert not (folder / "out").exists()
    files = [file.path for file in shadergen.drop(engine, sources, "out")]
    by_kind = {"".join(path.suffixes): path.name for path in files}
    write_file, missed = Draft.write, []
    for kind, name in by_kind.items():
        if Path(name).suffix in UNREAD:
            continue

        def faulty(draft, own, text, name=name):
            write_file(draft, own, "] +* )\n" + text if own == name else text)

        monkeypatch.setattr(Draft, "write", faulty)
        try:
            shadergen.drop(engine, sources, "again")
            missed.append(kind)
        except shadergen.RunError:
            pass
    assert missed == []
