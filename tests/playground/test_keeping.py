"""The playground keeps what is on the screen: through a pause, an edit, and in what is copied."""

import shlex
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from playwright.sync_api import expect

import shadergen
from shadergen.cli.main import commands
from tests.helpers.playground import PLAIN, click, copied, pixels, reloading, saved, shown

RINGS = """{% set twist = option("twist", false) %}// @size 96x40
uniform float rings = 3.0; // @range(1, 9, 0.5)
{% if twist %}uniform float arms = 1.0;{% else %}const float arms = 0.0;{% endif %}

void mainImage(out vec4 c, vec2 p) {
    vec2 away = (p - iMouse.xy) / iResolution.y;
    float wave = 0.5 + 0.5 * sin(rings * length(away) + arms * away.x - 40.0 * iTime); // @stage A wave
    c = vec4(wave, p / iResolution.xy, 1.0);
}
"""
# Red counts the frames, and green is where the pointer has been.
INK = """// @size 64x32
uniform sampler2D before; // @pass(ink.glsl)
uniform float rate = 0.002;
void mainImage(out vec4 c, vec2 p) {
    c = texelFetch(before, ivec2(p), 0);
    c.r += rate;
    if (iMouse.z > 0.0 && distance(p, iMouse.xy) < 5.0) c.g = 1.0;
}
"""
CLAY = """// @size 40x30
uniform float depth = 0.02;
void material(Inputs i, inout Material m) {
    m.albedo = vec3(0.6, 0.3 + 0.2 * sin(5.0 * i.position.x), 0.0);
    m.roughness = 0.8;
    m.height = depth * (i.uv.x - 0.5);
}
"""


def read(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def assert_alike(picture, other):
    assert picture.shape == other.shape and (np.abs(picture - other).max(-1) > 2).mean() < 0.002


def rendered(page, source):
    """Run `render` with the flags that the page gives."""
    flags = shlex.split(copied(page, "#copy-flags"))
    result = CliRunner().invoke(commands, ["render", source, *flags, "-o", "out.png"])
    assert result.exit_code == 0, result.output
    return read("out.png")


def golden(page):
    """Paste the page's case into the project, and make its golden."""
    text = copied(page, "#copy-case")
    with Path("shadergen.toml").open("a") as project:
        project.write(text)
    (case,) = tomllib.loads(text)["case"]
    assert shadergen.run_tests([case["source"]], targets=["gles300"], update=True).passed
    return read(f"golden/{case['name']}.png")


def place(page, selector, x, y):
    box = page.locator(selector).bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(page, selector, start, end):
    page.locator(selector).scroll_into_view_if_needed()
    page.mouse.move(*place(page, selector, *start))
    page.mouse.down()
    page.mouse.move(*place(page, selector, *end))
    page.mouse.up()


def touch(page, *moments):
    """Each moment has the places of the fingers on the canvas, as shares of its sides."""
    session = page.context.new_cdp_session(page)
    for n, fingers in enumerate([*moments, []]):
        points = [dict(zip("xy", place(page, "canvas", *each), strict=True)) for each in fingers]
        kind = "touchEnd" if not fingers else "touchMove" if n else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.detach()


def value(page, name):
    return float(page.input_value(f"[type=number][name='{name}']"))


def test_the_flags_and_the_case_give_the_picture_on_the_screen(visit, write):
    write("my dir/rings.glsl.jinja", RINGS)
    page = visit("rings")
    with reloading(page):
        page.check("[name=twist]")
    page.fill("[type=number][name=rings]", "7.25")
    page.fill("[name=arms]", "-4")
    drag(page, "canvas", (0.2, 0.2), (0.7, 0.4))
    page.click("#pause")
    expect(page.locator("#clock")).not_to_have_value("0.00")
    page.click("#pause")
    assert_alike(golden(page), pixels(page))
    click(page, "text=1. A wave")
    assert_alike(rendered(page, "my dir/rings.glsl.jinja"), screen := pixels(page))
    assert_alike(golden(page), screen)
    names = [tomllib.loads(copied(page, "#copy-case"))["case"][0]["name"] for _ in range(2)]
    assert names == ["rings-tuned-3", "rings-tuned-4"]


def test_the_saved_picture_has_the_sources_size(visit, write):
    write("my dir/rings.glsl.jinja", RINGS)
    page = visit("rings&time=0.3&paused=1")
    before = pixels(page)
    wanted = shadergen.render("my dir/rings.glsl.jinja", time=0.3)[..., :3]
    assert_alike(saved(page), 255 * wanted)
    assert np.array_equal(pixels(page), before)
    page.click("#own-size")
    assert_alike(rendered(page, "my dir/rings.glsl.jinja"), 255 * wanted)
    assert_alike(pixels(page)[::6, ::6], 255 * wanted)


def test_tuned_values_come_back(visit, write):
    source = write("my dir/rings.glsl.jinja", RINGS)
    page = visit("rings&D.twist=true&set.arms=5&set.rings=8")
    tuned = pixels(page)
    for _ in range(2):
        click(page, "[name=twist]")
    for text in (
        RINGS.replace("rings", "circles"),
        RINGS.replace("@range(1, 9, 0.5)", "@limit(1, 4)"),
    ):
        with reloading(page):
            write(source, text)
        assert "=8" not in copied(page, "#copy-flags") and page.is_hidden("#error")
    assert value(page, "rings") == 3
    with reloading(page):
        write(source, RINGS)
    assert (value(page, "arms"), value(page, "rings")) == (5, 8)
    assert np.array_equal(pixels(page), tuned)


def test_a_reset_leaves_the_last_good_picture_of_a_broken_source(visit, write):
    write("broken.glsl", "uniform float red = 1.0;" + PLAIN.format("red"))
    page = visit("broken&set.red=0")
    with reloading(page):
        write("broken.glsl", "oops")
    click(page, "#reset")
    assert page.is_visible("#error") and shown(page) == [255, 0, 0] and value(page, "red") == 1


def test_a_finger_drags_the_pointer(visit, write):
    write("my dir/rings.glsl.jinja", RINGS)
    page = visit("rings", 400, 700)
    touch(page, *([(0.5, y)] for y in (0.9, 0.7, 0.5, 0.3, 0.1)))
    height = len(pixels(page))
    assert float(page.locator("[name=iMouse]").nth(1).input_value()) == pytest.approx(
        0.9 * height, abs=2
    )


@pytest.mark.parametrize("api", ["webgl", "webgpu"])
def test_a_paused_simulation_keeps_its_drawing_until_it_is_restarted(visit, write, api):
    write("ink.glsl", INK)
    page = visit(f"ink&api={api}&set.rate=0.001")
    page.hover("canvas")
    page.press("#pause", "Enter")
    page.mouse.down()
    expect(page.locator("#steered")).to_be_visible()
    page.wait_for_function(
        "(then) => clock.valueAsNumber > then + 0.1", arg=float(page.input_value("#clock"))
    )
    page.mouse.up()
    page.click("#pause")
    drawing = pixels(page)
    assert 0 < drawing[..., 1].mean() < 30

    # Neither a click, nor a new size, nor saving the same text may disturb it.
    page.mouse.click(*place(page, "canvas", 0.1, 0.1))
    page.set_viewport_size({"width": 1200, "height": 600})
    with reloading(page):
        write("ink.glsl", INK)
    assert np.array_equal(saved(page), drawing[::10, ::10])

    page.click("#replay")
    assert_alike(rendered(page, "ink.glsl"), replayed := saved(page))
    assert page.is_hidden("#steered") and replayed[..., 0].min() > 0 == replayed[..., 1].max()
    page.click("#restart")
    expect(page.locator("#clock")).to_have_value("0.00")
    assert shown(page) == [0, 0, 0] and value(page, "rate") == 0.001


def test_a_simulation_starts_over_or_is_replayed_with_new_values(visit, write):
    write("ink.glsl", INK)
    assert visit("ink&time=700&paused=1").input_value("#clock") == "0.00"
    page = visit("first&time=700&paused=1")
    click(page, "#own >> text=ink")
    assert page.is_hidden("#error") and shown(page) == [1, 0, 0]
    page.fill("#clock", "4.15")
    page.fill("[name=rate]", "0.0008")
    assert shown(page) == [51, 0, 0]  # after 250 frames
    assert_alike(golden(page), saved(page))
    click(page, "#reset")
    assert shown(page) == [1, 0, 0]

    page.fill("#clock", "3")
    page.click("#pause")
    page.fill("[name=rate]", "0.0001")
    page.click("#pause")
    assert_alike(rendered(page, "ink.glsl"), saved(page))


def test_passes_without_a_past_follow_the_clock_and_the_window(visit, write):
    write(
        "inner.glsl",
        "uniform float red = 0.2; void mainImage(out vec4 c, vec2 p) { c = vec4(red, iTime / 100.0, 0, 1); }",
    )
    write(
        "outer.glsl",
        "uniform sampler2D t; // @pass(inner.glsl)\nvoid mainImage(out vec4 c, vec2 p) { c = texelFetch(t, ivec2(p), 0); }",
    )
    page = visit("outer&time=40&paused=1")
    page.fill("[name=red]", "0.8")
    assert shown(page) == [204, 102, 0] and page.is_visible("#sizes")


def test_a_material_is_turned_zoomed_and_lit(visit, write):
    write("clay.glsl", CLAY)
    page = visit("clay")

    def ball():
        picture = pixels(page)
        return picture[..., 0] * (picture[..., 0] > picture[..., 2])

    assert ball().any(axis=0).sum() > 300
    drag(page, "canvas", (0.5, 0.5), (0.6, 0.6))
    assert value(page, "view.turn") < -20 and value(page, "view.tilt") > 25
    page.mouse.wheel(0, 500)
    expect(page.locator("[name='view.distance']")).to_have_value("3.8")
    assert 140 < ball().any(axis=0).sum() < 170
    touch(page, [(0.45, 0.5), (0.55, 0.5)], [(0.4, 0.5), (0.6, 0.5)])
    assert value(page, "view.distance") == pytest.approx(1.9, abs=0.05)
    for side in (0, 1):
        drag(page, "#dial", (0.5, 0.5), (0.2 + 0.6 * side, 0.5))
        halves = [half.sum() for half in np.array_split(ball(), 2, axis=1)]
        assert halves[side] > 1.2 * halves[1 - side]
    page.keyboard.down("Shift")
    drag(page, "canvas", (0.9, 0.5), (0.2, 0.5))
    page.keyboard.up("Shift")
    left, right = (half.sum() for half in np.array_split(ball(), 2, axis=1))
    assert left > 1.2 * right
    assert_alike(rendered(page, "clay.glsl"), pixels(page))


def test_a_material_shows_to_the_horizon_and_as_each_map(visit, write):
    write("clay.glsl", CLAY)
    page = visit("clay&view=ground&set.view.tilt=0", 400, 700)
    ground = (picture := pixels(page))[..., 0] > picture[..., 2]
    assert ground[len(ground) // 2 + 1 :].all() and not ground[: len(ground) // 2 - 1].any()
    assert_alike(golden(page), picture)
    assert page.locator("#views button").count() == 12
    click(page, "#views >> text=roughness")
    assert shown(page) == [204] * 3 and saved(page).shape == (30, 40, 3)
    click(page, "#views >> text=height")
    expect(page.locator("[name='view.white']")).to_have_value("0.01")
    heights = pixels(page)
    assert heights.min() < 3 and heights.max() > 252
    assert_alike(rendered(page, "clay.glsl"), heights)


def test_a_volume_shows_a_layer_by_number_and_a_channel_by_name(visit, write):
    write(
        "block.glsl",
        "// @size 24x12x10\nuniform float gain = 1.0;\nvec4 field(vec3 p) { return vec4(p * gain, 1.0); }",
    )
    page = visit("block")
    with reloading(page):
        page.fill("[name=gain]", "0.5")
    page.fill("[type=range][name=slice]", "7")
    layer = 255 * shadergen.bake("block.glsl", parameters={"gain": 0.5})[7, ..., :3]
    assert value(page, "slice") == 7 and "Layer, 0 to 9" in page.inner_text("#viewer")
    assert_alike(saved(page), layer)
    left, right = np.array_split(pixels(page), 2, axis=1)
    assert_alike(left, right)
    page.select_option("[name=channel]", "Blue")
    assert shown(page) == [round(layer[0, 0, 2])] * 3
    assert copied(page, "#copy-flags") == "--set gain=0.5"


def test_a_slow_field_shows_its_progress_and_is_left_at_once(visit, write):
    """All but its first rows take minutes, and so this test fails by its timeout if it waits."""
    loop = "for (int n = 0; n < (p.y < 0.0625 ? 1 : 60000); n++) v = sin(v + p.y);"
    write(
        "slow.glsl",
        f"// @size 4096\n// @format r8\nvec4 field(vec2 p) {{ float v = p.x; {loop} return vec4(abs(v)); }}",
    )
    write("quick.glsl", "// @size 4\nvec4 field(vec2 p) { return vec4(1.0); }")
    page = visit("first")
    page.click("#own >> text=slow")
    page.wait_for_function("() => document.querySelector('.busy progress')?.position > 0")
    expect(page.locator("#file")).to_contain_text("slow")
    assert page.inner_text("#name") == "slow" and page.locator("canvas").count() == 0
    page.click("#own >> text=quick")
    expect(page.locator("canvas")).to_be_visible(timeout=20_000)
    assert shown(page) == [255] * 3 and page.is_hidden("#error")


def test_a_click_shows_what_probe_says(visit, write):
    text = """uniform float edge = 0.5;
    vec4 field(vec3 p) {
        float root = sqrt(p.x - edge);
        return vec4(p.y, root, 0.0, 1.0);
    }"""
    write("root.glsl", "// @size 8x8x4\n// @format rgba32f\n" + text)
    write("my dir/rings.glsl.jinja", RINGS)
    page = visit("rings&time=2&paused=1&size=own&set.rings=5")
    page.mouse.click(*place(page, "canvas", 10.5 / 96, 30.5 / 40))
    expect(page.locator("#probe-place")).to_have_text("Pixel 10, 30")
    expect(page.locator("#probe")).to_have_attribute("aria-busy", "false")
    words = ["probe", "my dir/rings.glsl.jinja", "--at", "10,30"]
    said = CliRunner().invoke(commands, [*words, *shlex.split(copied(page, "#copy-flags"))]).stdout
    assert "wave = " in said and page.text_content("#probe-text") == said.rstrip()

    click(page, "#own >> text=root")
    assert page.is_hidden("#probe")
    page.fill("[type=number][name=slice]", "3")
    page.mouse.click(*place(page, "canvas", 9.5 / 16, 2.5 / 16))
    expect(page.locator("#probe-place")).to_have_text("Texel 1, 2, 3")
    expect(page.locator("#probe-faults")).to_contain_text("root.glsl:5:")
    page.fill("[name=edge]", "-0.125")
    texel = shadergen.bake("root.glsl", parameters={"edge": -0.125})[3, 2, 1]
    expect(page.locator("#probe-result")).to_have_text("({:g}, {:g}, 0, 1)".format(*texel))
    assert page.is_hidden("#probe-faults")
    page.keyboard.press("Escape")
    drag(page, "canvas", (0.1, 0.1), (0.5, 0.5))
    assert page.is_hidden("#probe")
