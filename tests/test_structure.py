"""What import-linter cannot see of the layers."""

import ast
import re

import pytest

from shadergen.compile.targets import TARGET_NAMES, find_target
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


@pytest.mark.parametrize("target", TARGET_NAMES)
def test_a_target_is_named_only_by_its_module_the_defaults_and_the_engines(target):
    """A runtime or a tool may have the same name, in the tables that list those."""
    tables = {"run/runtimes.py", "run/twins.py", "run/validation.py", "api/doctor.py"}
    tables |= {"support/tools.py", "project/model.py"} if target == "godot" else set()
    is_runtime = find_target(target).runtime == target
    naming = (
        mentioning(f'"{target}"')
        - {"compile/targets/__init__.py"}
        - (tables if is_runtime else set())
    )
    engines = {name for name in naming if name.startswith("drops/")}
    assert naming - engines == {f"compile/targets/{target}.py"}
    assert len(engines) <= 1


def test_no_code_compares_a_stage_with_a_string_or_finds_an_entry_by_position():
    stages = "|".join(("vertex", "fragment", "compute", "surface", "library"))
    assert not mentioning(rf'([=!]= | in \(?)"({stages})"|"({stages})" (not )?in |roots\[')
    templates = [*ROOT.glob("targets/**/*.jinja"), *ROOT.glob("templates/support/*")]
    assert not [path for path in templates if re.search(r"stage [=!]= ", path.read_text("utf-8"))]


def test_no_attribute_is_looked_up_by_name_except_in_other_peoples_libraries():
    assert mentioning(r"(?<!_)getattr\(") == {"run/vulkan_device.py", "run/wgpu_header.py"}


def test_each_folder_says_where_to_start():
    for name, text in MODULES.items():
        if name.endswith("/__init__.py"):
            folder = (ROOT / "shadergen" / name).parent
            named = re.findall(r"`([\w/]+\.py)`", ast.get_docstring(ast.parse(text)))
            assert named and all((folder / n).exists() or n in MODULES for n in named), name


def test_the_tests_mirror_the_layers():
    def folders(parent):
        files = [*ROOT.glob(f"{parent}/*/*.py"), *ROOT.glob(f"{parent}/lower/*/*.py")]
        return {part for path in files for part in path.parent.relative_to(ROOT / parent).parts}

    assert folders("tests") - {"helpers"} == folders("shadergen")
