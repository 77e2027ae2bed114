"""What the benchmarks compare with, put in a scratch folder: npm's noises, and shadergen 0.1.0."""

import json
import re
import subprocess
import sys
from pathlib import Path

import shadergen

PACKAGES = ("glsl-noise@0.0.0", "lygia@1.4.1")
FIRST_RELEASE = "f4ab865"
_GENERATE = """import json, shadergen, sys
shader = shadergen.generate(*json.loads(sys.argv[1]), **json.loads(sys.argv[2]))
print(json.dumps([shader.target, shader.code, shader.reflection]))"""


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


def first_release(folder):
    """Its `generate`."""
    (home := folder / "release").mkdir()
    archive = subprocess.check_output(
        ["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[1]
    )
    subprocess.run(["tar", "-x", "-C", home], input=archive, check=True)

    def generate(source, target, **settings):
        line = [
            sys.executable,
            "-c",
            _GENERATE,
            json.dumps([str(source), target]),
            json.dumps(settings),
        ]
        return shadergen.Shader(*json.loads(subprocess.check_output(line, cwd=home)))

    return generate
