"""The report, in Chromium."""

import pytest
from playwright.sync_api import expect

import shadergen
from tests.helpers.browser import centre, open_page
from tests.helpers.sources import RAMP


def test_the_report(browser, write, folder):
    write("a.glsl", f"// @size 8\n{RAMP}")
    write("<b>dot.glsl", "// @size 8\nvec4 field(vec3 p) { return vec4(0.2, 0.2, 0.2, 1.0); }")
    write("shadergen.toml", 'sources = ["a.glsl", "<b>dot.glsl"]\ntargets = ["glsl450", "wgsl"]')
    assert shadergen.run_tests(update=True).page is None
    write(
        "<b>dot.glsl",
        "// @size 8\nvec4 field(vec3 p) { return vec4(p * 8.0 == vec3(2, 3, 5) ? 1.0 : 0.4, 0.2, 0.2, 1.0); }",
    )
    report = shadergen.run_tests()
    alone = write("elsewhere/report.html", report.page.read_bytes())
    with open_page(browser, "about:blank") as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())
        assert page.locator("tbody th").all_inner_texts() == ["<b>dot", "a"]
        figures = page.inner_text("#figures")
        assert all(
            text in figures
            for text in ("204/255 in R", "x 2, y 3, z 5", "512 of 512", report.drivers["glsl450"])
        )
        assert page.input_value("#slice") == "5" and page.is_visible("#worst")
        page.fill("#slice", "4")
        expect(page.locator("#worst")).to_be_hidden()
        for position, color in (("100", [51, 51, 51]), ("0", [102, 51, 51])):
            page.fill("#wipe-slider", position)
            assert centre(page.locator("#wipe")) == color
        assert centre(page.locator("#trio [data-role=diff]")) == [255] * 3
        page.click("text=Alpha")
        page.click("#matrix tr:last-child td:last-child button")
        expect(page.locator("#title")).to_have_text("a on wgsl")
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    shadergen.run_tests(update=True)
    assert "all passed" in report.page.read_text()


def test_the_report_does_not_replace_a_page_of_the_users(write):
    mine = write("site/index.html", "mine")
    with pytest.raises(shadergen.UsageError, match="is not a report"):
        shadergen.run_tests(
            [write("a.glsl", RAMP)], ["glsl450"], size=2, update=True, report="site"
        )
    assert mine.read_text() == "mine"
