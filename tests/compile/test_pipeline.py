import re

import pytest

import shadergen
from shadergen.compile.driver import compile_program
from shadergen.compile.lowering import run_transforms
from shadergen.compile.targets import TARGET_NAMES
from shadergen.ir.traversal import map_statements
from shadergen.ir.tree import Declare
from shadergen.ir.verify import MalformedError
from tests.helpers.sources import GRADIENT, RAMP, ROOT
from tests.helpers.transforms import program_of

SWAP = "vec4 field(vec2 p) { p.yx = p; return p.xyxy; }"


def test_dump_writes_the_program_after_each_transform(command, write, folder):
    write("a.glsl", SWAP)
    write("passes/wgsl/a/99-notes.txt", "mine")
    for _ in range(2):  # the second build would come from the cache
        write("passes/wgsl/a/98-gone.txt", "// shadergen: the program after gone")
        assert command("build", "a.glsl", "-t", "wgsl", "--dump", "passes").returncode == 0
        *dumps, mine = sorted((folder / "passes/wgsl/a").iterdir())
        assert [int(path.name[:2]) for path in dumps] == list(range(len(dumps)))
        assert (dumps[0].name, mine.read_text()) == ("00-check.txt", "mine")
        first = next(path for path in dumps if "p.yx = p;" not in path.read_text())
        assert first.name.endswith("-split_swizzle_stores.txt")
        assert "    vec2 yx = p;\n    p.y = yx.x;\n" in first.read_text()


def test_dumping_changes_no_output(write):
    plain, dumped = (shadergen.build([write("a.glsl", SWAP)], dump=dump) for dump in (None, "d"))
    assert [each.shader for each in plain] == [each.shader for each in dumped]


def test_the_tests_verify_after_every_transform():
    def lose_declarations(module):
        return map_statements(module, lambda _: (), Declare)

    module = program_of("float f() { float x = 1.0; return x; }").module
    with pytest.raises(
        MalformedError, match="after lose_declarations, in 'f': 'x' is not in scope"
    ):
        list(run_transforms(module, [lose_declarations]))


def test_every_transform_has_a_test_of_its_own():
    used = set()
    for source in (GRADIENT, RAMP, "float f() { return 1.0; }"):
        for target in set(TARGET_NAMES) - {"spirv"}:
            compile_program(program_of(source), target, observe=lambda step: used.add(step.name))
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/lower/*/test_*.py"))
    assert len(used) > 30
    assert {name for name in used if not re.search(rf"\b{name}[,(]", tests)} == {"check"}
