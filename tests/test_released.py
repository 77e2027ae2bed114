"""What each release stored still opens. Each wrote its folder in released/, once and for all."""

import json
import shutil

import pytest

import shadergen
from tests.helpers.sources import ROOT


@pytest.fixture(params=["0.1.0", "0.2.0"])
def project(folder, request):
    shutil.copytree(ROOT / "tests/released" / request.param, folder, dirs_exist_ok=True)
    return folder


def test_its_goldens_pass(project):
    report = shadergen.run_tests()
    goldens = list(project.glob("golden/*"))
    assert (report.passed, len(report.results)) == (True, 4 * len(goldens))


def test_its_outputs_are_ours_to_replace_and_the_reflection_data_only_grows(project):
    before = {path: json.loads(path.read_bytes()) for path in project.glob("generated/*/*.json")}
    shadergen.build()
    assert not any(each.difference for each in shadergen.build(check=True))
    for path, old in before.items():
        assert old.items() <= json.loads(path.read_bytes()).items()
    assert len(before) >= 8


def test_its_bake_and_its_drop_can_be_made_again(project):
    raw = next(project.glob("textures/*.raw")).read_bytes()
    assert shadergen.bake_project()[0].read_bytes() == raw
    with (project / "addons/glow/README.md").open("a") as file:
        file.write("My own note.")
    statuses = {file.path.name: file.status for file in shadergen.drop_project()}
    assert statuses.pop("README.md") in ("kept", "blocked")
    assert set(statuses.values()) <= {"written", "unchanged"}


@pytest.mark.parametrize("suffix", ["png", "exr", "dds", "ktx2", "npy"])
def test_its_textures_can_be_sampled_and_as_a_projects_outputs_replaced(project, suffix):
    texture, field = project / f"textures/ramp.{suffix}", shadergen.bake("ramp.glsl", size=4)
    (reader := project / "reader.glsl").write_text(
        "uniform sampler3D t; vec4 field(vec3 p) { return texelFetch(t, ivec3(p * 4.0), 0); }"
    )
    assert (shadergen.bake(reader, size=4, parameters={"t": texture}) == field).all()
    with (project / "shadergen.toml").open("a") as file:
        file.write(f'[[bake]]\nsource = "ramp.glsl"\noutput = "textures/ramp.{suffix}"\n')
    shadergen.bake_to_file("ramp.glsl", texture, size=2)
