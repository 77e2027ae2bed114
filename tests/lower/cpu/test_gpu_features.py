import pytest

from shadergen import SourceError
from shadergen.ir.builtins import Language
from shadergen.lower.cpu.gpu_features import lower_scalar_builtins, refuse_gpu_features
from shadergen.lower.legalize.functions import use_fallbacks
from tests.helpers.transforms import lowered


def test_a_sampler_is_refused_only_if_it_is_read():
    start = "uniform sampler2D map; vec4 f() "
    assert "map" not in lowered(refuse_gpu_features, start + "{ return vec4(1.0); }")
    with pytest.raises(SourceError, match="cannot read 'map'"):
        lowered(refuse_gpu_features, start + "{ return texture(map, vec2(0.0)); }")


def test_only_common_functions_remain():
    before = (
        "float f(float x, int n) { return fract(x) + step(0.5, x) + max(x, 0.0) + "
        "float(clamp(n, 0, 9)); }"
    )
    after = (
        "float f(float x, int n) { return fraction(x) + (x < 0.5 ? 0.0 : 1.0) + larger(x,"
        " 0.0) + float(min(max(n, 0), 9)); }"
    )
    assert lowered(lower_scalar_builtins, before, language=Language.CPP) == after


def test_an_inverse_is_a_helper():
    before = "mat2 f(mat2 m) { return inverse(m); }"
    after = "mat2 f(mat2 m) { return inverse2(m); }"
    assert lowered(use_fallbacks, before, language=Language.CPU_VECTORS) == after
