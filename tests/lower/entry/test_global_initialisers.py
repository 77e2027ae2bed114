import pytest

from shadergen import SourceError
from shadergen.ir.dump import dump
from shadergen.lower.entry.global_initialisers import require_constant_globals, split_initialisers
from shadergen.lower.simplify.prune import prune
from tests.helpers.transforms import lowered, program_of


def test_a_run_time_initialiser_becomes_a_statement():
    module = prune(program_of("float t = iTime; float f() { return t; }").module)
    after, (statement,) = split_initialisers(module, {g.variable for g in module.globals})
    assert "float t;" in dump(after)
    assert [operand.variable.name for operand in statement.value.operands] == ["t", "iTime"]


def test_a_librarys_globals_start_at_zero_or_are_refused():
    after = lowered(require_constant_globals, "float n; float f() { return n++; }")
    assert after == "float n = 0.0; float f() { return n++; }"
    with pytest.raises(SourceError, match="'t' needs a constant initialiser"):
        lowered(require_constant_globals, "float t = iTime; float f() { return t; }")
