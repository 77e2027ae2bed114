"""What people do with the playground."""

import shlex
import socket
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import shadergen
from tests.helpers.browser import screenshot
from tests.helpers.playground import (
    PLAIN,
    click,
    copied,
    load,
    preview,
    reloading,
    shown,
    visiting,
    without_thumbnails,
)

TUNABLE = """{% set green = option("green", 0.0) %}{% set mode = option("mode", "a", ["a", "b c"]) %}
uniform float red = 0.2; // @range(0, 1, 0.1) @limit(0, 1) Red
uniform vec3 tint = vec3(0.0, 0.0, 0.4); // @color Tint
uniform int steps = 2;
uniform bool on = true;
void mainImage(out vec4 c, vec2 p) {
    float level = {{ green if green < 2 else "oops" }}; // @stage Level
    c = vec4(vec3(red, level + iTime / 100.0 * float(steps - 2), 0.0) + tint * float(on), 1.0);
}
"""


@pytest.fixture
def page(visit, write):
    write("my dir/tunable.glsl.jinja", TUNABLE)
    return visit("tunable")


def tune(page):
    page.fill("[type=number][name=red]", "0.6")
    page.fill("[name=tint]", "#000033")
    page.fill("[name=steps]", "3")
    with reloading(page):
        page.select_option("[name=mode]", "b c")
    with reloading(page):
        page.fill("[name=green]", "0.2")
        page.keyboard.press("Enter")
    page.fill("#clock", "20")
    assert shown(page) == [153, 102, 51]


def test_the_address_shows_the_same_elsewhere(page, visit):
    tune(page)
    visit(page.evaluate("location.hash.slice(1)"))
    assert shown(page) == [153, 102, 51]
    assert [page.input_value(f"[name={n}]") for n in ("red", "green", "mode")] == [
        "0.6",
        "0.2",
        "b c",
    ]
    with reloading(page):
        page.evaluate(
            "location.hash = 'tunable&set.red=7&set.steps=x&set.gone=1&D.mode=<b>&time=-1'"
        )
    assert shown(page) == [51, 0, 102] and page.input_value("[name=red]") == "0.2"
    assert "--set" not in (flags := copied(page, "#copy-flags")) and "-D" not in flags


def test_a_changed_value_is_marked_and_can_be_reset_alone(page):
    tune(page)
    assert page.locator(".changed > span").all_inner_texts() == [
        "Red",
        "Tint",
        "steps",
        "green",
        "mode",
    ]
    page.get_by_label("Reset Red").click()
    with reloading(page):
        page.get_by_label("Reset green").click()
    expect(page.locator(".changed")).to_have_count(3)
    assert shown(page) == [51, 51, 51] and page.input_value("[type=range][name=red]") == "0.2"
    with reloading(page):
        page.click("#reset")
    assert shown(page) == [51, 0, 102] and page.locator(".changed").count() == 0


def test_a_refused_value_gives_way_to_the_one_in_use(page):
    for name, typed, reason, used in (
        ("red", "7", "from 0 to 1", "0.2"),
        ("steps", "2.5", "whole", "2"),
        ("steps", "", "not a number", "2"),
        ("green", "3", "oops", "0"),
    ):
        page.fill(f"[type=number][name={name}]", typed)
        page.keyboard.press("Tab")
        expect(page.locator(f".control:has([name={name}]) .refusal")).to_contain_text(reason)
        expect(page.locator(f"[type=number][name={name}]")).to_have_value(used)
        assert shown(page) == [51, 0, 102] and page.is_hidden("#error") and name not in page.url
    page.uncheck("[name=on]")
    expect(page.locator(".refusal:visible")).to_have_count(0)


def test_a_number_box_takes_the_steps_of_its_slider(visit, write):
    uniforms = """uniform float a = 0.25; // @range(0.05, 1, 0.1)
    uniform float b = 0.2; // @range(0.1, 9, 0.1) @limit(1e-6, 1e9)
    uniform float c = 1.0; // @range(0, 2)
    uniform int d = 7; // @range(1, 31, 3)
    """
    write("steps.glsl", uniforms + PLAIN.format("a * b * c * float(d)"))
    page = visit("steps")
    for name, wanted in {"a": "0.35", "b": "0.3", "c": "1.002", "d": "10"}.items():
        page.press(f"[type=number][name={name}]", "ArrowUp")
        for each in page.locator(f"[name={name}]").all():
            expect(each).to_have_value(wanted)


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1050, 640), (360, 640)])
def test_the_picture_stays_in_sight(visit, write, width, height):
    uniforms = "".join(f"uniform float v{n} = 0.5; // @range(0, 1)\n" for n in range(30))
    write("many.glsl", uniforms + PLAIN.format("+".join(f"v{n}" for n in range(30))))
    low = [write(f"zone{n:02}.glsl", PLAIN.format(0.0)) for n in range(30)]
    page = visit("many", width, height)
    for name in ("v29", "v10"):
        slider = page.locator(f"[type=range][name={name}]")
        slider.press("ArrowRight")
        for each in (slider, page.locator("canvas")):
            expect(each).to_be_in_viewport(ratio=0.99)
        place = slider.bounding_box()
        assert (
            page.evaluate("({x, y}) => document.elementFromPoint(x + 4, y + 4).name", place) == name
        )
    page.locator("#code").scroll_into_view_if_needed()
    click(page, "#own >> text=zone29")
    expect(page.locator("canvas")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for path in low:
        path.unlink()


def test_many_tabs_all_reload(visit, write):
    write("tabs.glsl", "// @size 8\n" + PLAIN.format(0.0))
    first = visit("tabs&size=own")
    # A browser's tabs share six connections.
    others = [without_thumbnails(first.context.new_page()) for _ in range(6)]
    for tab in others:
        tab.set_viewport_size({"width": 200, "height": 100})
        load(tab, first.url)
    write("tabs.glsl", "// Saved.\n// @size 8\n\n" + PLAIN.format(1.0))
    for tab in (first, *others):
        expect(tab.locator("#about")).to_contain_text("Saved.")
    for tab in others:
        tab.close()


def test_the_pointer_is_released_outside_and_survives_a_change_of_api(visit, write):
    color = "iMouse.z > 0.0, iMouse.z < 0.0, iMouse.x > 0.9 * iResolution.x"
    write("pointer.glsl", f"void mainImage(out vec4 c, vec2 p) {{ c.rgb = vec3({color}); }}")
    page = visit("pointer")
    page.hover("canvas")
    page.mouse.down()
    page.mouse.move(1270, 5)
    assert shown(page) == [255, 0, 255]
    page.mouse.up()
    assert shown(page) == [0, 255, 255]
    click(page, "text=WebGPU")
    assert shown(page) == [0, 255, 255]


def test_saving_keeps_the_source_and_says_what_is_wrong(visit, write):
    source = write("b.glsl", PLAIN.format(1.0))
    page = visit("b")
    for name, message in (("efect", "did you mean 'effect'"), ("shade", "is a library and cannot")):
        write("b.glsl", PLAIN.format(1.0).replace("effect", name))
        expect(page.locator("#error")).to_contain_text(message)
    source.unlink()
    expect(page.locator("#error")).to_contain_text("no source named 'b'")
    assert page.inner_text("#name") == "b"
    write("b.glsl", PLAIN.format(1.0))
    expect(page.locator("#error")).to_be_hidden()
    assert page.inner_text("#name") == "b" and shown(page) == [255, 0, 0]


def test_messages_wrap_and_go_with_their_cause(visit, write):
    write("wordy.glsl", PLAIN.format("a_long_name_that_nothing_declares" * 4))
    page = visit("wordy", 360, 640)
    for button in ("#copy-flags", "#copy"):
        page.click(button)
    expect(page.locator(".note:visible")).to_have_count(2)
    for each in page.locator("html, #error, #code, .note:visible").all():
        assert each.evaluate("(it) => it.scrollWidth <= it.clientWidth")
    with reloading(page):
        write("wordy.glsl", PLAIN.format(1.0))
    expect(page.locator("[role=alert]:visible")).to_have_count(0)


def test_the_command_lines_settings_hold_and_an_image_reloads(browser, write, folder):
    uniforms = "uniform sampler2D t; uniform float folds = 2.5, frequency;"
    color = "texture(t, p) * folds / 6.0 * frequency * 2.0"
    write("a.glsl", f"// @size 8\n{uniforms} void mainImage(out vec4 c, vec2 p) {{ c = {color}; }}")
    Image.new("RGB", (2, 2), (10, 20, 30)).save("ä.png")
    settings = ["--set", "t=ä.png", "--set", "folds=6", "--set", "frequency=0.5"]
    with preview("a.glsl", *settings) as url, visiting(browser, f"{url}#a&size=own") as page:
        assert shown(page) == [10, 20, 30]
        assert shlex.split(copied(page, "#copy-flags")) == [
            "--size",
            "8x8",
            "--time",
            "0",
            *settings,
        ]
        page.click("#targets >> text=godot")
        assert "folds = 2.5;" in copied(page, "#copy")
        page.check("#tuned")
        assert "folds = 6.0;" in copied(page, "#copy")
        page.fill("[name=folds]", "3")
        expect(page.locator("#code")).to_contain_text("folds = 3.0;")
        Image.new("RGB", (2, 2), (180, 160, 140)).save("new.png")
        with reloading(page):
            (folder / "new.png").replace("ä.png")
        assert shown(page) == [90, 80, 70]
        # Its `frequency` is a whole number, for which the setting was never meant.
        click(page, "#gallery >> text=cloud-detail")
        assert page.is_hidden("#error")


def test_without_the_server_nothing_wrong_is_copied(browser, write):
    write("a.glsl.jinja", TUNABLE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with visiting_after_stop(browser, port) as page:
        page.fill("[name=green]", "0.25")
        page.keyboard.press("Enter")
        page.click("#copy")
        expect(page.locator("#code-note")).to_contain_text("Nothing was copied")
        assert page.evaluate("navigator.clipboard.readText()") == "earlier"
        with preview("a.glsl.jinja", port=port):
            expect(page.locator("#code")).to_contain_text("0.25")
            assert page.is_hidden("#code-note")
            assert "0.25" in copied(page, "#copy")


@contextmanager
def visiting_after_stop(browser, port):
    with ExitStack() as stack:
        with preview("a.glsl.jinja", port=port) as url:
            page = stack.enter_context(visiting(browser, url))
            page.evaluate("navigator.clipboard.writeText('earlier')")
        expect(page.locator("#connection")).to_have_text("disconnected")
        yield page


def test_the_cost_is_shown(browser, write):
    source = write("a.glsl", PLAIN.format("sin(i.uv.x)"))
    with preview("a.glsl", measures=True) as url, visiting(browser, url) as page:
        wanted = [
            [each.gpu, *map(str, (each.instructions, each.registers, each.spills))]
            for each in shadergen.cost(source)
        ]
        expect(page.locator("#costs tr > *")).to_have_text([cell for row in wanted for cell in row])


def test_the_keyboard_reaches_everything_and_keeps_its_place(page):
    usable = "a, button:enabled, input, select, [tabindex]"
    page.evaluate("addEventListener('focusin', (event) => (event.target.dataset.reached = ''))")
    for _ in range(page.locator(usable).count()):
        page.keyboard.press("Tab")
    assert page.locator(f":is({usable}):not([data-reached]):visible").all_inner_texts() == []
    assert page.locator("input:not([aria-label], label *)").count() == 0
    step = page.locator("#checkpoints button").last
    with reloading(page):
        step.press("Enter")
    expect(step).to_be_focused()


def test_it_follows_dark_and_light(page):
    brightness = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        brightness.append(np.median(screenshot(page.locator("aside"))[..., :3]))
    assert brightness[0] < 0.2 < 0.8 < brightness[1]
