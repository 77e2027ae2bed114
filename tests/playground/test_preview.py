"""The preview, in Chromium."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import shadergen
from tests.helpers.browser import open_page
from tests.helpers.playground import FLAT, click, copied, pixels, preview, reloading, shown


@pytest.mark.parametrize("api", ["webgl", "webgpu"])
def test_the_playground(visit, write, api):
    write("level.inc", "#define LEVEL 0.0")
    write("flat.glsl", FLAT)
    page = visit(f"flat&api={api}")
    assert shown(page) == [51, 0, 102]
    assert "Red <img src=x" in page.inner_text("#parameters")
    page.fill("[type=range][name=red]", "0.8")
    page.fill("[name=tint]", "#000033")
    page.fill("#scrub", "20")
    assert shown(page) == [204, 0, 51]

    with reloading(page):
        write("level.inc", "#define LEVEL 0.6")
    assert shown(page) == [204, 153, 51]
    with reloading(page):
        write("level.inc", "#define LEVEL oops")
    assert "flat.glsl:6:24: error" in page.inner_text("#error") and shown(page) == [204, 153, 51]
    with reloading(page):
        write("level.inc", "#define LEVEL 1.0")
    assert page.is_hidden("#error") and shown(page) == [204, 255, 51]

    click(page, "text=1. Clock")
    assert shown(page) == [102] * 3
    page.click("#pause")
    expect(page.locator("#clock")).not_to_have_value("20.00")
    page.click("#pause")
    page.click("#targets >> text=godot")
    expect(page.locator("#file")).to_have_text("flat.gdshader")
    assert copied(page, "#copy") == shadergen.generate("flat.glsl", "godot").code


def test_the_gallery(browser, folder):
    settings = {"reduced_motion": "reduce", "viewport": {"width": 360, "height": 640}}
    with preview() as url, open_page(browser, url, **settings) as page:
        foreign = []
        page.on("request", lambda request: url in request.url or foreign.append(request.url))
        page.wait_for_selector("#gallery[data-complete]")
        assert page.inner_text("#name") == "sky-clouds"
        assert page.locator("#checkpoints button").count() == 7
        assert page.locator("#gallery span[style*=thumbnail]").count() == len(shadergen.describe())
        for name in ("wood", "cloud-detail"):
            click(page, f"#gallery >> text={name}")
            assert page.is_hidden("#error") and pixels(page)[..., 0].std() > 5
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
