"""An engine is named in one place, and so is each target that one builds on."""

import ast
import subprocess
import sys

import pytest

from shadergen.compile.targets import TARGET_NAMES
from shadergen.drops.engines import find_engine
from shadergen.project.model import ENGINE_NAMES
from shadergen.support.paths import PACKAGE

# Layers below these have a target, a runtime and a program that are called "godot" or "webgpu" too.
LAYERS = ("project", "drops", "playground", "api", "cli")


def spellings(name, layers):
    """For each string that is just this name: its module, and whether it asks for a target."""
    found = []
    for path in (path for layer in layers for path in sorted(PACKAGE.glob(f"{layer}/**/*.py"))):
        for parent in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_target = isinstance(parent, ast.Call) and ast.unparse(parent.func) == "find_target"
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.Constant) and node.value == name:
                    found.append((path.relative_to(PACKAGE).as_posix(), is_target))
    return found


@pytest.mark.parametrize("name", ENGINE_NAMES)
def test_an_engine_is_spelt_in_one_module(name):
    modules = [module for module, is_target in spellings(name, LAYERS) if not is_target]
    assert modules == ["project/model.py"]
    assert find_engine(name).name == name


@pytest.mark.parametrize("name", TARGET_NAMES)
def test_a_target_is_looked_up_once_and_never_compared(name):
    found = spellings(name, ("textures", "drops", "playground"))
    assert [is_target for _, is_target in found] in ([], [True])


def test_every_module_with_an_engine_is_listed():
    paths = PACKAGE.glob("drops/*.py")
    defined = {path.stem for path in paths if "\nENGINE = " in path.read_text(encoding="utf-8")}
    assert defined == set(ENGINE_NAMES)


def test_the_help_names_every_engine(command):
    words = command("drop", "--help").stdout.replace(",", " ").replace(".", " ").split()
    assert set(ENGINE_NAMES) <= set(words)


def test_a_project_with_a_drop_loads_without_the_compiler(write):
    write("shadergen.toml", '[[drop]]\nengine = "three"\noutput = "web"')
    script = (
        "import sys, shadergen.cli.main; from shadergen.project.file import find_project;"
        "assert find_project().drops; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "shadergen.drops", "shadergen.front", "shadergen.lower"} & set(loaded)
