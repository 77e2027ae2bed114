from shadergen.ir.dump import dump
from shadergen.lower.simplify.prune import prune
from tests.helpers.transforms import program_of


def test_things_of_one_name_are_told_apart():
    source = "float x = 1.0; float f(int n) { float y = x; { float x = y; float y = x; } return (y + x) * 2.0; }"
    assert dump(prune(program_of(source).module)).splitlines() == [
        "float x = 1.0;",
        "",
        "float f(int n) {",
        "    float y = x;",
        "    {",
        "        float x#2 = y;",
        "        float y#2 = x#2;",
        "    }",
        "    return (y + x) * 2.0;",
        "}",
    ]
