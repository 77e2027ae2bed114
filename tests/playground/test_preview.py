"""The preview, in Chromium."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import shadergen
from tests.helpers.browser import centre, open_page, screenshot
from tests.helpers.drops import gap
from tests.helpers.playground import FLAT, preview, reloading


@pytest.mark.parametrize("api", ["WebGL 2", "WebGPU"])
def test_the_playground(browser, write, api):
    write("level.inc", "#define LEVEL 0.0")
    write("flat.glsl", FLAT)
    with (
        preview("flat.glsl") as url,
        open_page(
            browser, url, permissions=["clipboard-read", "clipboard-write"], reduced_motion="reduce"
        ) as page,
    ):
        canvas = page.locator("#screen canvas")
        page.wait_for_selector("body[data-loaded]")
        with reloading(page):
            page.click(f"text={api}")
        assert centre(canvas) == [51, 0, 102]
        assert "Red <img src=x" in page.inner_text("#parameters")
        page.fill("[type=range][name=red]", "0.8")
        page.fill("[name=tint]", "#000033")
        page.fill("#scrub", "20")
        assert centre(canvas) == [204, 0, 51]

        with reloading(page):
            write("level.inc", "#define LEVEL 0.6")
        assert centre(canvas) == [204, 153, 51]
        with reloading(page):
            write("level.inc", "#define LEVEL oops")
        assert "flat.glsl:6:24: error" in page.inner_text("#error") and centre(canvas) == [
            204,
            153,
            51,
        ]
        with reloading(page):
            write("level.inc", "#define LEVEL 1.0")
        assert page.is_hidden("#error") and centre(canvas) == [204, 255, 51]

        with reloading(page):
            page.click("text=1. Clock")
        assert centre(canvas) == [102] * 3
        page.click("#pause")
        expect(page.locator("#clock")).not_to_have_value("20.00")
        page.click("#targets >> text=godot")
        expect(page.locator("#file")).to_have_text("flat.gdshader")
        page.click("#copy")
        page.wait_for_function("() => copy.textContent == `Copied`")
        assert (
            page.evaluate("navigator.clipboard.readText()")
            == shadergen.generate("flat.glsl", "godot").code
        )


def test_the_gallery_a_material_and_a_field(browser, folder):
    with (
        preview() as url,
        open_page(
            browser, url, reduced_motion="reduce", viewport={"width": 1400, "height": 900}
        ) as page,
    ):
        foreign = []
        page.on(
            "request", lambda request: request.url.startswith(url) or foreign.append(request.url)
        )
        page.wait_for_selector("#gallery[data-complete]")
        assert (
            page.inner_text("#name") == "sky-clouds"
            and page.locator("#checkpoints button").count() == 7
        )
        assert page.locator("#gallery span[style*=thumbnail]").count() == len(shadergen.describe())
        for name in ("wood", "reaction-diffusion"):
            with reloading(page):
                page.click(f"#gallery >> text={name}")
            page.fill("#clock", "1")
            assert (
                page.is_hidden("#error") and screenshot(page.locator("canvas"))[..., 0].std() > 0.02
            )
        with reloading(page):
            page.click("#gallery >> text=cloud-detail")
        with reloading(page):
            page.fill("[type=number][name=frequency]", "1")
        page.fill("[type=number][name=slice]", "0.5")
        page.add_style_tag(
            content="#screen canvas { width: 64px !important; margin: 0 20px !important; position: fixed; top: 0; left: 0 }"
        )
        page.wait_for_function("() => document.querySelector('canvas').width == 64")
        tile = shadergen.bake("cloud-detail", parameters={"frequency": 1})[16, ..., :3]
        assert gap(screenshot(page.locator("canvas"))[..., :3], np.tile(tile, (2, 2, 1))) <= 1
        assert foreign == []


def test_the_server_gives_only_what_it_made_and_only_to_this_machine(write):
    write("secret.glsl", "float secret() { return 1.0; }")
    write(
        "a.glsl.jinja",
        'uniform sampler2D t;\n// {{ option("note", "plain") }}\nvec4 field(vec2 p) { return texture(t, p); }',
    )
    with preview("a.glsl.jinja") as url:
        port = int(url.split(":")[2].strip("/"))

        def get(path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read()

        sockets = [
            line.split()
            for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()
        ]
        assert [s[1] for s in sockets if s[3] == "0A" and s[1].endswith(f":{port:04X}")] == [
            f"0100007F:{port:04X}"
        ]
        assert get("/", Host=f"localhost:{port}")[0] == 200
        assert get("/", Host=f"rebound.example:{port}")[0] == 400
        assert get("/shader?source=a", **{"Sec-Fetch-Site": "cross-site"})[0] == 403
        for path in (
            "/secret.glsl",
            "/../secret.glsl",
            "/texture/secret.glsl",
            "/thumbnail/secret.glsl",
            "/code?source=secret.glsl&target=wgsl",
            "/shader?source=a&values=[",
            '/shader?source=a&values={"t":"secret.glsl"}',
        ):
            assert get(path)[0] in (400, 404)
        query = urlencode(
            {
                "source": "a",
                "target": "wgsl",
                "options": json.dumps({"note": '\n#include "secret.glsl"'}),
            }
        )
        assert b"// plain" in get(f"/code?{query}")[1]
