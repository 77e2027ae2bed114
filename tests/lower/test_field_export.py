from shadergen.lower.entry import add_entry
from shadergen.lower.field_export import export_field
from shadergen.lower.mutable_globals import start_globals_afresh
from shadergen.lower.prune import prune
from shadergen.support.stages import FRAGMENT
from tests.helpers.passes import program_of


def exported(source):
    program = program_of(source)
    module = start_globals_afresh(prune(add_entry(program.module, program, FRAGMENT)))
    return "field" in [root.name for root in export_field(module).roots]


def test_a_field_is_exported_unless_it_needs_its_globals_set_up():
    assert exported("vec4 field(vec2 p) { return p.xyxy; }")
    assert not exported("float n; vec4 field(vec2 p) { return p.xyxy + n++; }")
