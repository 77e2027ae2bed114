"""The report, in Chromium."""

import shlex
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

import shadergen
from shadergen.compile.targets import TARGET_NAMES
from shadergen.golden.page import write_page
from shadergen.golden.results import Report, Result
from tests.helpers.browser import centre, open_page, screenshot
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


SPOT = "// @size 200x120\nvec4 effect(Inputs i) {{ bool spot = ivec2(i.fragCoord) == ivec2(150, 30); return {}; }}"
GREY = "vec4(0.2, 0.2, 0.2, 1.0)"


@pytest.fixture
def fail(browser, write):
    """Change a passing source, and open the report."""
    write("shadergen.toml", 'sources = ["my spot.glsl"]\ntargets = ["gles300"]')
    write("my spot.glsl", SPOT.format(GREY))
    assert shadergen.run_tests(update=True).passed
    with open_page(browser, "about:blank") as page:

        def fail(text, **settings):
            write("my spot.glsl", text)
            page.goto(shadergen.run_tests(**settings).page.as_uri())
            return page

        yield fail


@pytest.mark.parametrize("change", ["golden", "size", "compile"])
def test_the_cause_comes_with_the_next_command(fail, folder, command, write, change):
    if change == "golden":
        (folder / "golden/my spot.png").unlink()
    text = SPOT.format("oops" if change == "compile" else GREY)
    page = fail(text.replace("200x120", "20x12") if change == "size" else text)
    cause = {"golden": "there is no golden", "size": "the golden is 200x120", "compile": "'oops'"}[
        change
    ]
    assert cause in page.inner_text("#message") and change in page.inner_text("#matrix button")
    assert page.inner_text("#command") in command("test").stdout
    if change == "compile":
        write("my spot.glsl", SPOT.format(GREY))
    assert command(*shlex.split(page.inner_text("#command"))[1:]).returncode == 0
    assert shadergen.run_tests().passed


def test_a_new_size_and_colour_show_both_pictures(fail):
    page = fail(SPOT.format("vec4(1.0, 0.0, 0.0, 1.0)").replace("200x120", "20x30"))
    figures = page.locator("#pictures figure:visible")
    assert figures.all_inner_texts() == ["Expected, 200 \xd7 120", "Actual, 20 \xd7 30"]
    canvases = figures.locator("canvas").all()
    assert [centre(each) for each in canvases] == [[124] * 3, [255, 0, 0]]
    boxes = [each.bounding_box() for each in canvases]
    assert [box["width"] / box["height"] for box in boxes] == pytest.approx(
        [5 / 3, 2 / 3], rel=0.01
    )


@pytest.mark.parametrize("size", [(256, 1), (16, 256)])
def test_a_thin_picture_can_be_read(fail, write, size):
    """Its last pixel is the wrong one."""
    text = SPOT.replace("200x120", "{}x{}".format(*size)).replace("150, 30", f"{size[0] - 1}, 0")
    write("my spot.glsl", text.format(GREY))
    shadergen.run_tests(update=True)
    page = fail(text.format(f"spot ? vec4(1.0) : {GREY}"))
    for canvas in page.locator("#wipe canvas, #trio canvas").all():
        box = canvas.bounding_box()
        assert box["width"] >= max(size[0], 40) and round(box["height"]) >= max(size[1], 40)
    assert screenshot(page.locator("#zoom [data-role=actual]"))[-4, -4, :3].min() > 0.7
    assert "stretched" in page.inner_text("#legend")


def test_nan_under_update_is_not_called_expected(fail, write):
    page = fail(SPOT.format(f"spot ? vec4(sqrt(-i.uv.x)) : {GREY}"), update=True)
    assert middle(page, "actual") == [255, 0, 255]
    assert "expected" not in page.inner_text("#detail").lower()
    assert not list(Path().glob("shadergen-report/*.expected.png"))


def test_an_unused_golden_is_red_and_has_a_next_step(fail, write, folder):
    write("golden/old one.png", (folder / "golden/my spot.png").read_bytes())
    page = fail(SPOT.format(GREY))
    assert page.locator("header .pill").all_inner_texts() == ["1 unused golden", "1 passed"]
    colours = screenshot(page.locator("header"))[..., :3]
    assert (
        (colours[..., 0] - colours[..., 1]).max()
        > 0.5
        > 0.1
        > (colours[..., 1] - colours[..., 0]).max()
    )
    expect(page.locator("#unused")).to_be_in_viewport()
    subprocess.run(shlex.split(page.inner_text("#unused code")), check=True)
    assert shadergen.run_tests().passed


def test_the_longest_results_of_many_targets_fit_at_1280_pixels(browser, folder):
    kinds = {
        "forgiven": {"status": "passed", "error": 0.5, "forgiven": 120},
        "a-case-with-a-rather-long-name": {"status": "failed", "error": 0.8},
        "new": {"status": "failed", "cause": "no golden"},
    }
    with open_page(browser, "about:blank", viewport={"width": 1280, "height": 720}) as page:
        for targets in (TARGET_NAMES[:4], TARGET_NAMES[:8]):
            results = [Result(case, t, **each) for case, each in kinds.items() for t in targets]
            write_page(folder / "index.html", Report(tuple(results), {}))
            page.goto((folder / "index.html").as_uri())
            assert page.locator("#matrix").evaluate("(it) => it.scrollWidth == it.clientWidth")
            expect(page.locator("#matrix button").last).to_be_in_viewport(ratio=1)


def test_nan_is_marked_and_counted(fail):
    page = fail(SPOT.format(f"spot ? vec4(0.0, sqrt(-i.uv.x), 0.0, 1.0) : {GREY}"))
    figures = page.inner_text("#figures")
    assert (
        "1 of 24,000" in figures
        and "124  124  124  255  (of 255)" in figures
        and "0  NaN  0  255  (of 255)" in figures
    )
    assert middle(page, "actual") == middle(page, "diff") == [
        255,
        0,
        255,
    ] and "shadergen test" in page.inner_text("#next")


def middle(page, role):
    pixels = screenshot(page.locator(f"#zoom [data-role={role}]"))
    return (255 * pixels[len(pixels) // 2, len(pixels) // 2, :3]).round().tolist()


def test_one_pixel_is_ringed_and_zoomed(fail):
    page = fail(SPOT.format(f"spot ? vec4(0.22, 0.2, 0.2, 1.0) : {GREY}"))
    assert "129  124  124  255" in (figures := page.inner_text("#figures"))
    assert "x 150, y 89, from the top left\nfragCoord is 150.5, 30.5" in figures
    assert [middle(page, role)[0] for role in ("expected", "actual")] == [124, 129] and middle(
        page, "diff"
    )[0] > 150
    ring, whole = (page.locator(each).bounding_box() for each in ("#worst", "#wipe"))
    assert (ring["x"] + ring["width"] / 2 - whole["x"]) / whole["width"] == pytest.approx(
        0.7525, abs=0.003
    )


def test_a_fault_in_alpha_opens_on_alpha(fail):
    page = fail(SPOT.format("vec4(0.2, 0.2, 0.2, 0.8)"))
    expect(page.locator("#channels [aria-pressed=true]")).to_have_text("Alpha")
    assert [middle(page, role) for role in ("expected", "actual")] == [[255] * 3, [204] * 3]
    # The white of an opaque picture stands out from what is around it.
    row = screenshot(page.locator("#pictures"))[100, :, :3]
    assert (row[5].max() < 0.5, row[len(row) // 3].min()) == (True, 1)


def test_a_narrow_window_and_the_keyboard_reach_everything(fail):
    page = fail(SPOT.format("vec4(0.3)"))
    page.set_viewport_size({"width": 320, "height": 500})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    for selector in ("[value=rgb]", "[value=alpha]", "#back", "#wipe-slider"):
        page.keyboard.press("Tab")
        expect(page.locator(selector)).to_be_focused()
        expect(page.locator(selector)).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#matrix button")).to_be_focused()


@pytest.mark.parametrize("report", [None, "out"])
def test_a_run_that_stops_leaves_no_earlier_verdict(write, folder, report):
    write("a.glsl", RAMP)
    write("shadergen.toml", 'sources = ["a.glsl"]\ntargets = ["glsl450"]')
    page = shadergen.run_tests(
        size=2, update=True, report=report or "shadergen-report", junit="a.xml"
    ).page
    assert "all passed" in page.read_text()
    write("shadergen.toml", '"<b>" = 1')
    with pytest.raises(shadergen.UsageError):
        shadergen.run_tests(report=report, junit="a.xml")
    assert (
        "passed" not in page.read_text().partition("</style>")[2]
        and "&lt;b&gt;" in page.read_text()
    )
    assert 'failures="1"' in (folder / "a.xml").read_text()
