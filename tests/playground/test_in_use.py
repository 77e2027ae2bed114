"""What people do with the playground."""

import shlex
import socket
import tomllib
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import shadergen
from tests.helpers.browser import centre, open_page, screenshot
from tests.helpers.playground import preview, reloading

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
PLAIN = "vec4 effect(Inputs i) {{ return vec4({}, 0.0, 0.0, 1.0); }}"


@contextmanager
def visiting(browser, url, **settings):
    permissions = ["clipboard-read", "clipboard-write"]
    with open_page(
        browser, "about:blank", reduced_motion="reduce", permissions=permissions, **settings
    ) as page:
        page.context.route("**/thumbnail/*", lambda route: route.abort())
        page.goto(url)
        page.wait_for_selector("body[data-loaded]")
        yield page


@pytest.fixture
def page(browser, write):
    write("my dir/tunable.glsl.jinja", TUNABLE)
    with preview("my dir/tunable.glsl.jinja") as url, visiting(browser, url) as page:
        yield page


def shown(page):
    return centre(page.locator("#screen canvas"))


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


def copied(page, button):
    page.click(button)
    expect(page.locator(button)).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_the_address_shows_the_same_elsewhere(page, browser):
    tune(page)
    with visiting(browser, page.evaluate("location.href")) as other:
        assert shown(other) == [153, 102, 51]
        assert [other.input_value(f"[name={name}]") for name in ("red", "green", "mode")] == [
            "0.6",
            "0.2",
            "b c",
        ]
        with reloading(other):
            other.evaluate(
                "location.hash = 'tunable&set.red=7&set.steps=x&set.gone=1&D.mode=<b>&time=-1'"
            )
        assert shown(other) == [51, 0, 102] and other.input_value("[name=red]") == "0.2"


def test_what_was_tuned_can_be_kept(page, command, write):
    tune(page)
    flags = shlex.split(copied(page, "#copy-flags"))
    assert (
        command(
            "render", "my dir/tunable.glsl.jinja", *flags, "--time", 20, "-o", "a.png"
        ).returncode
        == 0
    )
    (case,) = tomllib.loads(write("shadergen.toml", copied(page, "#copy-case")).read_text())["case"]
    assert shadergen.run_tests(targets=["gles300"], update=True).passed
    with page.expect_download() as download:
        page.click("#save")
    for path in ("a.png", f"golden/{case['name']}.png", download.value.path()):
        assert Image.open(path).getpixel((3, 3))[:3] == (153, 102, 51)
    page.click("#targets >> text=godot")
    page.check("#tuned")
    assert "red : hint_range(0.0, 1.0, 0.1) = 0.6;" in copied(page, "#copy")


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


@pytest.mark.parametrize(
    ("name", "typed", "reason", "used"),
    [
        ("red", "7", "from 0 to 1", "0.2"),
        ("steps", "2.5", "whole", "2"),
        ("steps", "", "not a number", "2"),
        ("green", "3", "oops", "0"),
    ],
)
def test_a_refused_value_gives_way_to_the_one_in_use(page, name, typed, reason, used):
    page.fill(f"[type=number][name={name}]", typed)
    page.keyboard.press("Tab")
    expect(page.locator(f".control:has([name={name}]) .refusal")).to_contain_text(reason)
    expect(page.locator(f"[type=number][name={name}]")).to_have_value(used)
    assert shown(page) == [51, 0, 102] and page.is_hidden("#error") and name not in page.url


@pytest.mark.parametrize("width", [1050, 360])
def test_the_picture_stays_in_sight(browser, write, width):
    write(
        "many.glsl",
        "".join(f"uniform float v{n} = 0.5; // @range(0, 1)\n" for n in range(60))
        + PLAIN.format("+".join(f"v{n}" for n in range(60))),
    )
    with (
        preview("many.glsl") as url,
        visiting(browser, url, viewport={"width": width, "height": 640}) as page,
    ):
        for name in ("v59", "v20"):
            slider = page.locator(f"[type=range][name={name}]")
            slider.focus()
            page.keyboard.press("ArrowRight")
            for each in (slider, page.locator("canvas")):
                expect(each).to_be_in_viewport(ratio=0.99)
            picture = page.locator("#picture").bounding_box()
            assert slider.bounding_box()["y"] >= picture["y"] + picture["height"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_many_tabs_all_reload(browser, write):
    write("a.glsl", PLAIN.format(0.0))
    with preview("a.glsl") as url, visiting(browser, url) as first:
        tabs = [first, *(first.context.new_page() for _ in range(7))]
        for tab in tabs[1:]:
            tab.goto(url)
            tab.wait_for_selector("body[data-loaded]")
        write("a.glsl", "// Saved.\n\n" + PLAIN.format(1.0))
        for tab in tabs:
            expect(tab.locator("#about")).to_have_text("Saved.")


def test_the_pointer_is_released_outside_and_survives_a_change_of_api(browser, write):
    write(
        "a.glsl",
        "void mainImage(out vec4 c, vec2 p) { c.rgb = vec3(iMouse.z > 0.0, iMouse.z < 0.0, iMouse.x > 0.9 * iResolution.x); }",
    )
    with preview("a.glsl") as url, visiting(browser, url) as page:
        page.hover("canvas")
        page.mouse.down()
        page.mouse.move(1270, 5)
        assert shown(page) == [255, 0, 255]
        page.mouse.up()
        assert shown(page) == [0, 255, 255]
        with reloading(page):
            page.click("text=WebGPU")
        assert shown(page) == [0, 255, 255]


def test_saving_keeps_the_source_and_says_what_is_wrong(browser, write):
    write("shadergen.toml", 'sources = ["*.glsl"]')
    write("a.glsl", PLAIN.format(0.0))
    source = write("b.glsl", PLAIN.format(1.0))
    with preview() as url, visiting(browser, f"{url}#b") as page:
        for name, message in (
            ("efect", "did you mean 'effect'"),
            ("shade", "is a library and cannot run"),
        ):
            write("b.glsl", PLAIN.format(1.0).replace("effect", name))
            expect(page.locator("#error")).to_contain_text(message)
        source.unlink()
        expect(page.locator("#error")).to_contain_text("no source named 'b'")
        assert page.inner_text("#name") == "b"
        write("b.glsl", PLAIN.format(1.0))
        expect(page.locator("#error")).to_be_hidden()
        assert page.inner_text("#name") == "b" and shown(page) == [255, 0, 0]


def test_an_image_reloads(browser, write, folder):
    write(
        "a.glsl", "uniform sampler2D t; void mainImage(out vec4 c, vec2 p) { c = texture(t, p); }"
    )
    Image.new("RGB", (2, 2), (10, 20, 30)).save("ä.png")
    with preview("a.glsl", "--set", "t=ä.png") as url, visiting(browser, url) as page:
        assert shown(page) == [10, 20, 30] and shlex.split(copied(page, "#copy-flags")) == [
            "--set",
            "t=ä.png",
        ]
        Image.new("RGB", (2, 2), (90, 80, 70)).save("new.png")
        with reloading(page):
            (folder / "new.png").replace("ä.png")
        assert shown(page) == [90, 80, 70]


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
            assert "0.25" in copied(page, "#copy")


@contextmanager
def visiting_after_stop(browser, port):
    with ExitStack() as stack:
        with preview("a.glsl.jinja", port=port) as url:
            page = stack.enter_context(visiting(browser, url))
            page.evaluate("navigator.clipboard.writeText('earlier')")
        expect(page.locator("#connection")).to_have_text("disconnected")
        yield page


def test_a_large_volume_shows_its_progress(browser, write):
    write("a.glsl", PLAIN.format(0.0))
    write(
        "big.glsl",
        "// @size 320\n// @format r8\nvec4 field(vec3 p) { float v = p.x; for (int n = 0; n < 12; n++) v = sin(v + p.y); return vec4(abs(v)); }",
    )
    with preview("a.glsl", "big.glsl") as url, visiting(browser, url) as page:
        with reloading(page):
            page.click("#own >> text=big")
            page.wait_for_function("() => !baking.hidden && progress.position > 0")
        assert page.is_hidden("#baking") and page.is_hidden("#error")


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
