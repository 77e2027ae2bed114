"""Programs, kernels and Godot's own shaders in the preview."""

import tomllib

import numpy as np
import pytest
from playwright.sync_api import expect

import shadergen
from tests.helpers.browser import open_page, screenshot
from tests.helpers.drop_programs import TEXTURES, share_off, write_programs
from tests.helpers.drops import premultiplied
from tests.helpers.playground import preview, reloading

SIZE = (96, 54)
MESH = "v -1 -1 0\nv 1 -1 0\nv 0 1 0.5\nv 0 0 -1\nf 1 2 3\nf 2 4 3\n"


def test_each_kind_of_source_is_shown_or_says_what_to_do(browser, folder, write):
    write_programs(folder)
    write("own.gdshader", "shader_type canvas_item;")
    write("my mesh.obj", MESH)
    for name, texels in TEXTURES.items():
        np.save(f"{name}.npy", texels)
    files = {name: f"{name}.npy" for name in TEXTURES}
    flags = [f"--set={name}={value}" for name, value in {**files, "aColor": "1,0.8,0.9"}.items()]
    sources = ["wöbble.vert", "picture.glsl", "whole.glsl", "bare.comp", "own.gdshader"]
    settings = {"permissions": ["clipboard-read", "clipboard-write"], "reduced_motion": "reduce"}
    with (
        preview(*sources, *flags, "--mesh", "my mesh.obj") as url,
        open_page(
            browser, "about:blank", viewport={"width": 400, "height": 400}, **settings
        ) as page,
    ):
        page.route("**/thumbnail/*", lambda route: route.abort())
        page.goto(url)
        page.wait_for_selector("body[data-loaded]")
        page.add_style_tag(
            content="#screen canvas { position: fixed; inset: 0; z-index: 9; background: black;"
            f"margin: 0; border-radius: 0; width: {SIZE[0]}px; height: {SIZE[1]}px }}"
        )

        def show(name):
            with reloading(page):
                page.click(f"#own >> text={name}")
            return page.inner_text("#error") if page.is_visible("#error") else ""

        def require_drawn(source, **settings):
            wanted = premultiplied(shadergen.render(source, size=SIZE, **settings))[..., :3]
            page.wait_for_function(f"() => document.querySelector('canvas').width == {SIZE[0]}")
            assert share_off(screenshot(page.locator("#screen canvas"))[..., :3], wanted) < 0.005

        assert "bare.comp is a kernel, which has no picture. Run it with" in show("bare")
        page.click("#targets >> text=wgsl")
        expect(page.locator("#code")).to_contain_text("@compute")
        assert "`shadergen render own.gdshader -o own.png`" in show("own")
        assert "a canvas cannot show whole" in show("whole")
        assert show("picture") == ""
        require_drawn("picture.glsl", parameters=files)

        assert show("wöbble") == ""
        assert page.locator("#parameters .control > span").all_inner_texts() == ["amount"]
        page.fill("[type=range][name=amount]", "0.3")
        page.fill("#scrub", "2")
        tuned = {"amount": 0.3, "aColor": [1, 0.8, 0.9]}
        require_drawn("wöbble.vert", mesh="my mesh.obj", time=2, parameters=tuned)
        with reloading(page):
            page.click("text=WebGPU")
        with reloading(page):
            write("my mesh.obj", MESH.replace("0 1 0.5", "-1 1 0"))
        require_drawn("wöbble.vert", mesh="my mesh.obj", time=2, parameters=tuned)

        page.click("#targets >> text=gles300")
        expect(page.locator("#code")).to_contain_text("gl_Position")
        page.click("#copy-case")
        expect(page.locator("#copy-case")).to_have_text("Copied")
        (case,) = tomllib.loads(page.evaluate("navigator.clipboard.readText()"))["case"]
    assert (case["mesh"], case["time"]) == ("my mesh.obj", 2)
    assert case["parameters"] == {"aColor": "1,0.8,0.9", "amount": pytest.approx(0.3)}
