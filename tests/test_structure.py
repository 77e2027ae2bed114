"""What import-linter cannot see of the layers."""

import re

from shadergen.compile.targets import TARGET_NAMES
from tests.helpers.sources import ROOT

MODULES = {
    path.relative_to(ROOT / "shadergen").as_posix(): path.read_text("utf-8")
    for path in ROOT.glob("shadergen/**/*.py")
}


def mentioning(pattern):
    return {name for name, text in MODULES.items() if re.search(pattern, text)}


def test_only_the_front_end_knows_the_kinds_of_source():
    knowing = mentioning(r"""["'](mainImage|effect)["']|(program|interface)\.kind""")
    showing = {"ir/program.py", "compile/reflecting.py"}
    assert {name for name in knowing if not name.startswith("front/")} == showing
    templates = [*ROOT.glob("targets/**/*.jinja"), *ROOT.glob("templates/support/*")]
    assert not [path for path in templates if "reflection.kind" in path.read_text("utf-8")]


def test_a_target_needs_no_mention_outside_its_module():
    assert "msl" in TARGET_NAMES
    assert mentioning('"msl"') == {"compile/targets/msl.py"}


def test_the_tests_mirror_the_layers():
    def folders(parent):
        return {path.parent.name for path in ROOT.glob(f"{parent}/*/*.py")}

    assert folders("tests") - {"helpers"} == folders("shadergen")
