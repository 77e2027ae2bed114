"""vkd3d's HLSL compiler, which follows FXC."""

import subprocess

from shadergen.support.paths import data_folder


def require_vkd3d_accepts(code, stage):
    profile = "cs_5_0" if stage == "compute" else "ps_5_0"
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
