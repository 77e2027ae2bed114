"""Programs and kernels, as the front end reads them."""

import pytest

import shadergen
from shadergen.support import contents
from tests.helpers.transforms import kernel_of, pair_of, program_of, show

DRAWS = "out vec4 c; void main() { c = vec4(v); }"
PLACES = "void main() { gl_Position = vec4(0.0); }"


def fault(read, *sources):
    with pytest.raises(shadergen.SourceError) as caught:
        read(*sources)
    (error,) = caught.value.diagnostics
    return error


@pytest.mark.parametrize(
    ("vertex", "fragment", "message"),
    [
        ("out vec3 v;", "in vec4 v;", "'v' is vec4 here, but is vec3 in the vertex shader"),
        ("flat out vec4 v;", "in vec4 v;", "'v' is not flat here, but flat in the vertex shader"),
        ("", "in vec4 v;", "the vertex shader has no output 'v'"),
        ("uniform float v;", "uniform vec4 v;", "'v' is a uniform float elsewhere"),
        ("uniform float v = 1.0;", "uniform float v = 2.0;", "'v' has another default elsewhere"),
        ("uniform B { float v; };", "uniform B { float v, w; };", "'B' has other members"),
    ],
)
def test_stages_that_do_not_match_show_both_places(vertex, fragment, message):
    error = fault(pair_of, f"\n{vertex} {PLACES}", f"\n\n{fragment} {DRAWS}")
    (note,) = error.notes
    assert message in error.message
    places = [(each.place.path.name, each.place.line) for each in (error, note)]
    assert places == [("a.frag", 3), ("a.vert", 2)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void main() { discard; }", "'discard' is for a fragment shader"),
        ("void main() { float x = dFdx(1.0); }", "dFdx() is for a fragment shader"),
        ("void main() { int n = 0; atomicAdd(n, 1); }", "needs a buffer or a shared variable"),
        ("readonly buffer B { int n; }; void main() { n = 1; }", "n"),
        ("buffer B { int a[]; int n; }; void main() {}", "only a buffer's last member"),
        ("layout(r32f) uniform iimage2D a; void main() {}", "cannot have the format r32f"),
        ("layout(r32f) uniform image1D a; void main() {}", "image1D is not supported"),
        ("shared int n = 1; void main() {}", "cannot have an initialiser"),
        ("layout(local_size_y = 512) in; void main() {}", "from 1 to 1,024 invocations"),
        ("void main() { gl_Position = vec4(0.0); }", "gl_Position is for a vertex shader"),
    ],
)
def test_a_fault_in_a_kernel(source, message):
    assert message in fault(kernel_of, source).message


def test_a_buffer_without_a_workgroup_size_says_what_is_missing():
    error = fault(program_of, "buffer B { int n; }; void main() { n = 1; }")
    assert "layout(local_size_x = N) in;" in error.message


def test_a_vertex_shader_names_the_fragment_shader_that_it_lacks(write):
    with pytest.raises(shadergen.SourceError, match=r"needs lone\.frag beside it"):
        shadergen.build([write("lone.vert", PLACES)])


def test_a_fragment_shader_may_be_named(write):
    write("other name.glsl", f"const float v = 1.0; {DRAWS}")
    source = write("a.glsl", f"// @fragment other name.glsl\n{PLACES}")
    (built,) = shadergen.build([source], targets=["gles300"])
    assert set(built.shader.files) == {"a.vert", "a.frag"}


def test_what_three_js_declares_needs_no_declaration():
    vertex = "void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1); }"
    program = pair_of(vertex, "void main() { gl_FragColor = vec4(cameraPosition, 1.0); }")
    followed = {each.follows for each in program.parameters.values()}
    assert followed == {"projectionMatrix", "modelViewMatrix", "cameraPosition"}
    assert [port.usual for port in program.interface.arrays.values()] == ["position"]


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("out vec4 a; void main() { a = vec4(1.0); }", contents.PICTURE),
        ("out vec4 a; void main() { a = vec4(1.0); gl_FragDepth = 0.5; }", contents.MESH),
        ("out vec4 a, b; void main() { a = b = vec4(1.0); }", contents.OUTPUTS),
    ],
)
def test_a_fragment_shader_alone_becomes_a_program_if_it_must(source, content):
    assert program_of(source).content is content


def test_what_both_stages_declare_alike_stands_once():
    both = "const float K = 2.0; float twice(float x) { return K * x; }"
    vertex = f"{both} float f() {{ return 1.0; }} void main() {{ gl_Position = vec4(twice(f())); }}"
    fragment = (
        f"{both} float f() {{ return 2.0; }} void main() {{ gl_FragColor = vec4(twice(f())); }}"
    )
    names = [function.callee.name for function in pair_of(vertex, fragment).module.functions]
    assert (names.count("twice"), names.count("f")) == (1, 2)


def test_the_final_chunks_of_three_js_need_no_installed_three_js():
    ending = "#include <tonemapping_fragment>\n#include <colorspace_fragment>\n}"
    program = pair_of(PLACES, f"void main() {{ gl_FragColor = vec4(0.5);\n{ending}")
    assert "fragColor = linearToOutputTexel(fragColor);" in show(program.module)
    assert "npm install three" in fault(pair_of, PLACES, f"#include <common>\n{DRAWS}").message
