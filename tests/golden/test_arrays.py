"""Projects with programs and kernels: their goldens, their builds and their budgets."""

import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import shadergen

KERNEL = """layout(local_size_x = 4) in;
struct Particle { vec3 position; uint age; };
buffer Particles { Particle particles[]; };
uniform float speed = 1.0;
uniform uint years = 1u;
void main() {
    uint i = gl_GlobalInvocationID.x;
    particles[i].position = vec3(i, 1000.0 * float(i), i == 5u ? sqrt(speed) : 0.0);
    particles[i].age += i == 6u ? years : 0u;
}"""
VERTEX = "// @fragment shared.frag\nout vec2 at;\nvoid main() { at = uv; gl_Position = vec4(position, 1.0); }"
FRAGMENT = """in vec2 at; uniform int last = 1;
layout(location = 0) out vec4 color; layout(location = 1) out int side;
void main() { color = at.xyxy; side = at.x > 0.5 ? last : 0; }"""
PROJECT = """sources = ["shaders/*"]
targets = ["gles300", "wgsl"]
[[case]]
source = "shaders/step.comp"
groups = [2, 1]
parameters = { Particles = "zeros:8" }
[[case]]
source = "shaders/halves.vert"
size = "8x5"
mesh = "square.obj"
"""
SQUARE = (
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
)


@pytest.fixture
def project(write, folder):
    for name, text in {"step.comp": KERNEL, "halves.vert": VERTEX, "shared.frag": FRAGMENT}.items():
        write(f"shaders/{name}", text)
    write("square.obj", SQUARE)
    write("shadergen.toml", PROJECT)
    return folder


def failures(**settings):
    results = shadergen.run_tests(**settings).results
    return {result.case: result.message for result in results if result.status != "passed"}


def test_goldens_hold_each_array_and_failures_name_the_value(project, monkeypatch):
    report = shadergen.run_tests(update=True)
    assert report.passed and [path.name for path in report.updated] == ["halves.npz", "step.npz"]
    assert report.table().splitlines()[2].split() == ["step", "-", "ok", "0"]
    assert np.load("golden/halves.npz")["side"][0, :, 0].tolist() == [0] * 4 + [1] * 4
    assert np.load("golden/step.npz")["Particles"]["age"].tolist() == [0] * 6 + [1, 0]
    written = [path.read_bytes() for path in report.updated]
    shutil.rmtree("golden")
    assert [path.read_bytes() for path in shadergen.run_tests(update=True).updated] == written

    assert not failures(parameters={"speed": 1.0001})
    assert failures(parameters={"speed": 1.001, "years": 2, "last": 2}, junit="junit.xml") == {
        "halves": "20 of 40 pixels of side differ from the golden; the first is side[0, 4, 0], which is 2 and not 1",
        "step": "1 of 8 elements of Particles.position are more than 0.0001 of their usual range from the golden; "
        "the worst is Particles[5].position[2], which is 1.0004998 and not 1.0\n"
        "1 of 8 elements of Particles.age differ from the golden; the first is Particles[6].age, which is 2 and not 1",
    }
    assert len(ElementTree.parse("junit.xml").findall(".//failure")) == 3
    assert np.load("shadergen-report/step.wgsl.actual.npz")["Particles"]["age"][6] == 2
    assert (project / "shadergen-report/halves.wgsl.diff.png").exists()
    assert "Particles[6].age" in (project / "shadergen-report/index.html").read_text("utf-8")

    monkeypatch.chdir("shaders")
    step = {"sources": ["step.comp"]}
    assert (
        "NaN in 1 value(s) of Particles.position, first at Particles[5].position[2]"
        in failures(**step, parameters={"speed": -1})["step"]
    )
    assert (
        "is float32 [9, 3], but in the golden it is float32 [8, 3]"
        in failures(**step, parameters={"Particles": "zeros:9"})["step"]
    )
    assert failures(**step, groups=1) and list(failures(mesh="cube")) == ["halves"]
    (project / "golden/step.npz").write_text("PK, but damaged")
    assert "cannot read" in failures(**step)["step"]


def test_a_case_may_state_its_tolerance_but_integers_stay_exact(project, write):
    write("shadergen.toml", PROJECT.replace("groups =", "tolerance = 0.01\ngroups ="))
    step = {"sources": ["shaders/step.comp"]}
    assert shadergen.run_tests(**step, update=True).passed
    assert not failures(**step, parameters={"speed": 1.01})
    assert failures(**step, parameters={"years": 2})
    shutil.copy("golden/step.npz", "golden/old.npz")
    np.savez("golden/their data.npz", a=[1])
    assert [path.name for path in shadergen.run_tests(targets=["wgsl"]).unused] == ["old.npz"]


def test_a_target_without_compute_is_left_out_unless_it_is_named(project, write, command):
    built = [each.path.relative_to(project / "generated").as_posix() for each in shadergen.build()]
    assert built == ["gles300/halves.frag", "wgsl/halves.wgsl", "wgsl/step.wgsl"]
    for work in (shadergen.build, shadergen.run_tests):
        with pytest.raises(shadergen.UsageError, match="gles300 has no compute stage"):
            work(["shaders/step.comp"], ["wgsl", "gles300"])
        with pytest.warns(
            shadergen.ShaderWarning, match="left out of gles300, where there is no compute"
        ):
            work(targets=["gles300"])
    listed = subprocess.run(
        [sys.executable, "-m", "pytest", "--co", "-q"], capture_output=True, text=True
    ).stdout
    assert re.findall("::(.*)", listed) == ["halves[gles300]", "halves[wgsl]", "step[wgsl]"]


def test_a_kernel_without_a_case_fails_alone_and_a_stray_setting_is_refused(project, write):
    write("shaders/other.comp", KERNEL)
    found = failures(update=True)
    assert list(found) == ["other"] and "needs the buffer 'Particles'" in found["other"]
    write("shadergen.toml", PROJECT + "groups = 4")
    with pytest.raises(
        shadergen.UsageError, match="'groups' is for a kernel, and halves is a program"
    ):
        shadergen.run_tests()
    write("shadergen.toml", PROJECT.replace("square.obj", "../square.obj"))
    with pytest.raises(shadergen.UsageError, match="outside the project"):
        shadergen.run_tests()


def test_both_files_of_a_program_are_built_checked_and_removed(project, write):
    write("shaders/water.gdshader", "not even valid")
    write("shadergen.toml", 'sources = ["shaders/*"]\ntargets = ["gles300", "spirv", "msl"]')
    shadergen.build(depfile="build.d")

    def files():
        return sorted(
            path.name for path in project.glob("generated/*/halves.*") if path.suffix != ".json"
        )

    both = [
        f"halves.{stage}{suffix}" for stage in ("frag", "vert") for suffix in ("", ".metal", ".spv")
    ]
    assert files() == both and not any(each.difference for each in shadergen.build(check=True))
    assert all(
        name in (project / "build.d").read_text() for name in ("halves.vert.spv", "shared.frag")
    )
    write("shaders/halves.vert", VERTEX.replace("1.0", "2.0"))
    assert ["halves.vert" in each.difference for each in shadergen.build(check=True)[:3]] == [
        True
    ] * 3
    shadergen.build()
    write("generated/spirv/halves.vert.spv", b"\3\2\x23\7 of another tool")
    assert "halves.vert.spv differs" in shadergen.build(check=True)[1].difference
    with pytest.raises(shadergen.UsageError, match="did not write the file"):
        shadergen.build()
    shadergen.build(force=True)
    for name in ("halves.vert", "shared.frag"):
        (project / "shaders" / name).unlink()
    with pytest.warns(shadergen.ShaderWarning, match="removed"):
        shadergen.build()
    assert files() == []
    with pytest.raises(shadergen.UsageError, match="takes an array, which a shader cannot carry"):
        shadergen.build(parameters={"Particles": "zeros:1"})


def test_cost_counts_both_stages_and_kernels(project, write, command):
    write(
        "shaders/waves.vert",
        VERTEX.replace("at = uv", "at = sin(exp(cos(uv * 3.0) + tan(normal.xy)))"),
    )
    plain, waves = (shadergen.cost(f"shaders/{name}.vert") for name in ("halves", "waves"))
    assert all(
        more.instructions > less.instructions + 5 for less, more in zip(plain, waves, strict=True)
    )
    write("shadergen.toml", PROJECT.replace("groups =", "budget = { instructions = 3 }\ngroups ="))
    (_, budget) = shadergen.run_tests(["shaders/step.comp"]).results
    assert budget.message.count("instructions, over the budget of 3") == 4


def test_godot_is_left_out_for_several_outputs_unless_it_is_named(project, write):
    write("shadergen.toml", PROJECT.replace('"gles300"', '"godot"'))
    with pytest.warns(
        shadergen.ShaderWarning, match="several outputs or integers, so godot is left out"
    ):
        assert [each.shader.target for each in shadergen.build(["shaders/halves.vert"])] == ["wgsl"]
    with pytest.raises(shadergen.SourceError, match=r"shared.frag:2:.* has one output"):
        shadergen.generate("shaders/halves.vert", "godot")
