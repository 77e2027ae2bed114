from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.scalars import export_field, split_into_scalars
from shadergen.lower.entry.joining import add_entry
from shadergen.lower.legalize.mutable_globals import start_globals_afresh
from shadergen.lower.simplify.prune import prune
from shadergen.support.stages import FRAGMENT
from tests.helpers.transforms import lowered, program_of


def test_an_export_keeps_its_types_in_a_facade():
    before = "vec2 f(vec2 p) { p = p.yx; return 0.5 * p; }"
    after = (
        "void fCore(float pX, float pY, out float resultX, out float resultY) { float "
        "nextPY = pX; pX = pY; pY = nextPY; resultX = 0.5 * pX; resultY = 0.5 * pY; } vec2 "
        "f(vec2 p) { float resultX; float resultY; fCore(fromHost(p.x), fromHost(p.y), "
        "resultX, resultY); return vec2(toHost(resultX), toHost(resultY)); }"
    )
    assert lowered(split_into_scalars, before, can=Abilities()) == after


def test_an_array_of_vectors_becomes_an_array_for_each_component():
    before = "float f(int i) { vec2 a[2]; a[i] = vec2(1.0, 2.0); return dot(a[0], a[1]); }"
    after = (
        "float f(int i) { float[2] aX; float[2] aY; aX[i] = 1.0; aY[i] = 2.0; return "
        "aX[0] * aX[1] + aY[0] * aY[1]; }"
    )
    assert lowered(split_into_scalars, before, can=Abilities()) == after


def exported(source):
    program = program_of(source)
    module = start_globals_afresh(prune(add_entry(program.module, program, FRAGMENT)))
    return "field" in [root.name for root in export_field(module, program.entry.callee).roots]


def test_a_field_is_exported_unless_it_needs_its_globals_set_up():
    assert exported("vec4 field(vec2 p) { return p.xyxy; }")
    assert not exported("float n; vec4 field(vec2 p) { return p.xyxy + n++; }")
