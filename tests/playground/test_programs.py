"""Programs, kernels and Godot's own shaders in the preview."""

import tomllib

import numpy as np
import pytest
from playwright.sync_api import expect

import shadergen
from tests.helpers.drop_programs import TEXTURES, share_off, write_programs
from tests.helpers.drops import premultiplied
from tests.helpers.playground import click, copied, pixels, preview, reloading, visiting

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
    with (
        preview(*sources, *flags, "--mesh", "my mesh.obj") as url,
        visiting(browser, url, viewport={"width": 240, "height": 400}) as page,
    ):

        def show(name):
            click(page, f"#own >> text={name}")
            return page.inner_text("#error") if page.is_visible("#error") else ""

        def require_drawn(source, **settings):
            page.add_style_tag(content="#screen canvas { background: black }")
            picture = pixels(page)
            drawn = shadergen.render(source, size=picture.shape[1::-1], **settings)
            assert share_off(picture / 255, premultiplied(drawn)[..., :3]) < 0.005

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
        (case,) = tomllib.loads(copied(page, "#copy-case"))["case"]
        require_drawn(
            "wöbble.vert", mesh=case["mesh"], time=case["time"], parameters=case["parameters"]
        )
        assert case["size"] == "{1}x{0}".format(*pixels(page).shape)
    assert (case["mesh"], case["time"]) == ("my mesh.obj", 2)
    assert case["parameters"] == {"aColor": "1,0.8,0.9", "amount": pytest.approx(0.3)}
