from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.mutable_globals import (
    is_set_by_engine,
    start_globals_afresh,
    thread_globals,
    thread_ports,
)
from tests.helpers.transforms import entered, kernel_of, lowered, show


def test_a_global_and_the_clock_are_passed_down():
    before = (
        "float seed = 1.0; float next() { return seed += iTime; } void mainImage(out vec4 c, vec2"
        " p) { c = vec4(next()); }"
    )
    after = (
        "uniform float iTime; float next(float time, inout float seed) { return seed += time; } "
        "void mainImage(out vec4 c, vec2 p, float time) { float seed = 1.0; c = vec4(next(time, "
        "seed)); }"
    )
    assert lowered(thread_globals, before, can=Abilities(passes_uniform=is_set_by_engine)) == after


def test_a_library_keeps_its_globals():
    before = "float total; void f(float x) { total += x; }"
    after = "float total; void f(float x) { total += x; }"
    assert lowered(start_globals_afresh, before) == after


def test_a_kernel_passes_its_built_in_variables_down():
    source = """buffer B { uint n; }; uint count;
    void add() { count += gl_LocalInvocationIndex; }
    void main() { add(); n = count; }"""
    text = show(thread_ports(entered(kernel_of(source))))
    assert "void add(uint localIndex#2) { count += localIndex#2; }" in text
    assert "void computeMain(uint localIndex#2) { add(localIndex#2); n = count; }" in text
