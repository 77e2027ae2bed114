"""The JavaScript of the pages and the drops is linted and type-checked."""

import shutil
import subprocess

import pytest

from shadergen.drops.web import INPUTS_MODULE, inputs_module
from tests.helpers.sources import ROOT
from tests.helpers.web import CHECK_SCRIPTS, ESLINT, MODULES


@pytest.mark.parametrize(
    "tool",
    [ESLINT, [*CHECK_SCRIPTS, "--types", "@webgpu/types"]],
    ids=["eslint", "tsc"],
)
def test_the_scripts_are_clean(folder, tool):
    """They are laid out as the playground serves them."""
    shutil.copytree(ROOT / "templates/pages/playground", folder / "playground")
    for path in (
        *ROOT.glob("targets/drops/web/*.js"),
        *ROOT.glob("npm/browser/*.js"),
        ROOT / "templates/pages/report.js",
    ):
        shutil.copy(path, folder)
    (folder / INPUTS_MODULE).write_text(inputs_module())
    scripts = sorted(folder.glob("**/*.js"))
    shutil.copy(ROOT / "tests/eslint.config.js", folder / "eslint.config.mjs")
    (folder / "node_modules").symlink_to(MODULES)
    result = subprocess.run([*tool, *scripts], capture_output=True, text=True)
    assert len(scripts) > 20 and result.returncode == 0, result.stdout + result.stderr
