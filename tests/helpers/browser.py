"""Debian's Chromium, and a web server for a folder."""

import io
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)

OFFLINE = """--disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync"""
# Without the Vulkan and SwiftShader flags, drawing to a WebGPU canvas loses the device.
FLAGS = f"""{OFFLINE} --enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader
--use-angle=swiftshader""".split()
MESA_FLAGS = f"{OFFLINE} --use-angle=gl-egl --ignore-gpu-blocklist".split()


@contextmanager
def chromium(flags=FLAGS):
    """The whole browser takes five times as long to open a page, for windows that nobody sees."""
    program = shutil.which("chromium-headless-shell")
    assert program, "chromium-headless-shell is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def open_page(browser, url, **settings):
    """Any script error fails the test."""
    with browser.new_context(**settings) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(url)
        yield page
        assert faults == []


@contextmanager
def serving(folder):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def screenshot(locator):
    """[y, x, rgba] from 0 to 1, as the page shows it."""
    png = locator.screenshot(omit_background=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA")) / 255


def centre(locator):
    pixels = screenshot(locator)
    return np.rint(pixels[len(pixels) // 4, pixels.shape[1] // 2, :3] * 255).tolist()
