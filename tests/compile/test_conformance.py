"""Programs that break naive translators, on every target, against their untranslated draw."""

import re

import pytest

import shadergen
from tests.helpers.sources import ROOT
from tests.helpers.targets import Trial, faults_by_name

FOLDER = ROOT / "tests/conformance"
TRIALS = {
    f"{group}/{path.stem}": Trial(path, version=version)
    for group, version in (("valid", "300 es"), ("desktop", "450"))
    for path in sorted(FOLDER.glob(f"{group}/*.glsl"))
}


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(TRIALS)


@pytest.mark.optimised
@pytest.mark.parametrize("name", TRIALS)
def test_draws_the_same_everywhere(faults, name):
    assert faults[name] == {}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("invalid/*.glsl")), ids=lambda path: path.stem)
def test_the_error_is_on_the_marked_line(path):
    lines = path.read_text("utf-8").splitlines()
    number, line = next((n, text) for n, text in enumerate(lines, 1) if "error here" in text)
    with pytest.raises(shadergen.SourceError) as raised:
        shadergen.generate(path, "gles300")
    first, shown, carets = str(raised.value).splitlines()
    assert re.search(rf"{path.name}:{number}:\d+: error: \S", first)
    assert shown == f"{number:5} | {line}"
    assert re.fullmatch(r" {6}\| +\^+", carets)
