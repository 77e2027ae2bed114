"""Install the noises from npm that the benchmarks compare with, in a scratch folder."""

import re
import subprocess

PACKAGES = ("glsl-noise@0.0.0", "lygia@1.4.1")


def install_packages(folder):
    flags = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", folder]
    subprocess.run(["npm", "install", *flags, *PACKAGES], check=True)
    return folder / "node_modules"


def pasted(path, seen=()):
    """The file with its includes written out, which OpenGL needs."""
    if path in seen:
        return ""
    return re.sub(
        r'(?m)^[ \t]*#(?:include "(.*)"|pragma glslify).*',
        lambda match: pasted((path.parent / match[1]).resolve(), {*seen, path}) if match[1] else "",
        path.read_text("utf-8"),
    )
