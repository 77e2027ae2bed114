"""The playground, the report and the WebGL drop, in Firefox ESR."""

import numpy as np
import pytest
from marionette_driver.keys import Keys

import shadergen
from tests.helpers import drops
from tests.helpers.browser import serving
from tests.helpers.firefox import firefox
from tests.helpers.playground import FLAT, preview
from tests.helpers.web import BLANK, MOUNT, lose


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as page:
        yield page


def color(page, selector):
    return np.rint(255 * np.median(page.rgb(selector), axis=(0, 1))).tolist()


def test_the_playground(page, write):
    write("level.inc", "#define LEVEL 0.0")
    write("flat.glsl", FLAT)
    with preview("flat.glsl") as url:
        page.goto(url)
        page.wait_for("window.first = document.body.dataset.loaded")
        page.find("[type=range][name=red]").send_keys(Keys.ARROW_RIGHT * 6)
        write("level.inc", "#define LEVEL 0.6")
        page.wait_for("document.body.dataset.loaded != first && code.textContent.includes('0.6')")
        assert color(page, "canvas") == [204, 153, 102]
        page.wait_for("location.hash.includes('set.red=0.8')")
        page.find("#copy-flags").click()
        page.wait_for("document.getElementById('copy-flags').textContent == 'Copied'")
        page.goto("about:blank")


def test_the_report(page, write):
    write("shadergen.toml", 'sources = ["a.glsl"]\ntargets = ["gles300"]')
    for level in (0.2, 0.4):
        write("a.glsl", f"// @size 8\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4({level}); }}")
        report = shadergen.run_tests(update=level == 0.2)
    page.goto(report.page.as_uri())
    page.wait_for("document.querySelector('#trio [data-role=diff]').width == 8")
    assert page.find("#command").text == "shadergen test a.glsl --update"
    assert [color(page, f"#trio [data-role={role}]") for role in ("expected", "actual")] == [
        [51] * 3,
        [102] * 3,
    ]


@pytest.mark.parametrize("key", ["dusk", "knobs", "samplers"])
def test_the_webgl_drop_also_after_a_lost_context(page, write, folder, key):
    write("index.html", BLANK)
    drops.drop_pictures("webgl", folder, [key])
    picture, wanted = drops.PICTURES[key], drops.expected(key, folder)[..., :3]
    with serving(folder) as url:
        page.goto(url)
        options = {"paused": True, "time": picture.time}
        page.evaluate(
            MOUNT, [f"{url}/{key}/{picture.name}.js", picture.size, options, picture.parameters]
        )
        page.evaluate("() => new Promise(requestAnimationFrame)")
        assert drops.gap(page.rgb("canvas"), wanted) <= 2
        lose(page, "webgl")
        assert drops.gap(page.rgb("canvas"), wanted) <= 2
