import pytest

from shadergen.analysis.browser_limits import angle_warnings, safari_warnings, webgpu_warnings
from tests.helpers.diagnostics import effect
from tests.helpers.transforms import entered, kernel_of, program_of


def lines(check, source):
    return [warning.place.line for warning in check(program_of(source).module)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (effect("float a[2048];").replace("Inputs i", "vec2 i").replace("effect", "field"), [3]),
        (effect("float a[2000];"), []),
        (effect("vec3 a[300];\nvec3 b[301];"), [4]),
        (effect(before="mat4 a[129];"), [1]),
        (effect("float a[1500];", "float b[1500];"), []),
    ],
)
def test_safari_allows_8192_bytes_in_each_function_and_in_the_globals(source, expected):
    assert lines(safari_warnings, source) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("vec2 a[8192];", [3]),
        ("vec3 a[5461];", []),
        ("\nfor (;;) {}", [4]),
        ("while (true) { for (;;) break; }", [3]),
        ("for (;;) { if (i.uv.x > 0.5) break; }", []),
        ("do { discard; } while (true);", []),
    ],
)
def test_angle_refuses_huge_arrays_and_loops_without_an_exit(body, expected):
    assert lines(angle_warnings, effect(body)) == expected


def test_build_says_so_for_the_target_concerned(command, write):
    write("a.glsl", effect("float a[3000]; a[int(i.time)] = 1.0; i.time = a[7];"))
    assert "a.glsl:3:7: warning" in command("build", "a.glsl", "-t", "wgsl").stderr
    assert command("build", "a.glsl", "-t", "gles300").stderr == ""


def test_a_kernel_beyond_the_default_limits_of_webgpu_gets_a_warning_for_each():
    source = """layout(local_size_y = 128) in; shared vec3 tile[1025];
    layout(r8) uniform image2D a; layout(r32f) uniform image2D b;
    void main() { imageStore(a, ivec2(0), imageLoad(a, ivec2(1)) + imageLoad(b, ivec2(tile[0]))); }"""
    said = " ".join(each.message for each in webgpu_warnings(entered(kernel_of(source))))
    assert "16,400 bytes of shared memory" in said and "512 invocations" in said
    assert "reads and writes an image of r8" in said and "r32f" not in said
