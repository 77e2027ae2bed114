"""Validate GLSL, and compile it to SPIR-V, with Khronos's glslang."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from shadergen.errors import MissingToolError, RunError


def find() -> str:
    program = shutil.which("glslangValidator") or shutil.which("glslang")
    if program is None:
        raise MissingToolError("glslang is not installed")
    return program


def version() -> str:
    return _run(["--version"], "", 30).partition("\n")[0].replace("Glslang Version:", "glslang")


def validate(code: str, stage: str, timeout: float) -> None:
    # Only linking finds recursion and missing definitions.
    _run(["-l", "--stdin", "-S", stage[:4]], code, timeout)


def to_spirv(code: str, uniform_binding: int, timeout: float) -> bytes:
    """A compute shader for Vulkan, with its loose uniforms gathered in one std140 block."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        block = ["--set-default-uniform-block", "Params", "0", str(uniform_binding)]
        _run(["-V", "-R", *block, "-o", str(output), "--stdin", "-S", "comp"], code, timeout)
        return output.read_bytes()


def _run(arguments: list[str], code: str, timeout: float) -> str:
    try:
        result = subprocess.run(
            [find(), *arguments],
            input=code,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise RunError(f"glslang did not finish within {timeout:g} s") from None
    except OSError as error:
        raise MissingToolError(f"glslang does not start ({error.strerror})") from None
    if result.returncode:
        faults = [line for line in result.stdout.splitlines() if line.startswith("ERROR")]
        raise RunError(f"glslang rejected the shader: {faults[0] if faults else result.stderr}")
    return result.stdout
