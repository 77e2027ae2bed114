"""Find out which validators and runtimes work here, and say how to get the others."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from shadergen.errors import ShadergenError
from shadergen.run import glslang, runtimes


@dataclass(frozen=True)
class Finding:
    tool: str
    purpose: str
    works: bool
    # Its version, or what is wrong.
    detail: str
    remedy: str


_GLSLANG = {
    "linux": "apt install glslang-tools (Fedora, Arch: the package glslang)",
    "darwin": "brew install glslang",
    "win32": "install the Vulkan SDK, which has glslangValidator",
}
_OPENGL = {
    "linux": "apt install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri (elsewhere: Mesa with EGL)",
    "darwin": "macOS cannot run GLSL ES natively; leave gles300 out with -t",
    "win32": "install your GPU's driver",
}
_WEBGPU = {
    "linux": "apt install libvulkan1 mesa-vulkan-drivers (elsewhere: any Vulkan driver)",
    "darwin": "reinstall wgpu with pip; it runs on Metal",
    "win32": "install your GPU's driver",
}
_GODOT = "get Godot 4 from https://godotengine.org/download, and put it on PATH or in $GODOT"
_GODOT_LINUX = "; apt install xvfb. On Debian, `make setup` in a checkout does both"


def diagnose() -> list[Finding]:
    system = sys.platform if sys.platform in _GLSLANG else "linux"
    checks: list[tuple[str, str, Callable[[], str], str]] = [
        ("glslang", "validates gles300 and glsl450", glslang.version, _GLSLANG[system]),
        ("OpenGL", "runs gles300 and glsl450", runtimes.opengl().driver, _OPENGL[system]),
        ("WebGPU", "validates and runs wgsl", runtimes.webgpu().driver, _WEBGPU[system]),
        (
            "Godot",
            "validates and runs godot",
            runtimes.godot().driver,
            _GODOT + _GODOT_LINUX * (system == "linux"),
        ),
    ]
    runtimes.opengl().start()
    runtimes.webgpu().start()
    findings = []
    for tool, purpose, probe, remedy in checks:
        try:
            findings.append(Finding(tool, purpose, True, probe(), ""))
        except ShadergenError as error:
            findings.append(Finding(tool, purpose, False, str(error), remedy))
    return findings
