import re

from shadergen.compile.driver import compile_program, workarounds_for
from tests.helpers.sources import shadertoy
from tests.helpers.transforms import program_of


def code(loop):
    program = program_of(shadertoy(loop))
    variant = workarounds_for(program, "gles300", in_blocks=False)
    return " ".join(compile_program(program, "gles300", variant=variant).code.split())


def test_anchor_loops_hides_the_exits_of_all_but_plain_loops():
    assert "break" not in code("for (int n = 0; n < 3; n++) c++;")
    anchored = code("do { c++; } while (c.x < p.x);")
    never = r"u_resolution.x == (-\d+).0"
    found = re.search(rf"do . if .{never}. . break; .* while .*p.x.? != .?{never}", anchored)
    assert found[1] != found[2]
