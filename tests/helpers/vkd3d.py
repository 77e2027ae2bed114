"""vkd3d's HLSL compiler, which follows FXC."""

import subprocess

from shadergen.support.paths import data_folder


def vkd3d_errors(code, stage, model="5_0", entry="main"):
    """An empty string if it compiles."""
    profile = f"{ {'compute': 'cs', 'vertex': 'vs'}.get(stage, 'ps') }_{model}"
    program = data_folder() / "vkd3d/vkd3d-compiler"
    command = [program, "-x", "hlsl", "-b", "dxbc-tpf", "-p", profile, "-e", entry]
    done = subprocess.run(
        [*command, "-o", "/dev/null"], input=code.encode(), capture_output=True, timeout=120
    )
    return (done.stderr.decode() or "it crashed") if done.returncode else ""


def require_vkd3d_accepts(code, stage, model="5_0"):
    assert vkd3d_errors(code, stage, model) == ""
