from shadergen.lower.scalars import split_into_scalars
from tests.helpers.passes import lowered


def test_an_export_keeps_its_types_in_a_facade():
    before = "vec2 f(vec2 p) { p = p.yx; return 0.5 * p; }"
    after = (
        "void fCore(float pX, float pY, out float resultX, out float resultY) { float "
        "next = pX; pX = pY; pY = next; resultX = 0.5 * pX; resultY = 0.5 * pY; } vec2 "
        "f(vec2 p) { float resultX; float resultY; fCore(fromHost(p.x), fromHost(p.y), "
        "resultX, resultY); return vec2(toHost(resultX), toHost(resultY)); }"
    )
    assert lowered(split_into_scalars, before) == after


def test_an_array_of_vectors_becomes_an_array_for_each_component():
    before = "float f(int i) { vec2 a[2]; a[i] = vec2(1.0, 2.0); return dot(a[0], a[1]); }"
    after = (
        "float f(int i) { float[2] aX; float[2] aY; aX[i] = 1.0; aY[i] = 2.0; return "
        "aX[0] * aX[1] + aY[0] * aY[1]; }"
    )
    assert lowered(split_into_scalars, before) == after
