"""Time the compiler, `build` and `test` beside an earlier release, taken from git's history.

Both releases run from a copy with compiled bytecode, as an installed package does, and each has
caches of its own. They take turns, after one untimed run each, and a row shows their medians.

    python -m benchmarks.compiling
"""

import io
import itertools
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from pathlib import Path
from shutil import copytree

from benchmarks.timing import HEADER, command, medians, row

ROOT = Path(__file__).parents[1]
EARLIER, EARLIER_NAME = "37e9ba5", "0.2.0"
PARTS = ("shadergen", "templates", "targets")
NOISES = ("perlin(p)", "simplex(p)", "perlin(vec3(p, 0.5))", "simplex(vec3(p, 0.5))")
SMALL = """#include <shadergen/noise.glsl>
vec4 effect(Inputs i) {{
    vec2 p = i.uv * {scale};
    return vec4(0.5 + 0.5 * {noise}, i.uv, 1.0);
}}
"""
UNFILTERED = "// @antialias off\n\n"
EFFECT = """#include <shadergen/noise/perlin.glsl>
vec4 effect(Inputs i) {{ return vec4(0.5 + 0.5 * perlin(i.uv * {n}.5), i.uv, 1.0); }}
"""
# Reads the path of a source from each line, and answers with the seconds that it took to compile.
COMPILER = """
import sys, time, shadergen
for line in sys.stdin:
    start = time.perf_counter()
    shadergen.generate(line.strip(), "gles300")
    print(time.perf_counter() - start, flush=True)
"""


def small_source(number):
    return SMALL.format(scale=2 + number / 8, noise=NOISES[number % len(NOISES)])


def releases(folder):
    """Install the earlier release and this one, and return the environment that runs each."""
    archive = subprocess.check_output(["git", "archive", EARLIER, *PARTS], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "earlier")
    for part in PARTS:
        copytree(ROOT / part, folder / "now" / part)
    environments = []
    for home in (folder / "earlier", folder / "now"):
        command("-q", home / "shadergen", module="compileall")()
        (work := home / "work").mkdir()
        own = {"PYTHONPATH": str(home), "XDG_CACHE_HOME": str(home / "cache")}
        environments.append({"env": os.environ | own, "cwd": work})
    return environments


def after_edits(path, text_of, work):
    """Return work that first writes the next version of a source, so that no cache has it."""
    edits = itertools.count()

    def edited():
        path.write_text(text_of(next(edits)))
        return work()

    return edited


def warm_compiler(folder):
    def timer(release, text_of, stack):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, "-c", COMPILER], **pipes, **release)
        stack.enter_context(process)
        path = release["cwd"] / "edited.glsl"

        def compile_it():
            print(path, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        return after_edits(path, text_of, compile_it)

    stone = subprocess.check_output(
        ["git", "show", f"{EARLIER}:templates/effects/stone.glsl"], cwd=ROOT, text=True
    )
    sources = {
        "a small source that includes `noise.glsl`": small_source,
        "`stone`": lambda edit: f"{stone}\nconst float edit = {edit}.0;\n",
        "`stone` with `@antialias off`": lambda edit: (
            f"{UNFILTERED}{stone}\nconst float edit = {edit}.0;\n"
        ),
    }
    both = releases(folder)
    for name, text_of in sources.items():
        with ExitStack() as stack:
            times = medians(*(timer(release, text_of, stack) for release in both), runs=20)
        row(f"{name}, to one target, warm process", EARLIER_NAME, *times)


def build_after_edit(folder):
    def builder(release):
        build = command("build", "small.glsl", **release)
        return after_edits(release["cwd"] / "small.glsl", small_source, build)

    times = medians(*map(builder, releases(folder)), runs=20)
    row("`build` of the small source after an edit, four targets", EARLIER_NAME, *times)


def test_of_a_project(folder):
    """Each run follows an edit of one source."""

    def tester(release):
        project, names = release["cwd"], [f"s{n}.glsl" for n in range(100)]
        cases = (f'[[case]]\nsource = "{name}"\nsize = 64\n' for name in names)
        (project / "shadergen.toml").write_text("".join(cases))
        for number, name in enumerate(names):
            (project / name).write_text(EFFECT.format(n=number))
        command("test", "--update", **release)()
        run = command("test", **release)
        first = project / names[0]
        return after_edits(first, lambda edit: f"// {edit}\n{EFFECT.format(n=0)}", run)

    times = medians(*map(tester, releases(folder)), runs=3)
    row("`test` of 100 sources on four targets", EARLIER_NAME, *times)


if __name__ == "__main__":
    print(HEADER)
    for group in (warm_compiler, build_after_edit, test_of_a_project):
        with tempfile.TemporaryDirectory() as scratch:
            group(Path(scratch))
