"""The command that the report shows for a failure does what it says, and no more."""

import shlex

import pytest
from click.testing import CliRunner

import shadergen
from shadergen.cli.main import commands
from tests.helpers.browser import open_page

GLOW = """// @size 8
uniform float gain = 0.5;
vec4 effect(Inputs i) { return vec4(gain * i.uv, fract(i.time), 1.0); }"""
PLAIN = "// @size 8\nvec4 effect(Inputs i) { return vec4(i.uv, 0.0, 1.0); }"
PROJECT = """sources = ["glow.glsl", "plain.glsl"]
targets = ["gles300"]
[[case]]
name = "dim"
source = "glow.glsl"
[[case]]
name = "Very bright"
source = "glow.glsl"
parameters = { gain = 1.0 }
"""


@pytest.fixture(scope="module")
def page(browser):
    with open_page(browser, "about:blank") as page:
        yield page


@pytest.fixture
def shown(page, write, folder):
    """Run a line in a project that passes, and return the report's command for a case."""
    for name, text in {"glow.glsl": GLOW, "plain.glsl": PLAIN, "shadergen.toml": PROJECT}.items():
        write(name, text)
    assert shadergen.run_tests(update=True).passed

    def shown(line, case, report="shadergen-report"):
        assert status(line) == 1
        page.goto((folder / report / "index.html").as_uri())
        page.click(f'button[title="{case} on gles300"]')
        return page.inner_text("#command")

    return shown


def status(line):
    return CliRunner().invoke(commands, shlex.split(line)[1:], catch_exceptions=False).exit_code


def goldens(folder):
    return {path.stem: path.read_bytes() for path in folder.glob("golden/*")}


def test_one_golden_alone_is_replaced(shown, page, write, folder):
    before = goldens(folder)
    write("glow.glsl", GLOW.replace("i.uv", "i.uv.yx"))
    assert status(shown("shadergen test --report 'my out'", "Very bright", "my out")) == 0
    assert [name for name, data in goldens(folder).items() if data != before[name]] == [
        "Very bright"
    ]
    page.reload()
    assert page.locator("tbody th").all_inner_texts() == ["Very bright"] and page.is_visible(
        "#scope"
    )
    assert [r.case for r in shadergen.run_tests().results if r.status == "failed"] == ["dim"]


@pytest.mark.parametrize("flags", ["--size 4", "--time 0.25", "--set gain=0.1"])
def test_a_failure_by_a_flag_gets_a_step_that_works(shown, page, folder, flags):
    before, line = goldens(folder), shown(f"shadergen test {flags}", "dim")
    assert f"without {flags.split()[0]};" in page.inner_text("#advice")
    assert status(line) == 0 and goldens(folder) == before


@pytest.mark.parametrize("fault", ["i.uv.yx", "oops"])
def test_a_setting_for_another_source_does_not_spoil_the_command(shown, write, fault):
    write("plain.glsl", PLAIN.replace("i.uv", fault))
    line = shown("shadergen test --set gain=0.5 -t gles300 --case dim --case plain", "plain")
    if fault == "oops":
        write("plain.glsl", PLAIN)
    assert status(line) == 0 and shadergen.run_tests().passed


def test_a_wrong_flag_leaves_the_failures_to_be_read_but_no_earlier_success(shown, folder):
    shown("shadergen test --size 4", "dim")
    before = (report := folder / "shadergen-report/index.html").read_bytes()
    for settings, message in (
        ({"size": 4, "update": True}, "would replace the golden"),
        ({"cases": ["dimm"]}, "unknown case 'dimm'; did you mean 'dim'"),
        ({"cases": ["dim"], "sources": ["plain.glsl"]}, "unknown case 'dim'; choose from plain"),
        ({"cases": ["plain"], "parameters": {"gain": 1}}, "unknown parameter 'gain'"),
    ):
        with pytest.raises(shadergen.UsageError, match=message):
            shadergen.run_tests(**settings)
        assert report.read_bytes() == before
    assert list(shadergen.run_tests(cases=["very BRIGHT", "plain"]).rows) == [
        "Very bright",
        "plain",
    ]
    with pytest.raises(shadergen.UsageError):
        shadergen.run_tests(cases=["dimm"])
    assert "the run stopped" in report.read_text()
