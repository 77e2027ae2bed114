"""Debian's Firefox ESR, through Mozilla's Marionette. Playwright drives only its own build."""

import io
import os
import shutil
from contextlib import contextmanager
from unittest import mock

import numpy as np
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from PIL import Image

from shadergen.run.godot_process import screen

SETTINGS = {"webgl.force-enabled": True, "ui.prefersReducedMotion": 1}
CALL = """const [argument, done] = arguments;
    (async () => ({0})(argument))().then((value) => done({{ value }}), (error) => done({{ error: String(error) }}));"""


class Page:
    def __init__(self, client):
        self.client = client

    def goto(self, url):
        self.client.navigate(url)

    def evaluate(self, function, argument=None):
        result = self.client.execute_async_script(
            CALL.format(function), [argument], sandbox=None, script_timeout=60_000
        )
        assert "error" not in result, result
        return result.get("value")

    def wait_for(self, condition):
        Wait(self.client, timeout=60, interval=0.05).until(
            lambda _: self.evaluate(f"() => Boolean({condition})"), message=condition
        )

    def find(self, selector):
        return self.client.find_element(By.CSS_SELECTOR, selector)

    def rgb(self, selector):
        png = self.client.screenshot(self.find(selector), format="binary")
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")) / 255


@contextmanager
def firefox(folder):
    """Without a screen it has no WebGL."""
    program = shutil.which("firefox-esr")
    assert program, "firefox-esr is not installed"
    with screen("1400x1000x24") as display:
        with mock.patch.dict(os.environ, display):
            client = Marionette(
                bin=program, port=0, gecko_log=str(folder / "gecko.log"), prefs=SETTINGS
            )
        try:
            client.start_session()
            yield Page(client)
        finally:
            client.quit(in_app=False)
            client.cleanup()
