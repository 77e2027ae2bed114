import shadergen
from tests.helpers.toys import write_toys


def test_only_godot_reads_a_flat_pass_by_hand_and_every_target_a_cube(folder):
    write_toys(folder)
    for target in ("gles300", "godot"):
        flat, cube = (shadergen.generate(f"{n}.glsl", target).code for n in ("levels", "panorama"))
        assert ("stackedLookup(t, " in flat) == (target == "godot")
        assert "cubeLookup(sharp, " in cube and "samplerCube" not in cube
