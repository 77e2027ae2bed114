"""Validate WGSL with Tint, Chromium's compiler, which is stricter than naga."""

import tempfile
from pathlib import Path

from tests.helpers.browser import chromium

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
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        blank = Path(folder, "blank.html")  # about:blank has no WebGPU
        blank.touch()
        page = browser.new_page()
        page.goto(blank.as_uri())
        return page.evaluate(SCRIPT, list(codes))
