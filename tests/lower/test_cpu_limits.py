import pytest

from shadergen import SourceError
from shadergen.lower.cpu_limits import refuse_gpu_features
from tests.helpers.passes import lowered


def test_a_sampler_is_refused_only_if_it_is_read():
    start = "uniform sampler2D map; vec4 f() "
    assert "map" not in lowered(refuse_gpu_features, start + "{ return vec4(1.0); }")
    with pytest.raises(SourceError, match="cannot read 'map'"):
        lowered(refuse_gpu_features, start + "{ return texture(map, vec2(0.0)); }")
