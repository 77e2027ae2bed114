"""Depfiles in real builds, the commit hook, the schema and completion."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml

import shadergen
from shadergen.project.file import read_project
from shadergen.project.model import ENGINE_NAMES
from tests.helpers.sources import ROOT

PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(line, where, **options):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")} | PATH
    return subprocess.run(
        line, cwd=where, env=environment, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("generator", ["", "Unix Makefiles", "Ninja"])
@pytest.mark.parametrize("name", ["my gäme", "O'Brien's 100% R&D"])
def test_only_what_was_read_rebuilds(folder, generator, name):
    project = shutil.copytree(ROOT / "examples/build", folder / name)
    if generator:
        run(["cmake", "-B", "build", "-G", generator], project, check=True)

    def rebuilds():
        result = run(["cmake", "--build", "build"] if generator else ["make"], project)
        assert result.returncode == 0, result.stdout + result.stderr
        return "glow.frag: valid" in result.stdout

    assert [rebuilds(), rebuilds()] == [True, False]
    for file, matters in {
        "shaders/palette.glsl": True,
        "shaders/other.glsl": False,
        "shadergen.toml": True,
    }.items():
        (project / file).touch()
        assert [rebuilds(), rebuilds()] == [matters, False], file
    (project / "shaders/glow.glsl").write_text("vec4 effect(Inputs i) { return vec4(1.0); }")
    (project / "shaders/palette.glsl").unlink()
    assert rebuilds()


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_a_source_and_its_include_may_have_awkward_names(write, folder, tool):
    line = "shadergen build 50%.glsl -t gles300 -o out --depfile a.d"
    write(
        "Makefile", f"all: out/gles300/50%.frag\nout/gles300/50\\%.frag:\n\t{line}\n-include a.d\n"
    )
    rule = f"rule sg\n  command = {line}\n  depfile = a.d\n"
    write("build.ninja", f"{rule}build out/gles300/50%.frag out/gles300/50%.json: sg\n")
    write("50%.glsl", '#include "it\'s R&D.glsl"\nvec4 effect(Inputs i) { return vec4(A); }')
    for value in ("0.25", "0.75"):
        write("it's R&D.glsl", f"const float A = {value};")
        outputs = [run([tool], folder, check=True).stdout for _ in range(2)]
        assert ["valid" in each for each in outputs] == [True, False]


def test_a_depfile_lists_all_that_was_read_also_from_the_cache(write, folder):
    write("macros.jinja", "{% macro one() %}1.0{% endmacro %}")
    write("a #$.glsl", "const float A = 1.0;")
    write("state.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(1.0); }")
    source = write(
        "s.glsl.jinja",
        '{% from "macros.jinja" import one %}\n#include "a #$.glsl"\nuniform sampler2D s; // @pass(state.glsl)\nvec4 effect(Inputs i) { return A * {{ one() }} * texture(s, i.uv); }',
    )
    for name in ("first.d", "again.d"):
        shadergen.build([source], ["gles300"], "out", depfile=name)
        targets, _, inputs = (folder / name).read_text().partition("\n\n")[0].partition(":")
        assert {"out/gles300/s.frag", "out/gles300/s.json"} < set(targets.split())
        assert all(
            f"{folder}/{each}" in inputs
            for each in ("macros.jinja", r"a\ \#$$.glsl", "state.glsl", source.name)
        )


def test_a_depfile_replaces_nothing_else(write):
    source = write("s.glsl", "vec4 effect(Inputs i) { return vec4(1.0); }")
    for path, message in (
        (source, "it is a source"),
        (write("Makefile", "all:\n"), "did not write"),
    ):
        with pytest.raises(shadergen.UsageError, match=message):
            shadergen.build([source], ["gles300"], depfile=path)


def test_the_commit_hook_fails_on_stale_shaders(folder):
    project = shutil.copytree(ROOT / "examples/build", folder / "project")
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    run(
        [sys.executable, "-m", "pre_commit", "validate-manifest", ROOT / ".pre-commit-hooks.yaml"],
        project,
        check=True,
    )
    local = {"repo": "local", "hooks": [hook | {"language": "system", "args": ["-t", "gles300"]}]}
    (project / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [local]}))
    for line in ("git init -q", "shadergen build -t gles300", "git add ."):
        run(line.split(), project, check=True)
    check = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
    assert run(check, project).returncode == 0
    (project / "shaders/palette.glsl").write_text("const vec3 EMBER = vec3(0.5);")
    assert "glow.frag: out of date" in run(check, project).stdout


def test_init_points_editors_to_the_schema(command, folder):
    shadergen.init()
    pointer = (folder / "shadergen.toml").read_text().partition("\n")[0]
    assert (folder / pointer.removeprefix("#:schema ")).read_text() == command("schema").stdout
    schema = json.loads(shadergen.schema())
    jsonschema.Draft7Validator.check_schema(schema)
    for path in (folder, ROOT, *ROOT.glob("examples/*"), ROOT / "tests/released/0.1.0"):
        jsonschema.validate(tomllib.loads((path / "shadergen.toml").read_text()), schema)
    engines = schema["properties"]["drop"]["items"]["properties"]["engine"]["enum"]
    assert engines == list(ENGINE_NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "sorces = []",
        "targets = ['gles']",
        "output = 1",
        "only = 'a'",
        "case = [{}]",
        "case = [{source = 'wood', time = ['1']}]",
        "case = [{source = 'wood', time = true}]",
        "case = [{source = 'wood', budget = {spils = 0}}]",
        "bake = [{source = 'wood', output = 'a.png', format = 'bc6'}]",
        "drop = [{engine = 'bevy', output = 'a'}]",
        "frames = {wgsl = {standalone = false}}",
    ],
)
def test_the_schema_and_the_reader_refuse_the_same(write, text):
    with pytest.raises(shadergen.UsageError):
        read_project(write("shadergen.toml", text))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(text), json.loads(shadergen.schema()))


def test_a_case_has_a_golden_for_each_of_its_times(write, folder):
    write("a.glsl", "vec4 effect(Inputs i) { return vec4(vec3(i.time / 4.0), 1.0); }")
    write(
        "shadergen.toml",
        "targets = ['gles300']\n[[case]]\nsource = 'a.glsl'\nsize = 4\ntime = [0, 2.5]",
    )
    assert shadergen.run_tests(update=True).passed
    first, second = folder / "golden/a-0s.png", folder / "golden/a-2.5s.png"
    shutil.copy(first, second)
    assert [(r.case, r.status) for r in shadergen.run_tests().results] == [
        ("a-0s", "passed"),
        ("a-2.5s", "failed"),
    ]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ba", "bake"),
        ("bake cloud-w", "cloud-weather"),
        ("bake x --format bc", "bc4 bc5 bc7"),
        ("build -t gl", "gles300 glsl450"),
        ("drop un", "unity unreal"),
        ("render sky-clouds --set co", "coverage="),
        ("build sky-clouds -D lo", "loop="),
        ("render nothing --set co", ""),
    ],
)
def test_bash_completes(folder, typed, offered):
    script = f"""eval "$(shadergen completion bash)"; COMP_WORDS=(shadergen {typed})
        COMP_CWORD={len(shlex.split(typed))}; _shadergen_completion shadergen; echo ${{COMPREPLY[@]}}"""
    result = run(["bash", "-c", script], folder)
    assert (result.stdout.strip(), result.stderr) == (offered, "")
