from shadergen.lower.simplify.rules import convert_fractions
from tests.helpers.transforms import lowered


def test_bits_in_a_mantissa_are_converted():
    before = (
        "float f(uint b) { return uintBitsToFloat(0x3f800000u | (b & 0x7fffffu)) + "
        "uintBitsToFloat(b); }"
    )
    after = (
        "float f(uint b) { return 1.0 + float(int(b & 0x7fffffu)) * 1.1920929e-7 + "
        "uintBitsToFloat(b); }"
    )
    assert lowered(convert_fractions, before) == after
