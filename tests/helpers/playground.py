"""Run `shadergen preview`, and use its page."""

import io
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.helpers.browser import open_page

FLAT = """#include "level.inc"
uniform float red = 0.2; // @range(0, 1, 0.1) Red <img src=x onerror=alert(1)>
uniform vec3 tint = vec3(0.0, 0.0, 0.4); // @color Tint
void mainImage(out vec4 c, in vec2 p) {
    float clock = iTime / 50.0; // @stage Clock
    c = vec4(vec3(red, LEVEL, 0.0) + tint, 1.0);
}
"""
PLAIN = "vec4 effect(Inputs i) {{ return vec4({}, 0.0, 0.0, 1.0); }}"


@contextmanager
def preview(*arguments, port=0, measures=False, folder=None):
    line = [sys.executable, "-m", "shadergen", "preview", "--port", str(port), *arguments]
    environment = os.environ | ({} if measures else {"SHADERGEN_GPU_COMPILERS": "absent"})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        line,
        cwd=folder,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as server:
        try:
            yield server.stdout.readline().split()[2].rstrip(";")
        finally:
            server.send_signal(signal.SIGINT)
        said = server.communicate(timeout=60)[1]
        assert (said, server.returncode) == ("", 0), said


@contextmanager
def reloading(page):
    before = page.get_attribute("body", "data-loaded")
    yield
    expect(page.locator("body")).not_to_have_attribute("data-loaded", before)


@contextmanager
def blank_page(browser, **settings):
    """A page whose clock starts paused, and for which the server draws no thumbnails."""
    permissions = ["clipboard-read", "clipboard-write"]
    with open_page(
        browser, "about:blank", reduced_motion="reduce", permissions=permissions, **settings
    ) as page:
        yield without_thumbnails(page)


def without_thumbnails(page):
    """A route would send every request through Playwright, which is slow."""
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setBlockedURLs", {"urls": ["*/thumbnail/*"]})
    return page


def load(page, url):
    page.goto(url)
    page.wait_for_selector("body[data-loaded]")
    return page


@contextmanager
def visiting(browser, url, **settings):
    with blank_page(browser, **settings) as page:
        yield load(page, url)


def click(page, selector):
    with reloading(page):
        page.click(selector)


def pixels(page):
    """The picture on the screen, as [y, x, rgb] from 0 to 255, once it has caught up."""
    expect(page.locator(".busy")).to_have_count(0)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    png = page.screenshot(clip=page.locator("#screen canvas").bounding_box())
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def shown(page):
    picture = pixels(page)
    return picture[len(picture) // 4, picture.shape[1] // 2].tolist()


def copied(page, button):
    page.click(button)
    expect(page.locator(button)).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    return np.asarray(Image.open(download.value.path()).convert("RGB")).astype(int)
