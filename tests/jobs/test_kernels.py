"""Kernels as users run them: with arrays that have no padding."""

import inspect
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import shadergen

TARGETS = ("glsl450", "wgsl", "spirv", "hlsl")
SUM = """layout(local_size_x = 64) in;
layout(std430) readonly buffer Values { uint values[]; };
layout(std430) buffer Total { uint total; };
void main() { atomicAdd(total, values[gl_GlobalInvocationID.x]); }"""
LAYOUTS = """layout(local_size_x = 4) in;
struct Particle { vec3 position; bool isAlive; vec2 velocity; mat3 turn; };
layout(std430) buffer Points { vec3 points[]; };
layout(std140) buffer Weights { float weights[4]; };
layout(std430) buffer Particles { Particle particles[]; };
layout(std430) buffer List { uint count; vec4 items[]; } list;
layout(std430, row_major) buffer Rows { mat2 rows[]; };
layout(std430) writeonly buffer Counts { uvec3 counts[]; };
buffer Unused { vec4 head; float rest[]; };
uniform float gain = 2.0;
void main() {
    uint i = gl_LocalInvocationIndex;
    points[i] = gain * points[i].zxy;
    weights[i] += float(points.length());
    particles[i].position = particles[i].turn * particles[i].position;
    particles[i].isAlive = !particles[i].isAlive;
    list.items[i] = vec4(list.items.length(), particles[i].velocity, i);
    atomicAdd(list.count, 1u);
    rows[i][0].y += 10.0;
    counts[i] = gl_NumWorkGroups + i;
}"""
IMAGES = """layout(local_size_x = 1) in;
layout(rgba8) readonly uniform image2D photo;
layout(rgba8) writeonly uniform image2D inverted;
layout(r32f) uniform image3D volume;
layout(rgba16i) uniform iimage2DArray layers;
layout(r32ui) uniform uimage2D hits;
uniform sampler2D offsets;
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(inverted, p, 1.0 - imageLoad(photo, p));
    imageStore(volume, ivec3(p, 1), imageLoad(volume, ivec3(p, 0)) + texelFetch(offsets, p, 0));
    imageStore(layers, ivec3(p, 0), -imageLoad(layers, ivec3(p, 1)) + imageSize(layers).z);
    imageAtomicAdd(hits, ivec2(p.x, 0), 1u);
}"""
PARTICLE = np.dtype(
    [("position", "f4", 3), ("isAlive", "?"), ("velocity", "f4", 2), ("turn", "f4", (3, 3))]
)


@pytest.mark.parametrize("target", TARGETS)
def test_padding_is_added_and_removed(write, target):
    particles = np.zeros(4, PARTICLE)
    particles["position"], particles["velocity"] = (1, 2, 3), (8, 9)
    particles["isAlive"], particles["turn"] = (1, 0, 0, 1), np.arange(9).reshape(3, 3)
    points, rows = np.arange(15.0).reshape(5, 3), np.arange(16, dtype="f4").reshape(4, 2, 2)
    given = {"Points": points, "Weights": [1, 2, 3, 4], "Particles": particles, "Rows": rows}
    given |= {"List": {"count": 5, "items": np.zeros((6, 4), "f4")}, "Counts": "zeros:4", "gain": 3}
    after = shadergen.run(write("a.comp", LAYOUTS), target=target, parameters=given)
    assert list(after) == ["Points", "Weights", "Particles", "List", "Rows", "Counts"]
    assert after["Points"].tolist() == [*(3 * points[:4, [2, 0, 1]]).tolist(), [12, 13, 14]]
    assert after["Weights"].tolist() == [6, 7, 8, 9] and after["Points"].dtype == np.float32
    assert after["Particles"].dtype == PARTICLE and particles["position"][0, 0] == 1
    assert after["Particles"]["position"].tolist() == [[24, 30, 36]] * 4
    assert after["Particles"]["isAlive"].tolist() == [False, True, True, False]
    assert (after["List"]["count"], after["List"]["items"][3].tolist()) == (9, [6, 8, 9, 3])
    assert np.array_equal(after["Rows"], rows + np.array([[0, 10], [0, 0]]))
    assert after["Counts"].tolist() == [[n] * 3 for n in range(1, 5)]


@pytest.mark.parametrize("target", TARGETS)
def test_images_come_back_in_the_form_given(write, target):
    photo = np.arange(24, dtype="u1").reshape(2, 3, 4) * 10
    Image.fromarray(photo).save("photo.png")
    layers, volume = np.arange(48).reshape(2, 2, 3, 4), np.arange(12.0).reshape(2, 2, 3)
    given = {"photo": "photo.png", "inverted": np.zeros((2, 3, 4)), "volume": volume}
    given |= {"layers": layers, "hits": "zeros:3x1", "offsets": np.full((2, 3), 0.5)}
    after = shadergen.run(write("a.comp", IMAGES), target=target, groups=(3, 2), parameters=given)
    assert after["inverted"] == pytest.approx(1 - photo[::-1] / 255) and "photo" not in after
    assert np.array_equal(after["volume"], [volume[0], volume[0] + 0.5])
    assert np.array_equal(after["layers"], [2 - layers[1], layers[1]])
    assert (after["hits"].tolist(), after["hits"].dtype) == ([[[2]] * 3], np.uint32)


def test_the_command_and_a_second_step_from_its_result(command, write):
    write("sum é.comp", SUM)
    np.save("values.npy", np.arange(256, dtype="u4"))
    np.save("zero.npy", np.zeros(1, "u4"))
    line = "run", "sum é.comp", "--groups", 4, "--set", "Values=values.npy", "--set"
    first = command(*line, "Total=zero.npy", "-t", "wgsl", "-o", "after.npz")
    assert (first.returncode, first.stdout) == (0, "wrote after.npz: Total [1]\n")
    assert command(*line, "Total=after.npz", "-o", "later.npz").returncode == 0
    assert [np.load(f"{n}.npz")["Total"].tolist() for n in ("after", "later")] == [[32640], [65280]]


def test_only_our_own_archive_is_replaced_and_its_bytes_repeat(write, folder):
    given = {"Values": np.ones(64, "u4"), "Total": "zeros"}
    shadergen.run_to_file(write("a.comp", SUM), "a.npz", parameters=given)
    first = (folder / "a.npz").read_bytes()
    assert shadergen.run_to_file("a.comp", "a.npz", parameters=given)["Total"] == 64
    assert (folder / "a.npz").read_bytes() == first
    np.savez("theirs.npz", a=[1])
    with pytest.raises(shadergen.UsageError, match="did not write the file"):
        shadergen.run_to_file("a.comp", "theirs.npz", parameters=given)


def test_other_forms_of_a_block(write):
    write(
        "a.comp",
        "layout(local_size_x = 1) in; buffer B { uint count; uint items[]; };\nvoid main() { items[count++] = 7u; }",
    )
    record = np.array([(1, [5, 0])], [("count", "u4"), ("items", "u4", 2)])
    np.savez("members.npz", count=[1], items=[5, 0])
    flat = np.array([1, 5, 0], "u4")
    forms = record, "members.npz", flat, flat.view("u1"), "zeros:2"
    after = [shadergen.run("a.comp", parameters={"B": each})["B"] for each in forms]
    assert [each.shape for each in after] == [(1,), (), (3,), (12,), ()]
    words = [np.frombuffer(each.tobytes(), "u4").tolist() for each in after]
    assert words == [[2, 5, 7]] * 4 + [[1, 7, 0]]


def test_raw_bytes_may_be_rounded_up_as_opengl_does(write):
    given = {"Values": np.ones(64, "u4"), "Total": np.zeros(16, "u1")}
    assert (
        shadergen.run(write("a.comp", SUM), parameters=given)["Total"].tolist() == [64] + [0] * 15
    )


def test_a_large_file_in_any_order_of_bytes_and_axes(write):
    write(
        "a.comp",
        "layout(local_size_x = 256) in; buffer B { vec2 b[]; };\nvoid main() { b[gl_GlobalInvocationID.x].y += 1.0; }",
    )
    values = np.arange(2**20, dtype="f4").reshape(-1, 2)
    for stored in (values, np.asfortranarray(values), values.astype(">f4")):
        np.save("b.npy", stored)
        after = shadergen.run("a.comp", groups=2**11, parameters={"B": "b.npy"})["B"]
        after[:, 1] -= 1
        assert np.array_equal(after, values) and np.array_equal(np.load("b.npy"), values)


FITTING = {
    "Points": "zeros:4",
    "Weights": "zeros",
    "Particles": "zeros:4",
    "List": "zeros:4",
    "Rows": "zeros:4",
    "Counts": "zeros:4",
}


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        (
            "Points",
            np.zeros((4, 4), "f4"),
            r"'Points' takes float32 \[n, 3\], not float32 \[4, 4\]",
        ),
        ("Points", np.zeros((4, 3), "i4"), r"'Points' takes float32 \[n, 3\], not int32"),
        ("Points", np.zeros((0, 3)), "'Points' needs at least one element"),
        ("Points", np.zeros(17, "u1"), "'Points' has 16 n bytes"),
        ("Points", [[1, 2, 3], [1]], "'Points' takes an array, whose rows"),
        ("Points", "zeros", "write Points=zeros:N"),
        ("Points", "zeros:-1", "write Points=zeros, zeros:N"),
        ("Points", "zeros:99999999999", "'Points' would have .* the limit is"),
        ("Points", "none.npy", "cannot read none.npy: No such file"),
        ("Points", "a.comp", "cannot read a.comp: it is not a NumPy file"),
        ("Points", None, "needs the buffer 'Points'; use --set Points=FILE.npy, or Points=zeros:N"),
        ("Pionts", [1], "did you mean 'Points'"),
        ("Weights", np.zeros(5), r"'Weights' takes float32 \[4\], not float64 \[5\]"),
        ("Counts", np.zeros((4, 3)), r"'Counts' takes uint32 \[n, 3\], not float64"),
        ("Counts", np.full((4, 3), -1), "'Counts' takes uint32 values, and -1 is not one"),
        (
            "Particles",
            np.zeros((4, 15), "f4"),
            r"'Particles' takes records with the fields \(vec3 position, bool",
        ),
        ("Particles", np.zeros(4, PARTICLE)[["position"]], r"mat3 turn\), not \(position\)"),
        ("List", {"count": 0, "items": np.zeros((4, 3))}, r"'List.items' takes float32 \[n, 4\]"),
        ("List", np.zeros(20, "f4"), r"'List' takes records with the fields \(uint count"),
    ],
)
def test_a_wrong_buffer_is_named(write, name, setting, message):
    given = {key: each for key, each in (FITTING | {name: setting}).items() if each is not None}
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.run(write("a.comp", LAYOUTS), parameters=given)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (np.zeros((2, 2, 5)), r"'i' is rgba8, and takes \[y, x, 4\], not float64 \[2, 2, 5\]"),
        (np.zeros((2, 2, 4), int), "'i' takes uint8 or float values"),
        ("zeros", "write i=zeros:WxH$"),
        ("zeros:20000x1", "the image 'i': bad size"),
    ],
)
def test_a_wrong_image_is_named(write, setting, message):
    write(
        "a.comp",
        "layout(local_size_x = 1) in; layout(rgba8) writeonly uniform image2D i;\nvoid main() { imageStore(i, ivec2(0), vec4(1)); }",
    )
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.run("a.comp", parameters={"i": setting})


def test_what_makes_no_sense_for_a_kernel_is_refused(write):
    write("a.comp", SUM)
    given = {"Values": "zeros:64", "Total": "zeros"}
    for message, work in {
        "too many groups '65536'": lambda: shadergen.run("a.comp", groups=65536, parameters=given),
        "too many groups .* invocations": lambda: shadergen.run("a.comp", groups="9999x9999"),
        "bad groups '1,0'": lambda: shadergen.run("a.comp", groups=(1, 0)),
        "bad groups 'all'": lambda: shadergen.run("a.comp", groups="all"),
        "gles300 has no compute stage": lambda: shadergen.run("a.comp", target="gles300"),
        "draws nothing; use run": lambda: shadergen.render("a.comp"),
        "not a field; use run": lambda: shadergen.bake("a.comp"),
        "cannot be called alone": lambda: shadergen.evaluate("a.comp", "main"),
        "not a kernel; use render": lambda: shadergen.run("sky-clouds"),
        "must end in .npz": lambda: shadergen.run_to_file("a.comp", "a.npy", parameters=given),
    }.items():
        with pytest.raises(shadergen.UsageError, match=message):
            work()


@pytest.mark.parametrize("target", TARGETS[:2])
def test_a_buffer_that_the_device_cannot_hold_is_named(write, target):
    given = {"Values": f"zeros:{2**28}", "Total": "zeros"}
    with pytest.raises(
        shadergen.RunError, match=r"'Values' has 1,073,741,824 bytes .* this device"
    ):
        shadergen.run(write("a.comp", SUM), target=target, parameters=given)


@pytest.mark.parametrize("target", TARGETS)
def test_an_endless_kernel_fails_and_a_long_one_does_not(write, target):
    write(
        "a.comp",
        "layout(local_size_x = 1) in; buffer B { uint end; uint steps; };\nvoid main() { for (uint i = 0u; i != end; i += 2u) { steps++; } }",
    )
    with pytest.raises(shadergen.RunError, match=r"is a loop endless|did not finish within"):
        shadergen.run("a.comp", target=target, parameters={"B": [1, 0]}, timeout=20)
    assert shadergen.run("a.comp", target=target, parameters={"B": [2000, 0]})["B"][1] == 1000


def test_a_slow_kernel_times_out(write):
    write(
        "a.comp",
        "layout(local_size_x = 64) in; buffer B { uint n; };\nvoid main() { while (n != 1u) { atomicAdd(n, 2u); } }",
    )
    with pytest.raises(shadergen.RunError, match=r"did not finish within 0\.3 s"):
        shadergen.run("a.comp", groups=60000, parameters={"B": "zeros"}, timeout=0.3)


def test_run_is_a_function_however_the_package_of_that_name_is_imported(write):
    script = """import shadergen.run.draws as draws, sys
from shadergen import run
from shadergen.run import runtimes
assert draws.Draw and "numpy" not in sys.modules
print(run("a.comp", parameters={"Values": [2] * 64, "Total": 0})["Total"])"""
    write("a.comp", SUM)
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "128\n"
    assert "groups" in inspect.signature(shadergen.run).parameters


@pytest.mark.parametrize("target", TARGETS)
def test_compare_and_swap_with_every_kind_of_resource(write, target):
    """wgpu cannot read it from SPIR-V, so two of the targets run in Vulkan itself."""
    source = """layout(local_size_x = 8) in;
buffer Lock { uint owner; uint winners; };
layout(rgba16f) uniform image3D seen;
uniform sampler2D ramp; // @filter(mipmap)
uniform sampler2DShadow depths;
uniform samplerCube sky;
uniform uint free;
void main() {
    if (atomicCompSwap(owner, free, 99u) == free) {
        winners++;
        vec3 read = vec3(textureLod(ramp, vec2(0.25), 1.0).r, texture(depths, vec3(0.5)), texture(sky, vec3(0, 1, 0)).r);
        imageStore(seen, ivec3(0, 0, 1), vec4(read, imageLoad(seen, ivec3(0)).a));
    }
}"""
    given = {
        "Lock": [5, 0],
        "seen": np.full((2, 1, 1, 4), 9.0),
        "ramp": [[0.0, 2], [4, 6]],
        "free": 5,
    }
    given |= {"depths": [[0.75]], "sky": np.arange(6.0).reshape(6, 1, 1)}
    after = shadergen.run(write("a.comp", source), target=target, groups=3, parameters=given)
    assert after["Lock"].tolist() == [99, 1]
    assert after["seen"].reshape(2, 4).tolist() == [[9] * 4, [3, 1, 2, 9]]


def test_a_block_that_is_too_short_for_webgpu_is_named(write):
    write(
        "a.comp",
        "layout(local_size_x = 1) in; buffer B { vec4 a; float b[]; };\nvoid main() { b[0] = a.x; }",
    )
    with pytest.raises(
        shadergen.RunError, match="'B' has 20 bytes, and WebGPU takes no fewer than 32"
    ):
        shadergen.run("a.comp", target="wgsl", parameters={"B": "zeros:1"})


def test_an_array_that_invocations_share_is_warned_of_as_an_inout_argument(write):
    source = """layout(local_size_x = 2) in; buffer B { uint rows[2][2]; }; shared uint sums[2];
    void bump(inout uint each[2]) { each[gl_LocalInvocationIndex]++; }
    void main() { bump(rows[gl_LocalInvocationIndex]);
        bump(sums); }"""
    with pytest.warns(shadergen.ShaderWarning) as warned:
        shadergen.generate(write("a.comp", source), "glsl450")
    (only,) = warned
    assert "a.comp:4:14: warning: each invocation copies this whole array" in str(only.message)
