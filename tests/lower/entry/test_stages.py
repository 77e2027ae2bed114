from shadergen.lower.entry.stages import add_stage_entries
from tests.helpers.transforms import pair_of, show


def entries(vertex, fragment="void main() { gl_FragColor = vec4(1.0); }"):
    program = pair_of(vertex, fragment)
    return show(add_stage_entries(program.module, program))


def test_each_stage_runs_its_own_initialisers():
    vertex = "float a = iTime; void main() { gl_Position = vec4(a); }"
    text = entries(vertex, "float b = iTime; void main() { gl_FragColor = vec4(b); }")
    assert "void vertexMain() { a = iTime; clipPosition = vec4(a); }" in text
    assert "void fragmentMain() { b = iTime; fragColor = vec4(b); }" in text


def test_an_output_that_may_stay_unwritten_starts_at_zero():
    text = entries("void main() { if (iTime > 1.0) return; gl_Position = vec4(1.0); }")
    assert "void vertexMain() { clipPosition = vec4(0.0); if" in text


def test_the_depth_starts_as_that_of_the_fragment():
    fragment = "void main() { gl_FragColor = vec4(1.0); if (iTime > 1.0) gl_FragDepth = 0.0; }"
    assert "{ fragDepth = fragCoord.z;" in entries("void main() {}", fragment)
