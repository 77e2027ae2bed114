"""Find out which validators and runtimes work here, and say how to get the others."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from shadergen.compile.targets import DEFAULT_TARGETS, find_target
from shadergen.run import gpus, runtimes
from shadergen.run.drivers import SOUND_MESA, miscounts_loops
from shadergen.support.errors import ShadergenError
from shadergen.support.extras import EXTRAS, import_extra
from shadergen.support.paths import SCRIPTS
from shadergen.support.tools import GLSLANG, QSB, SPIRV_CROSS, SPIRV_VAL
from shadergen.textures.video import require_ffmpeg


@dataclass(frozen=True)
class Finding:
    tool: str
    purpose: str
    works: bool
    # Its version, or what is wrong.
    detail: str
    remedy: str
    # Whether the four default targets can do without it.
    optional: bool = False
    # What is worth knowing although it works.
    note: str = ""


_GLSLANG = {
    "linux": "apt install glslang-tools (Fedora, Arch: the package glslang)",
    "darwin": "brew install glslang",
    "win32": "install the Vulkan SDK, which has glslangValidator",
}
_OPENGL = {
    "linux": "apt install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri (elsewhere: Mesa with EGL)",
    "darwin": "macOS has no GLSL ES; `render` and `bake` use wgsl, and `test` needs -t",
    "win32": "install your GPU's driver",
}
_WEBGPU = {
    "linux": "apt install libvulkan1 mesa-vulkan-drivers (elsewhere: any Vulkan driver)",
    "darwin": "reinstall wgpu with pip; it runs on Metal",
    "win32": "install your GPU's driver",
}
_GODOT = (
    "get Godot 4.4 or later from https://godotengine.org/download, and put it on PATH or in $GODOT"
)
_GODOT_LINUX = "; apt install xvfb. On Debian and Ubuntu, `make setup` in a checkout does both"
_COMPILER = "run that pip command; on Debian, first apt install g++ python3-dev"
_TWIN_TOOLS = (
    ("C++", "cpp", "install g++ or clang++"),
    ("Node", "js", "install Node 18 or later; on Debian: apt install nodejs"),
    ("Mono", "csharp", "install Mono; on Debian: apt install mono-mcs mono-runtime"),
)
_NEWER_MESA = (
    "This Mesa gets some loops wrong, so shadergen rewrites those for the run. "
    f"Mesa {SOUND_MESA} needs no such help; Debian 12 has it in bookworm-backports."
)


def _glslang_version() -> str:
    return GLSLANG.run("--version").partition("\n")[0].replace("Glslang Version:", "glslang")


def _version(module: str) -> str:
    return str(import_extra(module).__version__)


def diagnose() -> list[Finding]:
    system = sys.platform if sys.platform in _GLSLANG else "linux"
    checks: list[tuple[str, str, Callable[[], str], str]] = [
        ("glslang", "validates gles300 and glsl450", _glslang_version, _GLSLANG[system]),
        (
            "OpenGL",
            "runs gles300 and glsl450",
            partial(runtimes.driver_for, "opengl", "es"),
            _OPENGL[system],
        ),
        ("WebGPU", "validates and runs wgsl", runtimes.webgpu().driver, _WEBGPU[system]),
        (
            "Godot",
            "validates and runs godot and gdscript",
            runtimes.godot().driver,
            _GODOT + _GODOT_LINUX * (system == "linux"),
        ),
    ]
    sdk = "install the Vulkan SDK, or on Debian: apt install"
    extras: list[tuple[str, str, Callable[[], str], str]] = [
        *((name, use, partial(_version, name), _COMPILER) for name, (_, use) in EXTRAS.items()),
        ("spirv-cross", "makes msl", SPIRV_CROSS.find, f"{sdk} spirv-cross"),
        ("spirv-val", "validates spirv", SPIRV_VAL.find, f"{sdk} spirv-tools"),
        *(
            (tool, f"validates and runs {target}", runtimes.runtime(target).driver, remedy)
            for tool, target, remedy in _TWIN_TOOLS
        ),
        (
            "qsb",
            "bakes Qt's shaders",
            QSB.find,
            "apt install qt6-shader-baker, or pip install PySide6",
        ),
        ("ffmpeg", "writes MP4", require_ffmpeg, "install ffmpeg; on Debian: apt install ffmpeg"),
        (
            "GPU compilers",
            "gives `cost` and budgets their figures",
            gpus.version,
            f"on Linux with apt, bash {shlex.quote(str(SCRIPTS / 'install-gpu-compilers.sh'))}",
        ),
    ]
    runtimes.opengl().start()
    runtimes.webgpu().start()
    findings = []
    for number, (tool, purpose, probe, remedy) in enumerate(checks + extras):
        optional = number >= len(checks)
        try:
            detail = probe()
            note = _NEWER_MESA * ("Mesa" in detail and miscounts_loops(detail))
            findings.append(Finding(tool, purpose, True, detail, "", optional, note))
        except ShadergenError as error:
            findings.append(Finding(tool, purpose, False, str(error), remedy, optional))
    return [*findings, *map(_target, DEFAULT_TARGETS)]


def _target(name: str) -> Finding:
    """The tool that it lacks has a finding of its own, so this one is optional."""
    try:
        driver = runtimes.driver_for(find_target(name).runtime, find_target(name).runtime_feature)
    except ShadergenError as error:
        return Finding(name, "", False, f"cannot run: {error}", "", optional=True)
    limits = driver if driver.startswith("only") else ""
    return Finding(name, "", True, f"runs {limits}".rstrip(), "", optional=True)
