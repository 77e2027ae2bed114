from shadergen.compile.driver import compile_program
from shadergen.compile.variant import Variant
from tests.helpers.sources import GRADIENT, RAMP
from tests.helpers.transforms import program_of

WATCHED = Variant(is_watched=True)


def test_watch_values_guards_the_channels_that_the_format_has():
    code = compile_program(program_of(RAMP), "glsl450", format="r16f", variant=WATCHED).code
    assert "uvec4(1199562752u, 4294967295u, 4294967295u, 4294967295u)" in code
    assert "watched" not in compile_program(program_of(RAMP), "glsl450").code


def test_a_watched_effect_is_not_clamped():
    assert "clamp" not in compile_program(program_of(GRADIENT), "gles300", variant=WATCHED).code
