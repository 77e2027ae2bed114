import os

import shadergen
from tests.helpers.sources import GRADIENT


def test_github_gets_annotations_and_unused_goldens_are_named(command, write, folder, monkeypatch):
    write("sub/good.glsl", GRADIENT)
    write("sub/shadergen.toml", 'sources = ["*.glsl"]\ntargets = ["gles300"]')
    monkeypatch.chdir("sub")
    shadergen.run_tests(update=True)
    write("sub/golden/old.png", "")
    assert "unused" not in command("test", "good.glsl").stdout
    plain = command("test", env=os.environ | {"GITHUB_ACTIONS": ""})
    assert (
        plain.returncode,
        "unused golden: golden/old.png" in plain.stdout,
        "::" in plain.stdout,
    ) == (1, True, False)

    github = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(folder)}
    assert (
        "::error file=sub/generated/gles300/good.frag,"
        in command("build", "--check", env=github).stdout
    )
    write("sub/good.glsl", GRADIENT.replace("0.5", "0.6"))
    write("sub/b,d.glsl", "\nfloat f() { return 100 % x; }")
    lines = [
        line for line in command("test", env=github).stdout.splitlines() if line.startswith("::")
    ]
    assert [line.split("::")[1] for line in lines] == [
        "error file=sub/b%2Cd.glsl,line=2,col=26,title=b%2Cd on gles300",
        "error file=sub/good.glsl,title=good on gles300",
        "error file=sub/golden/old.png,title=Unused golden",
    ]
    assert "%0A    2 | float f() { return 100 %25 x; }" in lines[0]
