"""Validate WGSL with Tint, Chromium's compiler, which is stricter than naga."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

FLAGS = """--enable-unsafe-webgpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync""".split()
SCRIPT = """async (codes) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const faults = [];
    for (const code of codes) {
        const info = await device.createShaderModule({code}).getCompilationInfo();
        const errors = info.messages.filter((message) => message.type === "error");
        faults.push(errors.map((e) => `${e.message}: ${code.split("\\n")[e.lineNum - 1]}`).join("\\n"));
    }
    return faults;
}"""


def tint_errors(codes):
    """One string for each shader, empty if it is valid."""
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not installed"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        blank = Path(folder, "blank.html")  # about:blank has no WebGPU
        blank.touch()
        page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        page.goto(blank.as_uri())
        return page.evaluate(SCRIPT, list(codes))
