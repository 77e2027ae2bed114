"""vkd3d's HLSL compiler, which follows FXC."""

import subprocess

from shadergen.support.paths import data_folder


def require_vkd3d_accepts(code, stage, model="5_0"):
    profile = f"{'cs' if stage == 'compute' else 'ps'}_{model}"
    command = [
        data_folder() / "vkd3d/vkd3d-compiler",
        "-x",
        "hlsl",
        "-b",
        "dxbc-tpf",
        "-p",
        profile,
    ]
    done = subprocess.run(
        [*command, "-o", "/dev/null"], input=code.encode(), capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr.decode()
