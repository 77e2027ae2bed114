from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.sequencing import sequence
from tests.helpers.transforms import entered, kernel_of, lowered, show


def test_side_effects_come_first_and_in_order():
    before = "float f(float x) { return max(x++, x); }"
    after = "float f(float x) { float old = x; x++; return max(old, x); }"
    assert lowered(sequence, before, can=Abilities(side_effects=False)) == after


def test_a_costly_choice_becomes_a_branch():
    before = "float g() { return 1.0; } void f(bool hit, out float d) { d = hit ? g() : 0.0; }"
    after = (
        "float g() { return 1.0; } void f(bool hit, out float d) { if (hit) { d = g(); } else { d"
        " = 0.0; } }"
    )
    assert lowered(sequence, before, can=Abilities(lazy_conditional=False)) == after


def test_an_atomic_gets_a_statement_of_its_own():
    source = "buffer B { int n, m; }; void main() { m = n > 0 ? atomicAdd(n, 1) + n : 0; }"
    text = show(sequence(entered(kernel_of(source)), Abilities(side_effects=False)))
    assert "if (b.n > 0) { int old = atomicAdd(b.n, 1); chosen = old + b.n; }" in text
