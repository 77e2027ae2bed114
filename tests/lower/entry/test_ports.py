import pytest

import shadergen
from shadergen.lower.abilities import Abilities
from shadergen.lower.entry.ports import adapt_ports
from tests.helpers.transforms import entered, kernel_of, pair_of, show

PLACES = "void main() { gl_Position = vec4(1.0); }"


def adapted(vertex, fragment, **abilities):
    return adapt_ports(entered(pair_of(vertex, fragment)), Abilities(**abilities))


def test_a_matrix_passes_column_by_column_wherever_the_vertex_shader_returns():
    vertex = "out mat2 m; void main() { m = mat2(2.0); if (iTime > 0.0) return; }"
    fragment = "in mat2 m; void main() { gl_FragColor = vec4(m); }"
    text = show(adapted(vertex, fragment, compound_ports=False))
    assert "{ m_0 = m[0]; m_1 = m[1]; return; } m_0 = m[0]; m_1 = m[1]; }" in text
    assert "void fragmentMain() { m[0] = m_0; m[1] = m_1;" in text
    assert "m_0" not in show(adapted(vertex, fragment))


def test_each_piece_of_a_block_keeps_its_own_interpolation():
    block = "B { vec2 a; flat float b[2]; int c; } v;"
    vertex, fragment = (
        f"out {block} {PLACES}",
        f"in {block} void main() {{ gl_FragColor = v.a.xyxy; }}",
    )
    varyings = [port for port in adapted(vertex, fragment).ports if port.is_varying]
    found = [(port.location, "flat" in port.qualifiers) for port in varyings]
    assert found == [(0, False), (1, True), (2, True), (3, True)]


def test_an_output_gets_four_components():
    text = show(adapted(PLACES, "out ivec2 c; void main() { c = ivec2(7); }"))
    assert "c = ivec2(7); c_rgba = ivec4(c, 0, 1); }" in text


def test_outputs_after_the_first_stay_narrow_in_opengl():
    text = show(
        adapted(PLACES, "out vec3 c, d; void main() { c = d = vec3(1); }", narrow_outputs=True)
    )
    assert "c_rgba" in text and "d_rgba" not in text


def test_depth_and_rows_count_as_in_opengl():
    fragment = "void main() { gl_FragColor = gl_FragCoord; }"
    text = show(adapted(PLACES, fragment, symmetric_depth=False, local_pixels=False))
    assert "clipPosition.z = 0.5 * (clipPosition.z + clipPosition.w); }" in text
    assert "fragCoord = vec4(fromTop.x, u_resolution.y - fromTop.y" in text


def test_a_uniform_stands_for_the_number_of_groups():
    kernel = kernel_of("buffer B { uvec3 n; }; void main() { n = gl_NumWorkGroups; }")
    module = adapt_ports(entered(kernel), Abilities(lacks_values=("gl_NumWorkGroups",)))
    assert [each.parameter.role for each in module.uniforms] == ["groups"]


def test_what_a_target_lacks_is_an_error_at_its_use():
    fragment = "void main() {\n gl_FragColor = gl_PointCoord.xyxy; }"
    with pytest.raises(shadergen.SourceError, match=r"a.frag:2:17: .* no gl_PointCoord"):
        adapted(PLACES, fragment, lacks_values=("gl_PointCoord",))
